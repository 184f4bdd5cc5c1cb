/* Default Gateways are not supported. A route that asks for them is told so by each that would have taken it. */
import { GATEWAY_GROUP, type GatewayRouteSpec, objectKey } from "../../api/index.ts";
import type { Graph, Source, Table } from "../../incremental/index.ts";
import { error, type Problem, warning } from "../../model/index.ts";
import type { Attachment } from "./attachment.ts";
import type { GatewayContext } from "./context.ts";
import type { MergedGateway } from "./merged-gateway.ts";

const AT = ["spec", "useDefaultGateways"];
const MESSAGE = "is not supported; name the Gateway in parentRefs";

/** By their `defaultScope`. */
export type DefaultGateways = Source<readonly { namespace: string; name: string; fleet: string }[]>;

export function defineDefaultGateways(graph: Graph, mergedGateways: Table<MergedGateway>): DefaultGateways {
  return graph.group(mergedGateways, ({ gateway: { defaultScope, object, fleet } }) =>
    isScope(defaultScope) ? [[defaultScope, { namespace: object.namespace, name: object.name, fleet }]] : [],
  );
}

function isScope(scope: string | undefined): scope is string {
  return Boolean(scope) && scope !== "None";
}

/** A refusal from each default Gateway that is not among the route's parents. */
export function refusedByDefaultGateways(
  { useDefaultGateways: scope }: GatewayRouteSpec,
  attachments: readonly Attachment[],
  { read, defaultGateways }: GatewayContext & { readonly defaultGateways: DefaultGateways },
): Attachment[] {
  if (!isScope(scope)) return [];
  return (read(defaultGateways, scope) ?? [])
    .map(({ namespace, name, fleet }) => ({
      ref: { group: GATEWAY_GROUP, kind: "Gateway", namespace, name },
      at: AT,
      fleet,
      gateway: objectKey(namespace, name),
      listeners: [],
      hostnames: [],
      namesBesideRoots: [],
      terminates: false,
      refusal: error("GatewayError/UnsupportedValue", AT, MESSAGE),
      notGranted: [],
    }))
    .filter(({ gateway }) => !attachments.some((named) => named.gateway === gateway));
}

export function warningsOfDefaultGateways({ useDefaultGateways: scope }: GatewayRouteSpec): Problem[] {
  return isScope(scope) ? [warning("SpecError/IgnoredField", AT, MESSAGE)] : [];
}
