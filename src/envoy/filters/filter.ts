import type {
  Backend,
  ChainPolicy,
  Host,
  Member,
  PathMatch,
  Policy,
  PolicyKey,
  PolicyValue,
  Scheme,
  TableSet,
} from "../../model/index.ts";
import { any, type Message } from "../../proto/index.ts";
import type { AnyMessage } from "../../proto/values.ts";
import type { EnvoySettings } from "../common.ts";

export type HttpFilter = Message<"envoy.extensions.filters.network.http_connection_manager.v3.HttpFilter">;
export type EnvoyRoute = Message<"envoy.config.route.v3.Route">;

/** What decides the HTTP filters of one filter chain. */
export interface ChainContext extends ChainPolicy {
  readonly settings: EnvoySettings;
  /** Absent for a TLS host's own route table. */
  readonly tables: TableSet | undefined;
}

/** All that a route's translation may know of its host. An edit to another route changes none of it. */
export type HostOfRoute = Pick<Host, "fleet" | "name" | "spansLabels" | "policy" | "http">;

/** Where a policy is set. It must be plain data: a route is encoded again only if its context differs. */
export interface RouteContext extends ChainContext {
  readonly host: HostOfRoute;
  readonly scheme: Scheme;
  /** Absent on the virtual host. */
  readonly route?: {
    readonly path: PathMatch;
    readonly backends: readonly Backend[];
    readonly member: Member;
  };
}

/** A whole host on one listener. */
export interface VirtualHostContext extends RouteContext {
  readonly host: Host;
}

/** How Envoy does one job: an HTTP filter, settings of the router, or both. */
export interface Filter<Key extends PolicyKey = never> {
  /** The policy that it enforces. */
  readonly policy?: Key;
  /** Whether this filter chain can enforce it. Absent if every chain can. */
  isAvailable?(chain: ChainContext): boolean;
  /** Its entries in `http_filters`. Changing them drains connections, so most are `disabled` until a route enables them. */
  httpFilters?(chain: ChainContext): HttpFilter[];
  /** What it adds to a route or a virtual host. Fields under `route` are used only if the route forwards. */
  routeFields?(policy: Policy, context: RouteContext): EnvoyRoute | undefined;
  /** For an access control: the whole HTTP filters that a route carries, in order. None may clear the route cache. */
  routeFilters?(policy: Policy, context: RouteContext): readonly AnyMessage[] | undefined;
  /** Says so if this Envoy cannot enforce the value. That Envoy never gets it. */
  unsupported?(value: PolicyValue<Key>, envoy: EnvoyAbilities): Unsupported<PolicyValue<Key>> | undefined;
}

export interface EnvoyAbilities {
  /** 38 for Envoy 1.38. */
  readonly minor: number;
  /** Whether `bulkhead envoy sidecar` runs beside it. */
  readonly hasSidecar: boolean;
}

export interface Unsupported<Value> {
  /** For status, such as "JWT verification needs Envoy 1.40". Absent if `instead` does the same job. */
  readonly reason?: string;
  /** What that Envoy gets in its place, or null for nothing. If absent, the route answers 5xx there. */
  readonly instead?: Value | null;
}

/** Enables and configures one HTTP filter for a route. */
export function perRoute(name: string, config: AnyMessage): EnvoyRoute {
  return { typed_per_filter_config: { [name]: config } };
}

/** In `typed_per_filter_config`, these switch a filter that needs no configuration for each route. */
export const ENABLED = any("envoy.config.route.v3.FilterConfig", {
  config: { type_url: "", value: Buffer.alloc(0) },
});
export const DISABLED = any("envoy.config.route.v3.FilterConfig", { disabled: true });

/** For a policy that is only settings of the router, with no HTTP filter of its own. */
export function routerSettings<Key extends PolicyKey>(
  key: Key,
  translate: (value: PolicyValue<Key>, context: RouteContext) => EnvoyRoute["route"],
): Filter<Key> {
  return {
    policy: key,
    routeFields: ({ [key]: value }, context) => value && { route: translate(value, context) },
  };
}
