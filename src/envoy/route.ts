import type { Action, Backend, Forward, Redirect, Retry, Route } from "../model/index.ts";
import { type Message, wrap } from "../proto/index.ts";
import { routeMetadata } from "./access-log.ts";
import { clusterName } from "./cluster.ts";
import { timeout } from "./common.ts";
import { headerFields } from "./headers.ts";
import { routeMatch } from "./match.ts";

type EnvoyRoute = Message<"envoy.config.route.v3.Route">;
type RouteAction = Message<"envoy.config.route.v3.RouteAction">;
type RedirectAction = Message<"envoy.config.route.v3.RedirectAction">;

export function envoyRoute(route: Route, hostName: string): EnvoyRoute {
  return { ...commonFields(route, hostName), ...actionFields(route.action) };
}

export function redirectToHttps(route: Route, hostName: string): EnvoyRoute {
  return { ...commonFields(route, hostName), redirect: { https_redirect: true } };
}

function commonFields({ match, member }: Route, hostName: string): EnvoyRoute {
  return { match: routeMatch(match, hostName), metadata: routeMetadata(member.object) };
}

function actionFields(action: Action): EnvoyRoute {
  switch (action.kind) {
    case "forward":
      return { route: forward(action), ...headerFields(action.headers) };
    case "redirect":
      return { redirect: redirect(action) };
    case "respond":
      return {
        direct_response: {
          status: action.status,
          body: action.body ? { inline_string: action.body } : undefined,
        },
      };
  }
}

function forward(action: Forward): RouteAction {
  return {
    ...clusterChoice(action.backends),
    prefix_rewrite: action.newPrefix,
    host_rewrite_literal: action.headers.host,
    host_rewrite_header: action.headers.hostFromHeader,
    timeout: timeout(action.responseTimeout),
    idle_timeout: timeout(action.idleTimeout),
    retry_policy: action.retry && retryPolicy(action.retry),
    upgrade_configs: action.websockets ? [{ upgrade_type: "websocket" }] : undefined,
  };
}

function clusterChoice(backends: readonly Backend[]): RouteAction {
  const [only, ...others] = backends;
  if (only && others.length === 0 && Object.values(only.headers).every((edit) => edit === undefined)) {
    return { cluster: clusterName(only.upstream) };
  }
  const scale = weightScale(backends);
  const clusters = backends.map(({ upstream, weight, headers }) => ({
    name: clusterName(upstream),
    weight: wrap(Math.ceil(weight * scale)),
    host_rewrite_literal: headers.host,
    ...headerFields(headers),
  }));
  return { weighted_clusters: { clusters } };
}

/** Envoy refuses weights that add up to more than 32 bits. Half of that leaves room for rounding up. */
function weightScale(backends: readonly Backend[]): number {
  const total = backends.reduce((sum, { weight }) => sum + weight, 0);
  // A route without weights that shares a match divides 100 among its services.
  const precision = backends.every(({ weight }) => Number.isInteger(weight)) ? 1 : 1000;
  return Math.min(precision, 2 ** 31 / total);
}

function retryPolicy(retry: Retry): Message<"envoy.config.route.v3.RetryPolicy"> {
  return {
    retry_on: retry.on.join(),
    num_retries: wrap(retry.count),
    retriable_status_codes: [...retry.statusCodes],
    per_try_timeout: timeout(retry.perTryTimeout),
  };
}

const redirectCodes = new Map<number, RedirectAction["response_code"]>([
  [301, "MOVED_PERMANENTLY"],
  [302, "FOUND"],
  [303, "SEE_OTHER"],
  [307, "TEMPORARY_REDIRECT"],
  [308, "PERMANENT_REDIRECT"],
]);

function redirect(action: Redirect): RedirectAction {
  return {
    response_code: redirectCodes.get(action.status),
    scheme_redirect: action.scheme,
    host_redirect: action.host,
    port_redirect: action.port,
    path_redirect: action.path,
    prefix_rewrite: action.newPrefix,
  };
}
