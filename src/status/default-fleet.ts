import type { Table } from "../incremental/index.ts";
import { DEFAULT_FLEET, type ObjectId, type Report } from "../model/index.ts";
import { type Judgement, shownCondition } from "./conditions.ts";
import { mayShowRefusal } from "./httpproxy.ts";
import type { Observed } from "./observed.ts";
import type { Readiness, Timing } from "./ready.ts";
import { isAbout, keyIn } from "./scribe.ts";

interface Judged {
  readonly report: Report;
  readonly ready: Judgement | undefined;
  readonly timing: Timing;
}

/** For a kind that has one Ready, towards the default fleet. Gives nothing without a report on this version of the object. */
export function judgeInDefaultFleet(
  id: ObjectId,
  observed: Observed,
  reports: Table<Report>,
  readiness: Readiness,
): Judged | undefined {
  const report = reports.get(keyIn(id));
  if (!report) readiness.forget(id);
  if (!report || !isAbout(observed, report.object)) return undefined;
  const { status } = observed;
  const subject = {
    slot: "",
    fleet: DEFAULT_FLEET,
    report,
    shown: shownCondition(status.conditions, "Ready"),
    mayShowRefusal: mayShowRefusal(status),
  };
  const { judgements, ...timing } = readiness.judge(id, [subject]);
  return { report, ready: judgements[0], timing };
}
