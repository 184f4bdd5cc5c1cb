import { POLICY_AFFECTED } from "../../api/index.ts";
import type { Table } from "../../incremental/index.ts";
import type { ListenerSetReport } from "../../model/index.ts";
import { type AffectingPolicies, bySection } from "../affecting-policies.ts";
import { isSameGeneration, keyIn, type StatusBuilder } from "../builder.ts";
import type { DesiredCondition } from "../conditions.ts";
import type { Reachability } from "../reachability.ts";
import { resetIfOurs, signedBy } from "./abandoned.ts";
import { condition, fromProblem, mergeLimited } from "./conditions.ts";
import { describeNotServing, listenerStatuses } from "./listeners.ts";
import { Pacing } from "./pacing.ts";
import { whyListenersUnreachable } from "./programmed.ts";

const TYPES = ["Accepted", "Programmed", POLICY_AFFECTED];

export function listenerSetStatusBuilder(
  reports: Table<ListenerSetReport>,
  controllerName: string,
  policies: AffectingPolicies,
  reachability?: Reachability,
): StatusBuilder {
  const pacing = new Pacing();
  return {
    forget: (id) => pacing.forget(id),
    build: (id, observed) => {
      const report = reports.get(keyIn(id));
      if (!report) return resetIfOurs(id, observed, controllerName, TYPES);
      if (!isSameGeneration(observed, report.object)) return undefined;
      const { object, listeners, notAccepted, isParentAccepted } = report;
      const [shown, affected] = [observed.status, bySection(policies, id)];
      const programmed = setCondition("Programmed", report);
      const unreachable =
        programmed.status === "True" ? whyListenersUnreachable(report, observed, reachability) : undefined;
      const conditions = [
        setCondition("Accepted", report),
        signedBy(
          controllerName,
          unreachable ? condition("Programmed", false, "Pending", unreachable.message) : programmed,
        ),
        affected(shown.conditions),
      ];
      const status = {
        conditions: mergeLimited(conditions, object.generation, shown.conditions, TYPES),
        listeners:
          listeners.length > 0
            ? listenerStatuses(listeners, isParentAccepted, object.generation, shown.listeners, affected)
            : undefined,
      };
      const problems = [...notAccepted, ...listeners.flatMap((listener) => listener.problems)];
      return {
        until: unreachable?.until,
        ...pacing.of(id, status, shown),
        object,
        problems,
        status: () => status,
      };
    },
  };
}

function setCondition(
  type: string,
  { notAccepted: [refusal], isParentAccepted, listeners }: ListenerSetReport,
): DesiredCondition {
  if (refusal) return fromProblem(type, false, refusal);
  const ofParent = type === "Accepted" ? "ParentNotAccepted" : "ParentNotProgrammed";
  if (!isParentAccepted) return condition(type, false, ofParent, "Its Gateway is not accepted");
  const notServing = describeNotServing(listeners) ?? "";
  if (!listeners.some(({ isServing }) => isServing))
    return condition(type, false, "ListenersNotValid", notServing);
  return notServing && type === "Accepted"
    ? condition(type, true, "ListenersNotValid", notServing)
    : condition(type, true, type, "Bulkhead serves its listeners");
}
