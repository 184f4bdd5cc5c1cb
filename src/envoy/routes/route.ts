import {
  type Backend,
  type Forward,
  type Host,
  type Mirror,
  type PathMatch,
  type Redirect,
  type Retry,
  type Route,
  SHARD_HEADER,
  type SingleAction,
  type TableSet,
  totalWeight,
} from "../../model/index.ts";
import { type Message, wrap } from "../../proto/index.ts";
import { clusterName } from "../clusters/cluster.ts";
import { hashPolicy, weightScale } from "../clusters/load-balancing.ts";
import { timeout } from "../common.ts";
import { cookiesPerRoute } from "../filters/cookie-rewrites.ts";
import { corsPerRoute } from "../filters/cors.ts";
import { rateLimit } from "../filters/global-rate-limit.ts";
import { headerFields } from "../filters/headers.ts";
import { checkFilters, type Side } from "../filters/index.ts";
import { followingPerRoute, redirectPolicy } from "../filters/internal-redirect.ts";
import { prefixRewrite, wholePathRewrite } from "../filters/rewrite.ts";
import { routeTracing } from "../filters/tracing.ts";
import { routeMatch } from "./match.ts";
import { routeMetadata } from "./metadata.ts";

type EnvoyRoute = Message<"envoy.config.route.v3.Route">;
type RouteAction = Message<"envoy.config.route.v3.RouteAction">;
type RedirectAction = Message<"envoy.config.route.v3.RedirectAction">;

/** Where a route is put. */
export interface Venue {
  readonly host: Host;
  readonly side: Side;
  /** Absent in a TLS host's own table. */
  readonly tables: TableSet | undefined;
}

/** One, or one for each lot of a draw. */
export function envoyRoutes(route: Route, venue: Venue): EnvoyRoute[] {
  const { action, checks } = route;
  const common = { ...commonFields(route, venue.host), tracing: routeTracing(checks?.sampling) };
  const filters = checkFilters(checks, venue.host, venue.side);
  const fieldsOf = (chosen: SingleAction): EnvoyRoute => {
    const fields = actionFields(chosen, route, venue);
    return {
      ...common,
      ...fields,
      typed_per_filter_config: { ...filters, ...fields.typed_per_filter_config },
    };
  };
  if (action.kind !== "draw") return [fieldsOf(action)];

  // Envoy draws one number for a request, and tests it against each route's fraction in turn.
  const total = totalWeight(action.actions);
  let soFar = 0;
  return action.actions.map((lot) => {
    soFar += lot.weight;
    const default_value = { numerator: Math.round((soFar / total) * 1e6), denominator: "MILLION" as const };
    return { ...fieldsOf(lot.action), match: { ...common.match, runtime_fraction: { default_value } } };
  });
}

export function redirectToHttps(route: Route, host: Host): EnvoyRoute {
  return { ...commonFields(route, host), redirect: { https_redirect: true } };
}

function commonFields(route: Route, host: Host): EnvoyRoute {
  return { match: routeMatch(route.match, host), metadata: routeMetadata(route) };
}

function actionFields(
  action: SingleAction,
  { match: { path }, checks }: Route,
  { tables }: Venue,
): EnvoyRoute {
  switch (action.kind) {
    case "forward":
      return {
        route: { ...forward(action, path, tables), rate_limits: checks?.descriptors?.map(rateLimit) },
        ...forwardFields(action, tables),
      };
    case "redirect":
      return { redirect: redirect(action, path), ...headerFields({ response: action.responseHeaders }) };
    case "respond":
      return {
        direct_response: {
          status: action.status,
          body: action.body ? { inline_string: action.body } : undefined,
        },
      };
  }
}

function forwardFields(
  { headers, cors, cookies, backends, following }: Forward,
  tables: TableSet | undefined,
): EnvoyRoute {
  const edits = headerFields(headers);
  // Only a route can switch a filter on. Its backends may then configure it.
  const routeCookies = cookies ?? (backends.some((backend) => backend.cookies) ? [] : undefined);
  return {
    ...edits,
    ...(following && {
      response_headers_to_remove: [...(edits.response_headers_to_remove ?? []), SHARD_HEADER],
    }),
    typed_per_filter_config: {
      ...corsPerRoute(cors),
      ...cookiesPerRoute(routeCookies),
      ...followingPerRoute(following, tables),
    },
  };
}

function forward(action: Forward, path: PathMatch, tables: TableSet | undefined): RouteAction {
  return {
    ...clusterChoice(action.backends),
    ...(action.path === undefined ? prefixRewrite(path, action.newPrefix) : wholePathRewrite(action.path)),
    request_mirror_policies: action.mirrors?.map(mirrorPolicy),
    host_rewrite_literal: action.headers.host,
    host_rewrite_header: action.headers.hostFromHeader,
    timeout: timeout(action.responseTimeout),
    idle_timeout: timeout(action.idleTimeout),
    hash_policy: action.hashOn?.map(hashPolicy),
    internal_redirect_policy: action.following && redirectPolicy(action.following, tables),
    retry_policy: action.retry && retryPolicy(action.retry),
    upgrade_configs: action.websockets ? [{ upgrade_type: "websocket" }] : undefined,
  };
}

function clusterChoice(backends: readonly Backend[]): RouteAction {
  const [only, ...others] = backends;
  if (
    only &&
    others.length === 0 &&
    !only.cookies &&
    Object.values(only.headers).every((edit) => edit === undefined)
  ) {
    return { cluster: clusterName(only.upstream) };
  }
  const scale = weightScale(backends);
  const clusters = backends.map(({ upstream, weight, headers, cookies }) => ({
    typed_per_filter_config: cookiesPerRoute(cookies),
    name: clusterName(upstream),
    weight: wrap(Math.ceil(weight * scale)),
    host_rewrite_literal: headers.host,
    ...headerFields(headers),
  }));
  return { weighted_clusters: { clusters } };
}

function mirrorPolicy({
  upstream,
  share,
}: Mirror): NonNullable<RouteAction["request_mirror_policies"]>[number] {
  // A draw tests the same number's leading digits. The coarser fraction tests its last ones, so the two are independent.
  const [denominator, whole] = share < 0.01 ? (["MILLION", 1e6] as const) : (["TEN_THOUSAND", 1e4] as const);
  return {
    cluster: clusterName(upstream),
    runtime_fraction: { default_value: { numerator: Math.round(share * whole), denominator } },
  };
}

function retryPolicy(retry: Retry): Message<"envoy.config.route.v3.RetryPolicy"> {
  return {
    retry_on: retry.on.join(),
    num_retries: wrap(retry.count),
    retriable_status_codes: [...retry.statusCodes],
    per_try_timeout: timeout(retry.perTryTimeout),
    retry_back_off: retry.backoff ? { base_interval: timeout(retry.backoff) } : undefined,
  };
}

const redirectCodes = new Map<number, RedirectAction["response_code"]>([
  [301, "MOVED_PERMANENTLY"],
  [302, "FOUND"],
  [303, "SEE_OTHER"],
  [307, "TEMPORARY_REDIRECT"],
  [308, "PERMANENT_REDIRECT"],
]);

function redirect(action: Redirect, path: PathMatch): RedirectAction {
  return {
    response_code: redirectCodes.get(action.status),
    scheme_redirect: action.scheme,
    host_redirect: action.host,
    port_redirect: action.port,
    path_redirect: action.path,
    ...prefixRewrite(path, action.newPrefix),
  };
}
