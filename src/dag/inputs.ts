import type {
  Delegation,
  EndpointSlice,
  HTTPProxy,
  HTTPProxySpec,
  Labels,
  LastValid,
  Secret,
  Service,
} from "../api/index.ts";
import type { Graph, Input } from "../incremental/index.ts";

/** All that the tree is a function of. Objects are keyed by `namespace/name`. */
export interface Inputs {
  readonly httpProxies: Input<HTTPProxy>;
  readonly delegations: Input<Delegation>;
  readonly services: Input<Service>;
  readonly endpointSlices: Input<EndpointSlice>;
  /** Must hold every Secret that `secretsNamedBy` an object before that object is set. */
  readonly secrets: Input<Secret>;
  /** Their labels, by name. */
  readonly namespaces: Input<Labels>;
  /** Fall Back records, by the object's UID. The Secrets that one names must be set before it too. */
  readonly lastValidProxies: Input<LastValid<HTTPProxySpec>>;
  /** The optional kinds that we may not read. Each turns one feature off. */
  readonly unreadableKinds: Input<true>;
  /** The time in milliseconds, under `NOW`. It only ever decides a warning. */
  readonly clock: Input<number>;
}

export const NOW = "now";

export function defineInputs(graph: Graph): Inputs {
  return {
    httpProxies: graph.input(),
    delegations: graph.input(),
    services: graph.input(),
    endpointSlices: graph.input(),
    secrets: graph.input(),
    namespaces: graph.input(),
    lastValidProxies: graph.input(),
    unreadableKinds: graph.input(),
    clock: graph.input(),
  };
}
