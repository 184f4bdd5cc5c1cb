import type { Table } from "../../incremental/index.ts";
import { DEFAULT_FLEET, type ObjectId, type Report } from "../../model/index.ts";
import { shownReady } from "../affecting-policies.ts";
import { isSameGeneration, keyIn } from "../builder.ts";
import type { DesiredCondition } from "../conditions.ts";
import type { Observed } from "../observed.ts";
import type { Readiness, Timing } from "../ready.ts";
import { mayShowNack } from "./status.ts";

interface Evaluation {
  readonly report: Report;
  readonly ready: DesiredCondition | undefined;
  readonly timing: Timing;
}

/** Evaluates Ready for a kind that only the default fleet serves. Returns undefined if this generation has no report yet. */
export function evaluateInDefaultFleet(
  id: ObjectId,
  observed: Observed,
  reports: Table<Report>,
  readiness: Readiness,
  affected?: DesiredCondition,
): Evaluation | undefined {
  const report = reports.get(keyIn(id));
  if (!report) readiness.forget(id);
  if (!report || !isSameGeneration(observed, report.object)) return undefined;
  const { status } = observed;
  const subject = {
    slot: "",
    fleet: DEFAULT_FLEET,
    report,
    shown: shownReady(status.conditions, affected),
    mayShowNack: mayShowNack(status),
  };
  const { conditions, ...timing } = readiness.evaluate(id, [subject]);
  return { report, ready: conditions[0], timing };
}
