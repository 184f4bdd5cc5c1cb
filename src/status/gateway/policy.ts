import { GATEWAY_GROUP } from "../../api/index.ts";
import type { Table } from "../../incremental/index.ts";
import type { PolicyReport } from "../../model/index.ts";
import { unlessFaulted } from "../conditions.ts";
import { isAbout, keyIn, type Scribe } from "../scribe.ts";
import { resolvedRefs, stampSome, withWarnings } from "./conditions.ts";
import { ownEntries, refKey, withOwnEntries } from "./entries.ts";

const TYPES = ["Accepted", "ResolvedRefs"];

export function policyScribe(reports: Table<PolicyReport>, controllerName: string): Scribe {
  const list = { refField: "ancestorRef", controllerName, most: 16 };
  return {
    draft: (id, observed) => {
      const report = reports.get(keyIn(id));
      const shown = ownEntries(observed.status.ancestors, list);
      if (!report || !isAbout(observed, report.object) || report.gateways.length + shown.size === 0)
        return undefined;
      const { object, gateways, refusals, problems } = report;
      const judgements = [
        withWarnings(unlessFaulted("Accepted", refusals, "The policy holds"), problems),
        resolvedRefs(problems),
      ];
      const entries = gateways.map((gateway) => {
        const [namespace, name] = gateway.split("/");
        const ref = { group: GATEWAY_GROUP, kind: "Gateway", namespace, name };
        return {
          ref,
          conditions: stampSome(judgements, object.generation, shown.get(refKey(ref))?.conditions, TYPES),
        };
      });
      return {
        object,
        problems,
        status: () => ({ ancestors: withOwnEntries(observed.status.ancestors, entries, list) }),
      };
    },
  };
}
