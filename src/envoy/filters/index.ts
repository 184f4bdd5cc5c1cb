import type { Policy, PolicyKey } from "../../model/index.ts";
import { policyOn } from "../../model/index.ts";
import { accessLog } from "./access-log.ts";
import { directResponse, stripsTrailingSlash } from "./actions.ts";
import { anyOf } from "./any-of.ts";
import { apiKeyAuth } from "./api-key-auth.ts";
import { basicAuth } from "./basic-auth.ts";
import { bodyLimit } from "./body-limit.ts";
import { clientCertificate } from "./client-certificate.ts";
import { compression } from "./compression.ts";
import { cookieRewrites } from "./cookie-rewrites.ts";
import { cors } from "./cors.ts";
import { errorPages } from "./error-pages.ts";
import { extAuth, globalExtAuth } from "./ext-auth.ts";
import {
  type ChainContext,
  ENABLED,
  type EnvoyRoute,
  type Filter,
  type HttpFilter,
  type RouteContext,
} from "./filter.ts";
import { authorization, externalAuth, forwardAuth } from "./forward-auth.ts";
import { forwardedHeaders, hsts, successHeaders } from "./forwarded-headers.ts";
import { globalRateLimit } from "./global-rate-limit.ts";
import { grpcStats, grpcWeb } from "./grpc.ts";
import { headerSpellings } from "./header-spellings.ts";
import { headers } from "./headers.ts";
import { internalRedirect } from "./internal-redirect.ts";
import { ipFilter, ipFilterAfterExtAuth } from "./ip-filter.ts";
import { jwt } from "./jwt.ts";
import { jwtVerifications } from "./jwt-verification.ts";
import { healthCheck, loadBalancer, outlierDetection } from "./load-balancing.ts";
import { localRateLimit } from "./local-rate-limit.ts";
import { lua, scripts } from "./lua.ts";
import { mergeFields } from "./merge-fields.ts";
import { mirrors } from "./mirrors.ts";
import { oidc } from "./oidc.ts";
import { hidesSessionCookies, oidcSession } from "./oidc-cookies.ts";
import { realIp } from "./real-ip.ts";
import { refusedPaths } from "./refused-paths.ts";
import { removeAllTrailers, requestTrailers } from "./request-trailers.ts";
import { responseRewrites } from "./response-rewrites.ts";
import { retry } from "./retry.ts";
import { rewrite } from "./rewrite.ts";
import { inSlots, slots } from "./route-filters.ts";
import { router } from "./router.ts";
import { requireSameControls, sameControls } from "./same-controls.ts";
import { sessionPersistence } from "./session-persistence.ts";
import { timeouts } from "./timeouts.ts";
import { tracing } from "./tracing.ts";
import { websockets } from "./websockets.ts";
import { wildcardTable } from "./wildcard-table.ts";

/**
 * The access controls that a route configures whole, in the order that a request meets them. All their entries in
 * `http_filters` must be idle, and run before any of their `routeFilters`.
 */
const accessControls = [
  // One on each line.
  clientCertificate,
  apiKeyAuth,
  basicAuth,
  oidc,
  oidcSession,
  jwtVerifications,
  authorization,
  forwardAuth,
  externalAuth,
  anyOf,
  scripts,
] as const;

/** In the order that a request meets them. Those between `headerSpellings` and `router` only configure the router. */
const inOrder = [
  wildcardTable,
  accessLog,
  compression,
  grpcWeb,
  grpcStats,
  errorPages,
  forwardedHeaders,
  successHeaders,
  realIp,
  hsts,
  refusedPaths,
  cors,
  localRateLimit,
  bodyLimit,
  cookieRewrites,
  ipFilter,
  jwt,
  globalExtAuth,
  extAuth,
  ipFilterAfterExtAuth,
  ...accessControls,
  hidesSessionCookies,
  slots,
  globalRateLimit,
  lua,
  sameControls,
  sessionPersistence,
  responseRewrites,
  requestTrailers,
  headerSpellings,
  headers,
  rewrite,
  timeouts,
  retry,
  websockets,
  mirrors,
  loadBalancer,
  healthCheck,
  outlierDetection,
  tracing,
  internalRedirect,
  directResponse,
  stripsTrailingSlash,
  router,
] as const;

type Unenforced = Exclude<PolicyKey, (typeof inOrder)[number]["policy"]>;

/** This does not compile while a policy has no filter, and the error names that policy. */
export const filters: [Unenforced] extends [never] ? readonly Filter<PolicyKey>[] : Unenforced = inOrder;

const controls: readonly Filter<PolicyKey>[] = accessControls;

export function httpFilters(chain: ChainContext, of = filters): HttpFilter[] {
  return of.flatMap((filter) =>
    filter.isAvailable?.(chain) === false ? [] : (filter.httpFilters?.(chain) ?? []),
  );
}

/** Throws if the filter chain cannot enforce a policy. The route is then held, and never served without it. */
export function policyFields(written: Policy, context: RouteContext): EnvoyRoute {
  const policy = policyOn(context.scheme, written);
  let fields: EnvoyRoute = policy.extAuth || policy.globalExtAuth ? enableControls(context) : {};
  for (const filter of filters) {
    if (filter.policy && policy[filter.policy] && filter.isAvailable?.(context) === false)
      throw new Error(`the filter chain cannot enforce the policy ${filter.policy}`);
    const added = filter.routeFields?.(policy, context);
    if (added) fields = mergeFields(fields, added);
  }
  const carried = carriedFields(policy, context);
  return carried ? mergeFields(fields, carried) : fields;
}

/** The headers of a filter chain's authorization server may move a request to another route, whose controls must then run. */
function enableControls(chain: ChainContext): EnvoyRoute {
  const entries = httpFilters(chain, [...controls, slots]).map(({ name }) => [name, ENABLED]);
  return { typed_per_filter_config: Object.fromEntries(entries) };
}

function carriedFields(policy: Policy, context: RouteContext): EnvoyRoute | undefined {
  const values = controls.map(({ policy: key }) => key && policy[key]);
  if (!values.some(Boolean)) return undefined;
  const carried = controls.flatMap((filter) => filter.routeFilters?.(policy, context) ?? []);
  const trailers = removeAllTrailers(context);
  if (!sameControls.isAvailable?.(context)) return mergeFields(trailers, inSlots(carried));
  const { marker, fields } = requireSameControls(values);
  return [trailers, fields, inSlots([marker, ...carried])].reduce(mergeFields);
}
