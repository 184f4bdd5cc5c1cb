import type { Policy, PolicyKey } from "../../model/index.ts";
import { policyOn } from "../../model/index.ts";
import { compression } from "./compression.ts";
import { cookieRewrites } from "./cookie-rewrites.ts";
import { cors } from "./cors.ts";
import { extAuth, globalExtAuth } from "./ext-auth.ts";
import type { ChainContext, EnvoyRoute, Filter, HttpFilter, RouteContext } from "./filter.ts";
import { globalRateLimit } from "./global-rate-limit.ts";
import { grpcStats, grpcWeb } from "./grpc.ts";
import { headerSpellings } from "./header-spellings.ts";
import { headers } from "./headers.ts";
import { internalRedirect } from "./internal-redirect.ts";
import { ipFilter, ipFilterAfterExtAuth } from "./ip-filter.ts";
import { jwt } from "./jwt.ts";
import { hashPolicies } from "./load-balancing.ts";
import { localRateLimit } from "./local-rate-limit.ts";
import { lua } from "./lua.ts";
import { mirrors } from "./mirrors.ts";
import { refusedPaths } from "./refused-paths.ts";
import { requestTrailers } from "./request-trailers.ts";
import { retry } from "./retry.ts";
import { rewrite } from "./rewrite.ts";
import { router } from "./router.ts";
import { timeouts } from "./timeouts.ts";
import { tracing } from "./tracing.ts";
import { websockets } from "./websockets.ts";
import { wildcardTable } from "./wildcard-table.ts";

/** In the order that a request meets them. Those between `headerSpellings` and `router` only configure the router. */
const inOrder = [
  wildcardTable,
  compression,
  grpcWeb,
  grpcStats,
  refusedPaths,
  cors,
  localRateLimit,
  cookieRewrites,
  ipFilter,
  jwt,
  globalExtAuth,
  extAuth,
  ipFilterAfterExtAuth,
  globalRateLimit,
  lua,
  requestTrailers,
  headerSpellings,
  headers,
  rewrite,
  timeouts,
  retry,
  websockets,
  mirrors,
  hashPolicies,
  tracing,
  internalRedirect,
  router,
] as const;

type Unenforced = Exclude<PolicyKey, (typeof inOrder)[number]["policy"]>;

/** This does not compile while a policy has no filter, and the error names that policy. */
export const filters: [Unenforced] extends [never] ? readonly Filter<PolicyKey>[] : Unenforced = inOrder;

export function httpFilters(chain: ChainContext): HttpFilter[] {
  return filters.flatMap((filter) =>
    filter.isAvailable?.(chain) === false ? [] : (filter.httpFilters?.(chain) ?? []),
  );
}

/** Throws if the filter chain cannot enforce a policy. The route is then held, and never served without it. */
export function policyFields(written: Policy, context: RouteContext): EnvoyRoute {
  const policy = policyOn(context.scheme, written);
  let fields: EnvoyRoute = {};
  for (const filter of filters) {
    if (filter.policy && policy[filter.policy] && filter.isAvailable?.(context) === false)
      throw new Error(`the filter chain cannot enforce the policy ${filter.policy}`);
    const added = filter.routeFields?.(policy, context);
    if (added) fields = mergeFields(fields, added);
  }
  return fields;
}

function mergeFields(a: EnvoyRoute, b: EnvoyRoute): EnvoyRoute {
  return {
    ...a,
    ...b,
    route: { ...a.route, ...b.route },
    typed_per_filter_config: { ...a.typed_per_filter_config, ...b.typed_per_filter_config },
    request_headers_to_add: [a, b].flatMap((fields) => fields.request_headers_to_add ?? []),
    response_headers_to_remove: [a, b].flatMap((fields) => fields.response_headers_to_remove ?? []),
  };
}
