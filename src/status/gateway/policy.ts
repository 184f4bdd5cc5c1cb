import { type Fields, GATEWAY_GROUP, MAX_ANCESTORS } from "../../api/index.ts";
import type { Table } from "../../incremental/index.ts";
import type { ObjectRef, PolicyReport } from "../../model/index.ts";
import { isSameGeneration, keyIn, type StatusBuilder } from "../builder.ts";
import { fromFaults, resolvedRefs, shownCondition } from "../conditions.ts";
import { mergeLimited, withWarnings } from "./conditions.ts";
import type { Enforcement } from "./enforcement.ts";
import { ownEntries, refKey, withOwnEntries } from "./entries.ts";

const TYPES = ["Accepted", "ResolvedRefs"];

export function policyStatusBuilder(
  reports: Table<PolicyReport>,
  controllerName: string,
  enforcement: Enforcement,
): StatusBuilder {
  const list = { refField: "ancestorRef", controllerName, max: MAX_ANCESTORS };
  return {
    build: (id, observed) => {
      const report = reports.get(keyIn(id));
      const shown = ownEntries(observed.status.ancestors, list);
      if (!report || !isSameGeneration(observed, report.object) || report.gateways.length + shown.size === 0)
        return undefined;
      const { object, gateways, notAccepted, problems } = report;
      const conditions = [
        withWarnings(fromFaults("Accepted", notAccepted, "The policy applies"), problems),
        resolvedRefs(problems),
      ];
      const entries = gateways.map((gateway) => {
        const [namespace, name] = gateway.split("/");
        const ref = { group: GATEWAY_GROUP, kind: "Gateway", namespace, name };
        const before = shown.get(refKey(ref))?.conditions;
        return { ref, conditions: mergeLimited(conditions, object.generation, before, TYPES) };
      });
      const becomesAccepted =
        notAccepted.length === 0 && ![...shown.values()].some((one) => showsAccepted(one, object));
      if (!becomesAccepted) enforcement.forget(id);
      return {
        ...(becomesAccepted && enforcement.timingOf(id, object)),
        object,
        problems,
        status: () => ({ ancestors: withOwnEntries(observed.status.ancestors, entries, list) }),
      };
    },
    forget: (id) => enforcement.forget(id),
  };
}

function showsAccepted({ conditions }: Fields, { generation }: ObjectRef): boolean {
  const { status, observedGeneration } = shownCondition(conditions, "Accepted");
  return status === "True" && observedGeneration === generation;
}
