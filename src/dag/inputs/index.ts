import type {
  GatewayParametersSpec,
  GatewayRouteSpec,
  HostGrant,
  HTTPProxySpec,
  LastValid,
  Secret,
} from "../../api/index.ts";
import type { Graph, Input } from "../../incremental/index.ts";
import type { KindInputs, RowName } from "./kinds.ts";

/** Everything that the model is a function of: an input for each row of the table of kinds, and these. */
export interface Inputs extends KindInputs {
  /** Also ConfigMaps. Each one that an object names must be set before that object is. */
  readonly secrets: Input<Secret>;
  /** The bundle version of each Gateway API CRD, by the CRD's name. */
  readonly gatewayReleases: Input<string>;
  /** Fall Back records, by the object's UID. The Secrets that a record names must be set before it too. */
  readonly lastValidProxies: Input<LastValid<HTTPProxySpec>>;
  readonly lastValidRoutes: Input<LastValid<GatewayRouteSpec>>;
  readonly lastValidParameters: Input<LastValid<GatewayParametersSpec>>;
  /** One entry: the stored copy of all HostGrants, which is used while we may not read them. */
  readonly lastHostGrants: Input<readonly HostGrant[]>;
  /** By an object's id: its parts whose status names a RoutePolicy. Used, like the next, while we may not read that kind. */
  readonly affectedSections: Input<readonly string[]>;
  /** By UID: the id of each Ingress whose record says that a RoutePolicy applies. */
  readonly affectedIngresses: Input<string>;
  /** The optional kinds that we are forbidden to read. Each turns one feature off. */
  readonly unreadableKinds: Input<true>;
  /** Under `INSTALLATION`, with `--unclassed-ingresses=auto`. */
  readonly leftToOthers: Input<LeftToOthers>;
  /** The time in milliseconds, under `NOW`. It only ever decides a warning. */
  readonly clock: Input<number>;
}

/** What an install leaves to other controllers, of the objects with no class, `contour` or `bulkhead`. */
export const LEFT_TO_OTHERS = ["Nothing", "UnclassedIngresses", "DefaultClasses"] as const;
export type LeftToOthers = (typeof LEFT_TO_OTHERS)[number];

export const INSTALLATION = "installation";
export const NOW = "now";
/** A key of `unreadableKinds`. The key "ConfigMap" means the Fall Back records in our own namespace. */
export const CA_CONFIG_MAPS = "ConfigMap with a CA bundle";

export function defineInputs(graph: Graph, rows: readonly RowName[]): Inputs {
  return {
    ...(Object.fromEntries(rows.map((name) => [name, graph.input()])) as KindInputs),
    secrets: graph.input(),
    gatewayReleases: graph.input(),
    lastValidProxies: graph.input(),
    lastValidRoutes: graph.input(),
    lastValidParameters: graph.input(),
    lastHostGrants: graph.input(),
    affectedSections: graph.input(),
    affectedIngresses: graph.input(),
    unreadableKinds: graph.input(),
    leftToOthers: graph.input(),
    clock: graph.input(),
  };
}
