import type { HTTPProxy } from "../../api/index.ts";
import type { Table } from "../../incremental/index.ts";
import type { ObjectId, Report } from "../../model/index.ts";
import type { Addresses } from "../addresses.ts";
import type { AffectingPolicies } from "../affecting-policies.ts";
import { type DesiredStatus, keyIn, type StatusBuilder } from "../builder.ts";
import type { Observed } from "../observed.ts";
import { type Readiness, withoutRecord } from "../ready.ts";
import { evaluateInDefaultFleet } from "./default-fleet.ts";
import { ADDED_FIELDS, httpProxyStatus } from "./status.ts";

export class HTTPProxyStatusBuilder implements StatusBuilder {
  /** The status fields that we add, if the installed CRD is Contour's and prunes them. */
  prunedFields: readonly string[] = [];

  constructor(
    private readonly proxies: Table<HTTPProxy>,
    private readonly reports: Table<Report>,
    private readonly readiness: Readiness,
    private readonly addresses: Addresses,
    private readonly policies: AffectingPolicies,
  ) {}

  build(id: ObjectId, observed: Observed): DesiredStatus | undefined {
    const affected = this.policies.conditionOf(id, observed.status.conditions);
    const evaluation = evaluateInDefaultFleet(id, observed, this.reports, this.readiness, affected);
    if (!evaluation) return undefined;
    const [{ report, ready, timing }, shown] = [evaluation, observed.status];
    // With an address, external-dns could point the name away from its owner's Gateway.
    const isRefused = [...report.problems, ...(report.fallback?.faults ?? [])].some(
      ({ code }) => code === "VirtualHostError/HostNotGranted",
    );
    const addresses = isRefused ? [] : this.addresses.current;
    return {
      ...timing,
      object: report.object,
      record: { recording: report.recording, spec: this.proxies.get(keyIn(id))?.spec },
      problems: report.problems,
      status: (recordFault) =>
        httpProxyStatus({ report, ready: withoutRecord(ready, recordFault), affected, addresses }, shown),
    };
  }

  forget(id: ObjectId): void {
    this.readiness.forget(id);
  }

  learnFrom({ status }: Observed): boolean {
    const wasPruned = this.prunedFields.length > 0;
    this.prunedFields = status.routes === undefined ? ADDED_FIELDS : [];
    return wasPruned && status.routes !== undefined;
  }
}
