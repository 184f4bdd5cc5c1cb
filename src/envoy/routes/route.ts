import type { Policy } from "../../model/index.ts";
import {
  type Backend,
  backendsOf,
  type PathMatch,
  type Redirect,
  type Route,
  type SingleAction,
  totalWeight,
} from "../../model/index.ts";
import { type Message, wrap } from "../../proto/index.ts";
import { clusterName } from "../clusters/cluster.ts";
import { weightScale } from "../clusters/load-balancing.ts";
import { tooLongMatch } from "../filters/body-limit.ts";
import { byClientCertificate } from "../filters/client-certificate.ts";
import { cookieFields } from "../filters/cookie-rewrites.ts";
import type { EnvoyRoute, RouteContext } from "../filters/filter.ts";
import { grpcWebFieldsIn } from "../filters/grpc.ts";
import { spellingFields } from "../filters/header-spellings.ts";
import { headerFields } from "../filters/headers.ts";
import { policyFields } from "../filters/index.ts";
import { mergeMetadata } from "../filters/merge-fields.ts";
import { prefixRewrite, regexRewrite } from "../filters/rewrite.ts";
import { withSessionRoutes } from "../filters/session-persistence.ts";
import { strippingFinalSlash } from "./final-slash.ts";
import { routeMatch } from "./match.ts";
import { routeIdentity } from "./metadata.ts";
import { withPinnedRoutes } from "./pins.ts";
import { withoutRequestsPort } from "./redirect-port.ts";

type RouteAction = Message<"envoy.config.route.v3.RouteAction">;
type RedirectAction = Message<"envoy.config.route.v3.RedirectAction">;

export function envoyRoutes(route: Route, name: string | undefined, context: RouteContext): EnvoyRoute[] {
  const routes = withSessionRoutes(route)
    .flatMap(withPinnedRoutes)
    .flatMap((one) => routesOfAction(one, name, context));
  const { clientCertificate } = route.policy;
  return clientCertificate ? routes.flatMap((one) => byClientCertificate(one, clientCertificate)) : routes;
}

/** One Envoy route, or one for each part of a weighted action. */
function routesOfAction(route: Route, name: string | undefined, context: RouteContext): EnvoyRoute[] {
  const { action, match } = route;
  const common = commonFields(route, name, context);
  const translate = (chosen: SingleAction, policy: Policy, fields: EnvoyRoute): EnvoyRoute[] => {
    const target = { path: match.path, backends: backendsOf(chosen), member: route.member };
    const { route: forwarding, ...ofPolicy } = policyFields(policy, { route: target, ...context });
    const fails = chosen.kind === "respond" && chosen.status >= 500;
    const named = fails
      ? { ...fields, ...routeIdentity(route, { targetName: name, fails }, context.settings) }
      : fields;
    const translated = { ...named, ...ofPolicy, ...actionFields(chosen, match.path, forwarding) };
    if (ofPolicy.metadata) translated.metadata = mergeMetadata(named, ofPolicy);
    if (chosen.kind !== "redirect") return [translated];
    const { stripsSlash, defaultPort } = chosen;
    return (stripsSlash ? strippingFinalSlash(translated) : [translated]).flatMap((one) =>
      defaultPort ? withoutRequestsPort(one, defaultPort, context.host.name) : one,
    );
  };
  const tooLong = backendsOf(action).length > 0 ? tooLongMatch(route.policy, common.match) : undefined;
  const { errorPages, headers } = route.policy;
  const refusing = tooLong
    ? translate({ kind: "respond", status: 413 }, { errorPages, headers }, { ...common, match: tooLong })
    : [];
  if (action.kind !== "weighted") return [...refusing, ...translate(action, route.policy, common)];

  // Envoy picks one random number for a request, and tests it against each route's fraction in turn.
  const total = totalWeight(action.actions);
  let soFar = 0;
  const parts = action.actions.flatMap((part) => {
    soFar += part.weight;
    const default_value = { numerator: Math.round((soFar / total) * 1e6), denominator: "MILLION" as const };
    return translate(part.action, withOverrides(route.policy, part.policy), {
      ...common,
      match: { ...common.match, runtime_fraction: { default_value } },
    });
  });
  return [...refusing, ...parts];
}

/** A key that is undefined in `overrides` keeps the route's value. */
function withOverrides(policy: Policy, overrides: Policy): Policy {
  return { ...policy, ...Object.fromEntries(Object.entries(overrides).filter(([, value]) => value)) };
}

export function commonFields(
  route: Route,
  targetName: string | undefined,
  { host, settings }: RouteContext,
): EnvoyRoute {
  return { match: routeMatch(route.match, host), ...routeIdentity(route, { targetName }, settings) };
}

function actionFields(action: SingleAction, path: PathMatch, forwarding: EnvoyRoute["route"]): EnvoyRoute {
  if (action.kind === "forward") return { route: { ...clusterChoice(action.backends), ...forwarding } };
  if (action.kind === "redirect") return { redirect: redirect(action, path) };
  return {
    direct_response: {
      status: action.status,
      body: action.body ? { inline_string: action.body } : undefined,
    },
  };
}

function clusterChoice(backends: readonly Backend[]): RouteAction {
  const [only, ...others] = backends;
  if (only && others.length === 0 && !only.cookieRewrites && !only.headers)
    return { cluster: clusterName(only.upstream) };
  const scale = weightScale(backends);
  const grpcWebFields = grpcWebFieldsIn(backends);
  const clusters = backends.map(({ upstream, weight, headers = {}, cookieRewrites }) => ({
    typed_per_filter_config: {
      ...grpcWebFields(upstream)?.typed_per_filter_config,
      ...cookieFields(cookieRewrites)?.typed_per_filter_config,
      ...spellingFields(headers.request)?.typed_per_filter_config,
    },
    name: clusterName(upstream),
    weight: wrap(Math.ceil(weight * scale)),
    host_rewrite_literal: headers.host,
    ...headerFields(headers),
  }));
  return { weighted_clusters: { clusters } };
}

export const redirectCodes = new Map<number, RedirectAction["response_code"]>([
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
    ...(action.regex ? regexRewrite(action.regex) : prefixRewrite(path, action.newPrefix)),
  };
}
