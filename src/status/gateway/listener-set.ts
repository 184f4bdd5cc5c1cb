import type { Table } from "../../incremental/index.ts";
import { type ListenerSetReport, type ObjectId, splitObjectId } from "../../model/index.ts";
import { type DesiredStatus, isSameGeneration, keyIn, type StatusBuilder } from "../builder.ts";
import { type DesiredCondition, shownCondition } from "../conditions.ts";
import type { Observed } from "../observed.ts";
import { condition, fromProblem, mergeLimited, pending } from "./conditions.ts";
import { describeNotServing, listenerStatuses } from "./listeners.ts";
import { Pacing } from "./pacing.ts";

const TYPES = ["Accepted", "Programmed"];

export function listenerSetStatusBuilder(reports: Table<ListenerSetReport>): StatusBuilder {
  const pacing = new Pacing();
  return {
    forget: (id) => pacing.forget(id),
    build: (id, observed) => {
      const report = reports.get(keyIn(id));
      if (!report) return abandoned(id, observed);
      if (!isSameGeneration(observed, report.object)) return undefined;
      const { object, listeners, notAccepted, isParentAccepted } = report;
      const shown = observed.status;
      const conditions = TYPES.map((type) => setCondition(type, report));
      const status = {
        conditions: mergeLimited(conditions, object.generation, shown.conditions, TYPES),
        listeners:
          listeners.length > 0
            ? listenerStatuses(listeners, isParentAccepted, object.generation, shown.listeners)
            : undefined,
      };
      const problems = [...notAccepted, ...listeners.flatMap((listener) => listener.problems)];
      return { ...pacing.of(id, status, shown), object, problems, status: () => status };
    },
  };
}

const SERVED = "Bulkhead serves its listeners";

function setCondition(
  type: string,
  { notAccepted: [refusal], isParentAccepted, listeners }: ListenerSetReport,
): DesiredCondition {
  if (refusal) return fromProblem(type, false, refusal);
  if (!isParentAccepted) return condition(type, false, "ParentNotAccepted", "Its Gateway is not accepted");
  const notServing = describeNotServing(listeners) ?? "";
  if (!listeners.some(({ isServing }) => isServing))
    return condition(type, false, "ListenersNotValid", notServing);
  return notServing && type === "Accepted"
    ? condition(type, true, "ListenersNotValid", notServing)
    : condition(type, true, type, SERVED);
}

/** A ListenerSet's status names no controller, so our own message is the only sign that the status is ours to reset. */
function abandoned(id: ObjectId, { status, uid, generation }: Observed): DesiredStatus | undefined {
  if (shownCondition(status.conditions, "Programmed").message !== SERVED) return undefined;
  const waiting = TYPES.map((type) => pending(type, "Waiting for controller"));
  const conditions = mergeLimited(waiting, generation, status.conditions, TYPES);
  return {
    object: { ...splitObjectId(id), uid, generation },
    problems: [],
    status: () => ({ conditions, listeners: undefined }),
  };
}
