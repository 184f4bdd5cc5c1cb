/* The hostnames that Gateway API objects ask for. It reads the objects as written, since compiling them depends on the answer. */
import {
  GATEWAY_GROUP,
  type GatewayRouteSpec,
  type ListenerSpec,
  type NamespaceChoice,
  type ObjectMeta,
  objectKey,
  parentOfSet,
  type Specified,
} from "../../api/index.ts";
import type { Graph, Reader, Source, Table } from "../../incremental/index.ts";
import { ANY_HOST, intersect, type ObjectId, objectId } from "../../model/index.ts";
import type { Dependencies } from "../context.ts";
import { ageOf } from "../hosts/age.ts";
import type { HostClaim } from "../hosts/ownership.ts";
import { isNamespaceAllowed } from "./allowed-namespaces.ts";
import { admitsOthersRoutes, isSharedGateway, usesHostnames } from "./host-grants.ts";

type Sources = Pick<Dependencies, "inputs" | "settings">;

/** A Gateway or a ListenerSet of ours. */
interface WrittenParent {
  readonly id: ObjectId;
  readonly age: string;
  readonly gatewayNamespace: string;
  /** Its listeners are there for other namespaces, and claim nothing. */
  readonly isShared: boolean;
  readonly listeners: readonly {
    name: string;
    port: number;
    hostname: string;
    namespaces: NamespaceChoice;
  }[];
}

export function defineGatewayClaims(graph: Graph, sources: Sources): Table<HostClaim>[] {
  const parents = graph.distinct(defineWrittenParents(graph, sources), (parent) => [[parent.id, parent]]);
  return [
    graph.map(parents, (_read, { id, age, isShared, listeners }) =>
      isShared ? undefined : { object: id, age, hostnames: listeners.map(({ hostname }) => hostname) },
    ),
    graph.map(sources.inputs.gatewayRoutes, (read, route, id) => ({
      object: id,
      age: ageOf(route.metadata),
      hostnames: [...new Set(hostnamesOfRoute(route, parents, { read, ...sources }))],
    })),
  ];
}

function defineWrittenParents(graph: Graph, { inputs, settings }: Sources): Table<WrittenParent> {
  const gateways = graph.map(inputs.gateways, (read, gateway, key) => {
    const controller = read(inputs.gatewayClasses, gateway.spec.gatewayClassName)?.spec.controllerName;
    return key === settings.gateway.bound || controller === settings.gateway.controllerName
      ? gateway
      : undefined;
  });
  const ofGateways = graph.map(gateways, (_read, { metadata, spec }, key) =>
    writtenParent(
      "Gateway",
      metadata,
      spec.listeners,
      metadata.namespace,
      key === settings.gateway.bound || isSharedGateway(spec),
    ),
  );
  const ofSets = graph.map(inputs.listenerSets, (read, set) => {
    const { metadata, spec } = set;
    const gateway = read(gateways, parentOfSet(set) ?? "");
    if (!gateway) return undefined;
    const { namespace, name } = gateway.metadata;
    const allowed = gateway.spec.allowedListeners?.namespaces ?? {};
    if (!isNamespaceAllowed(allowed, namespace, metadata.namespace, { read, inputs })) return undefined;
    const isShared =
      metadata.namespace === namespace &&
      (read(ofGateways, objectKey(namespace, name))?.isShared || admitsOthersRoutes(spec.listeners));
    return writtenParent("ListenerSet", metadata, spec.listeners, namespace, isShared);
  });
  // A Gateway and a ListenerSet may have the same key.
  return graph.merge(
    ofGateways,
    graph.distinct(ofSets, (set) => [[set.id, set]]),
  );
}

function writtenParent(
  kind: string,
  metadata: ObjectMeta,
  listeners: readonly ListenerSpec[],
  gatewayNamespace: string,
  isShared: boolean,
): WrittenParent {
  return {
    id: objectId(kind, metadata.namespace, metadata.name),
    age: ageOf(metadata),
    gatewayNamespace,
    isShared,
    listeners: listeners.filter(usesHostnames).map(({ name, port, hostname, allowedRoutes }) => ({
      name,
      port,
      hostname: hostname?.toLowerCase() || ANY_HOST,
      namespaces: { ...allowedRoutes?.namespaces, from: allowedRoutes?.namespaces?.from ?? "Same" },
    })),
  };
}

/** A route without backends in the Gateway's own namespace, such as a shared redirect, claims nothing. */
function hostnamesOfRoute(
  { metadata, spec }: Specified<GatewayRouteSpec>,
  parents: Source<WrittenParent>,
  context: Sources & { readonly read: Reader },
): string[] {
  const asked = spec.hostnames.length > 0 ? spec.hostnames.map((name) => name.toLowerCase()) : [ANY_HOST];
  const hasBackends = spec.rules.some(({ backendRefs }) => backendRefs.length > 0);
  return spec.parentRefs.flatMap(
    ({ group, kind, namespace = metadata.namespace, name, sectionName, port }) => {
      const parent =
        group === GATEWAY_GROUP ? context.read(parents, objectId(kind, namespace, name)) : undefined;
      if (!parent || (!hasBackends && parent.gatewayNamespace === metadata.namespace)) return [];
      return parent.listeners
        .filter(
          (listener) =>
            (sectionName ?? listener.name) === listener.name && (port ?? listener.port) === listener.port,
        )
        .filter(({ namespaces }) => isNamespaceAllowed(namespaces, namespace, metadata.namespace, context))
        .flatMap(({ hostname }) => asked.flatMap((one) => intersect(one, hostname) ?? []));
    },
  );
}
