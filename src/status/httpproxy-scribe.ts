import type { HTTPProxy } from "../api/index.ts";
import type { Table } from "../incremental/index.ts";
import { DEFAULT_FLEET, type ObjectId, type Report } from "../model/index.ts";
import type { Addresses } from "./addresses.ts";
import { shownCondition } from "./conditions.ts";
import { ADDED_FIELDS, httpProxyStatus, mayShowRefusal } from "./httpproxy.ts";
import type { Observed } from "./observed.ts";
import { type Readiness, withoutRecord } from "./ready.ts";
import { type Draft, isAbout, keyIn, type Scribe } from "./scribe.ts";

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
    const report = this.reports.get(keyIn(id));
    if (!report) this.forget(id);
    if (!report || !isAbout(observed, report.object)) return undefined;
    const { status: shown } = observed;
    const subject = {
      slot: "",
      fleet: DEFAULT_FLEET,
      report,
      shown: shownCondition(shown.conditions, "Ready"),
      mayShowRefusal: mayShowRefusal(shown),
    };
    const {
      judgements: [ready],
      ...timing
    } = this.readiness.judge(id, [subject]);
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
