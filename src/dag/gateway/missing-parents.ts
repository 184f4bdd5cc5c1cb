/*
 * Gateway API lets only a parent's controller write a route's status, so a route whose parent does not exist gets none.
 * The usual cause is a typo, and this finds it for an Event and a metric.
 */
import { GATEWAY_GROUP, objectKey, type ParentRef } from "../../api/index.ts";
import type { Graph, Reader, Table } from "../../incremental/index.ts";
import {
  type ClassReport,
  error,
  type MissingParentsReport,
  refOf,
  splitObjectId,
} from "../../model/index.ts";
import type { GatewayDependencies } from "./context.ts";

const PLURALS = { Gateway: "gateways", ListenerSet: "listenersets" } as const;

/** By the route's id. It is empty while no GatewayClass or Gateway can be ours, since the routes are then for other controllers. */
export function defineMissingParents(
  graph: Graph,
  { inputs, settings }: GatewayDependencies,
  classes: Table<ClassReport>,
): Table<MissingParentsReport> {
  const { watchNamespaces, disabledKinds } = settings.kubernetes;
  const hasClass = graph.distinct(classes, () => [["any", true]]);
  const exists = {
    Gateway: graph.derive((read, key) => read(inputs.gateways, key) && true),
    ListenerSet: graph.derive((read, key) => read(inputs.listenerSets, key) && true),
  };
  const isMissing = (read: Reader, { group, kind, name }: ParentRef, namespace: string): boolean => {
    if (group !== GATEWAY_GROUP || (kind !== "Gateway" && kind !== "ListenerSet")) return false;
    const isWatched = watchNamespaces.length === 0 || watchNamespaces.includes(namespace);
    return (
      isWatched &&
      !disabledKinds.includes(PLURALS[kind]) &&
      !read(exists[kind], objectKey(namespace, name)) &&
      !read(inputs.unreadableKinds, kind) &&
      Boolean(settings.gateway.bound ?? read(hasClass, "any"))
    );
  };
  return graph.map(inputs.gatewayRoutes, (read, { metadata, spec }, id) => {
    const problems = spec.parentRefs.flatMap((ref, index) => {
      const namespace = ref.namespace ?? metadata.namespace;
      if (!isMissing(read, ref, namespace)) return [];
      const remedy = ref.namespace ? "check the name" : "check the name, or give the parent's namespace";
      const message = `${ref.kind} ${namespace}/${ref.name} does not exist; ${remedy}`;
      return error("GatewayError/ParentNotFound", ["spec", "parentRefs", index], message);
    });
    return problems.length > 0 ? { object: refOf(splitObjectId(id).kind, metadata), problems } : undefined;
  });
}
