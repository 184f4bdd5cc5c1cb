/*
 * After a restart without the right to read RoutePolicies, we know only which objects had one: from their status, or from an
 * Ingress's record. Their routes answer 5xx.
 */
import { WHOLE_OBJECT } from "../../api/index.ts";
import type { Graph, Table } from "../../incremental/index.ts";
import { namespaceOfId, type ObjectId, objectId, ROUTE_POLICY } from "../../model/index.ts";
import type { Inputs } from "../inputs/index.ts";
import { Invalid } from "./layer.ts";
import type { AppliedPolicy } from "./route-policy.ts";

const UNREADABLE = new Invalid(
  "answers 5xx, because it had a RoutePolicy and Bulkhead may not list RoutePolicies; grant that right again",
);

/** By the target's id: what stands for its policies. Empty while we may read them. */
export function defineUnreadablePolicies(graph: Graph, inputs: Inputs): Table<readonly AppliedPolicy[]> {
  const ingresses = graph.distinct(inputs.affectedIngresses, (id) => [[id, [WHOLE_OBJECT]]]);
  return graph.map(graph.merge(inputs.affectedSections, ingresses), (read, sections, target) =>
    read(inputs.unreadableKinds, ROUTE_POLICY)
      ? sections.map((section) => standIn(target, section))
      : undefined,
  );
}

function standIn(target: ObjectId, section: string): AppliedPolicy {
  const policy = objectId(ROUTE_POLICY, namespaceOfId(target), "(unknown)");
  const source = {
    policy,
    generation: 0,
    target,
    sectionName: section === WHOLE_OBJECT ? undefined : section,
  };
  return { source, layer: {}, fault: UNREADABLE, allowsOptOut: false, optOut: [], size: 0 };
}
