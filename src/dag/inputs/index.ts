import type {
  BackendTlsPolicySpec,
  Delegation,
  EndpointSlice,
  ExtensionServiceSpec,
  GatewayClassSpec,
  GatewayParametersSpec,
  GatewayRouteSpec,
  GatewaySpec,
  HTTPProxy,
  HTTPProxySpec,
  Ingress,
  Labels,
  LastValid,
  ListenerSetSpec,
  ReferenceGrantSpec,
  Secret,
  Service,
  Specified,
} from "../../api/index.ts";
import type { Graph, Input } from "../../incremental/index.ts";

/** All that the tree is a function of. Objects are keyed by `namespace/name`. */
export interface Inputs {
  readonly httpProxies: Input<HTTPProxy>;
  readonly ingresses: Input<Ingress>;
  /** The controller of each, by name. */
  readonly ingressClasses: Input<string>;
  readonly extensionServices: Input<Specified<ExtensionServiceSpec>>;
  readonly delegations: Input<Delegation>;
  readonly services: Input<Service>;
  readonly endpointSlices: Input<EndpointSlice>;
  /** With ConfigMaps of authorities. Must hold each one that an object names before that object is set. */
  readonly secrets: Input<Secret>;
  /** By name. */
  readonly gatewayClasses: Input<Specified<GatewayClassSpec>>;
  readonly gateways: Input<Specified<GatewaySpec>>;
  readonly listenerSets: Input<Specified<ListenerSetSpec>>;
  /** Of every kind, by the object's id. */
  readonly gatewayRoutes: Input<Specified<GatewayRouteSpec>>;
  readonly referenceGrants: Input<Specified<ReferenceGrantSpec>>;
  readonly backendTlsPolicies: Input<Specified<BackendTlsPolicySpec>>;
  readonly gatewayParameters: Input<Specified<GatewayParametersSpec>>;
  /** The release that each Gateway API CRD says it is from, by the CRD's name. */
  readonly gatewayReleases: Input<string>;
  /** Their labels, by name. */
  readonly namespaces: Input<Labels>;
  /** Fall Back records, by the object's UID. The Secrets that one names must be set before it too. */
  readonly lastValidProxies: Input<LastValid<HTTPProxySpec>>;
  readonly lastValidRoutes: Input<LastValid<GatewayRouteSpec>>;
  readonly lastValidParameters: Input<LastValid<GatewayParametersSpec>>;
  /** The optional kinds that we may not read. Each turns one feature off. */
  readonly unreadableKinds: Input<true>;
  /** The time in milliseconds, under `NOW`. It only ever decides a warning. */
  readonly clock: Input<number>;
}

export const NOW = "now";
/** Among the unreadable kinds. Plain `ConfigMap` stands for the records in our own namespace. */
export const AUTHORITY_CONFIG_MAPS = "ConfigMap of authorities";

export function defineInputs(graph: Graph): Inputs {
  return {
    httpProxies: graph.input(),
    ingresses: graph.input(),
    ingressClasses: graph.input(),
    extensionServices: graph.input(),
    delegations: graph.input(),
    services: graph.input(),
    endpointSlices: graph.input(),
    secrets: graph.input(),
    gatewayClasses: graph.input(),
    gateways: graph.input(),
    listenerSets: graph.input(),
    gatewayRoutes: graph.input(),
    referenceGrants: graph.input(),
    backendTlsPolicies: graph.input(),
    gatewayParameters: graph.input(),
    gatewayReleases: graph.input(),
    lastValidRoutes: graph.input(),
    lastValidParameters: graph.input(),
    namespaces: graph.input(),

    lastValidProxies: graph.input(),
    unreadableKinds: graph.input(),
    clock: graph.input(),
  };
}
