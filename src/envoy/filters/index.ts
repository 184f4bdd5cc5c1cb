import type { Checks, Host, Termination } from "../../model/index.ts";
import { any, type Message } from "../../proto/index.ts";
import type { EnvoySettings } from "../common.ts";
import { compression } from "./compression.ts";
import { cookieFilter } from "./cookie-rewrites.ts";
import { cors, corsPerRoute } from "./cors.ts";
import { authorizationFilters, authorizationPerRoute } from "./ext-auth.ts";
import { globalLimitFilters, localLimitFilter, localLimitPerRoute } from "./global-rate-limit.ts";
import { grpcStats, grpcWeb } from "./grpc.ts";
import { shardKeepers } from "./internal-redirect.ts";
import { addressesAfterAuthorization, addressesPerRoute, addressFilters } from "./ip-filter.ts";
import { tokenFilters, tokenPerRoute } from "./jwt.ts";
import { scriptFilters, scriptsPerRoute } from "./scripts.ts";

export type HttpFilter = Message<"envoy.extensions.filters.network.http_connection_manager.v3.HttpFilter">;

/** What switches filters on for one route, by their names. */
export type PerRoute = Record<string, ReturnType<typeof any>>;

export type Side = "plain" | "secure";

/** What sets one chain's filters apart. */
export interface ChainTraits {
  readonly isSharded: boolean;
  readonly termination?: Termination | undefined;
}

/**
 * In the order that a request meets them. A change of this list drains connections, so only a TLS
 * host's own authorization server and token issuers are in it, and only in that host's chain.
 */
export function httpFilters({ isSharded, termination }: ChainTraits, settings: EnvoySettings): HttpFilter[] {
  const authorizers = authorizationFilters(termination?.authorizer, settings);
  const [firstAddresses, secondAddresses] = addressFilters();
  return [
    ...compression(settings.compression),
    grpcWeb(),
    grpcStats(),
    cors(),
    localLimitFilter(),
    cookieFilter(),
    firstAddresses,
    ...tokenFilters(termination?.issuers),
    ...authorizers,
    ...(authorizers.length > 0 ? [secondAddresses] : []),
    ...globalLimitFilters(settings),
    ...(settings.allowsLua ? scriptFilters() : []),
    router(isSharded ? shardKeepers() : []),
  ];
}

export function router(upstream_http_filters: HttpFilter[] = []): HttpFilter {
  return {
    name: "envoy.filters.http.router",
    typed_config: any("envoy.extensions.filters.http.router.v3.Router", { upstream_http_filters }),
  };
}

export function hostFilters({ name, checks, cors: policy }: Host): PerRoute {
  return {
    ...corsPerRoute(policy),
    ...localLimitPerRoute(checks?.localLimit, name),
    ...addressesPerRoute(checks?.addresses),
  };
}

export function checkFilters(checks: Checks | undefined, host: Host, side: Side): PerRoute {
  if (!checks) return {};
  const authorization = authorizationPerRoute(checks.authorization, side);
  const needsSecondLook = Object.keys(authorization).length > 0 && !host.checks?.addresses;
  return {
    ...localLimitPerRoute(checks.localLimit, host.name),
    ...(needsSecondLook && addressesAfterAuthorization()),
    ...addressesPerRoute(checks.addresses),
    ...(side === "secure" && tokenPerRoute(checks.token)),
    ...authorization,
    ...scriptsPerRoute(checks),
  };
}
