import type { HTTPProxy } from "../api/index.ts";
import type { Table } from "../incremental/index.ts";
import type { ObjectId, Report } from "../model/index.ts";
import type { Addresses } from "./addresses.ts";
import { judgeInDefaultFleet } from "./default-fleet.ts";
import { ADDED_FIELDS, httpProxyStatus } from "./httpproxy.ts";
import type { Observed } from "./observed.ts";
import { type Readiness, withoutRecord } from "./ready.ts";
import { type Draft, keyIn, type Scribe } from "./scribe.ts";

export class HTTPProxyScribe implements Scribe {
  /** Those that we add, while the installed CRD is Contour's. */
  prunedFields: readonly string[] = [];

  constructor(
    private readonly proxies: Table<HTTPProxy>,
    private readonly reports: Table<Report>,
    private readonly readiness: Readiness,
    private readonly addresses: Addresses,
  ) {}

  draft(id: ObjectId, observed: Observed): Draft | undefined {
    const judged = judgeInDefaultFleet(id, observed, this.reports, this.readiness);
    if (!judged) return undefined;
    const [{ report, ready, timing }, shown] = [judged, observed.status];
    return {
      ...timing,
      object: report.object,
      record: { recording: report.recording, spec: this.proxies.get(keyIn(id))?.spec },
      problems: report.problems,
      status: (recordFault) =>
        httpProxyStatus(
          { report, ready: withoutRecord(ready, recordFault), addresses: this.addresses.current },
          shown,
        ),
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
