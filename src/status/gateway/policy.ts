import { GATEWAY_GROUP, MAX_ANCESTORS } from "../../api/index.ts";
import type { Table } from "../../incremental/index.ts";
import type { PolicyReport } from "../../model/index.ts";
import { isSameGeneration, keyIn, type StatusBuilder } from "../builder.ts";
import { fromFaults, resolvedRefs } from "../conditions.ts";
import { mergeLimited, withWarnings } from "./conditions.ts";
import { ownEntries, refKey, withOwnEntries } from "./entries.ts";

const TYPES = ["Accepted", "ResolvedRefs"];

export function policyStatusBuilder(reports: Table<PolicyReport>, controllerName: string): StatusBuilder {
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
      return {
        object,
        problems,
        status: () => ({ ancestors: withOwnEntries(observed.status.ancestors, entries, list) }),
      };
    },
  };
}
