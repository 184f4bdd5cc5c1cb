import type { PolicyFields, RouteSpec, VirtualHostSpec } from "../../api/index.ts";
import type { Settings } from "../../config/index.ts";
import type { PolicyUpstream, Requirement, Route } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import type { Setting } from "./layer.ts";

/** The policy fields of a RoutePolicy, or of an HTTPProxy's virtual host or route. */
export type PolicySpec = PolicyFields &
  Omit<RouteSpec & VirtualHostSpec, "conditions" | "services" | "fqdn" | "from" | "tls" | keyof PolicyFields>;

export type Level = "host" | "route";

/** All that the rest of the code needs to know about one policy. */
export interface PolicyDescriptor<Value> {
  /** For messages, such as "an IP filter". */
  readonly name: string;
  /** The fields of a spec that set it. */
  readonly fields: readonly (keyof PolicySpec)[];
  /** If so, its routes answer 5xx while it is invalid. Any other invalid policy is left out. */
  readonly controlsAccess: boolean;
  /** It only affects a route that forwards to backends. */
  readonly needsBackends?: boolean;
  /** A host's value is set on Envoy's virtual host, and not copied to each route. */
  readonly isSharedByRoutes?: boolean;
  /** For `explain`. Never quotes a header's value, a script or a key. */
  describe(value: Value): string;

  /** For a policy that a host and a route write alike. Any other is read by the code of each API. */
  read?(spec: PolicySpec, context: Context, findings: Findings, level: Level): Setting<Value>;
  /** Reads a RoutePolicy, once for all its targets. Without this, `read` does, as for a route. */
  readRoutePolicy?(spec: PolicySpec, context: Context, findings: Findings): Setting<Value>;
  /** Warns if the administrator's settings leave its fields without effect. */
  warnIfIgnored?(spec: PolicySpec, settings: Settings, findings: Findings): void;
  /** For a policy whose layers add up. Without this, the innermost layer wins. */
  combine?(outer: Value, inner: Value): Value;
  /** For an access control that HTTPProxy's own fields combine by other rules: how RoutePolicies add to those, and to one another. */
  addUp?(outer: Value, inner: Value): Value;
  /** For a policy that changes the route itself, such as its backends' clusters. Gets a working route, and the merged value. */
  applyTo?(route: Route, value: Value): Route;
  /** The part of the value that routes which split one match must agree on. All of it, without this. */
  sharedInSplit?(value: Value): unknown;
  /** What another namespace's route must also require before it may take this route's requests. */
  requirements?(value: Value): readonly Requirement[];
  /** Applies to each of its `requirements`, valid or not. */
  readonly isWaived?: Requirement["isWaived"];
  /** How many of the filters that a route carries for it can pause a request: ext_authz, jwt_authn and Lua. */
  pausingFilters?(value: Value): number;
  upstreams?(value: Value): readonly PolicyUpstream[];
  /** The Secrets that must be loaded before the spec is read, as `name` or `namespace/name`. */
  secrets?(spec: PolicySpec, namespace: string): readonly (string | undefined)[];
  /** The same for ConfigMaps, by name. Only a RoutePolicy's are loaded. */
  configMaps?(spec: PolicySpec): readonly (string | undefined)[];
  /** For the size limit: what each route gets besides the value, such as a script of ours. */
  addedBytes?(value: Value): number;
  /** For the size limit: the regexes that Envoy compiles for it. */
  regexes?(spec: PolicySpec): readonly string[];
  /** For the size limit: the part of a host's spec that is copied to each route. */
  copiedToRoutes?(spec: PolicySpec): unknown;
}

/** For a policy that only affects a route with backends, and refuses no request. */
export const FORWARDING = { controlsAccess: false, needsBackends: true } as const;
