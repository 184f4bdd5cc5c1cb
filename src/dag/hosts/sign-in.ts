/* Gives the routes that need sign-in their session, and adds the routes of its callback and sign-out paths. */
import { dequal } from "dequal";
import { Memo } from "../../incremental/index.ts";
import type { Host, Oidc, OidcSession, Route } from "../../model/index.ts";
import { asHeld, describeNode, error, isWorking, redirectsToHttps, splitsAmong } from "../../model/index.ts";
import { digest } from "../../proto/resource.ts";
import { oidc } from "../policy/oidc.ts";
import { namespaceOf } from "./members.ts";
import { compareRouteAge, PathOwners, sessionPaths } from "./sign-in-paths.ts";

/** The routes for which one sign-in holds. */
interface Group {
  readonly id: string;
  readonly settings: Oidc;
  readonly routes: [Route, ...Route[]];
}

/** A group's session and the routes of its two paths, or why its routes answer 5xx. */
type Outcome = { readonly session: OidcSession; readonly added: readonly Route[] } | string;

const withSession = new Memo<Route, Route>();
const addedFor = new Memo<Route, readonly Route[]>();

/** Returns the host itself if none of its routes asks for sign-in. */
export function withSignIn(host: Host): Host {
  // A broken sign-in counts too, because browsers still have its cookies.
  if (!host.routes.some(({ requirements }) => requirements.some(({ name }) => name === oidc.name)))
    return host;
  const outcomes = settle(host);
  const recall = withSession.over(host.routes.length);
  const routes = host.routes.map((route) => {
    const outcome = outcomes.get(route);
    if (!outcome) return route;
    const key = typeof outcome === "string" ? outcome : JSON.stringify(outcome.session);
    return recall(route, [key], () => applied(route, outcome));
  });
  const added = [...new Set(outcomes.values())].flatMap((one) => (typeof one === "string" ? [] : one.added));
  const isShared = new Set(routes.map(({ member }) => namespaceOf(member))).size > 1;
  const policy = isShared ? { ...host.policy, hidesSessionCookies: true as const } : host.policy;
  return { ...host, policy, routes: [...added, ...routes] };
}

function applied(route: Route, outcome: Outcome): Route {
  if (typeof outcome !== "string")
    return { ...route, policy: { ...route.policy, oidcSession: outcome.session } };
  return asHeld({
    ...route,
    problems: [...route.problems, error("OIDCError/SignInConflict", route.at, outcome)],
  });
}

/** The older session has a path that two ask for. */
function settle(host: Host): Map<Route, Outcome> {
  const outcomes = new Map<Route, Outcome>();
  const groups = new Map<string, Group>();
  const splits = splitsAmong(host.routes);
  for (const route of host.routes) {
    // A canary has the policy of the route that it joins.
    if (route.split && splits.get(route.split.id)?.[0] !== route) continue;
    const [settings, second] = route.policy.oidc ?? [];
    if (!settings || !isWorking(route) || !isReachable(route, host)) continue;
    const id = sessionId(route, settings);
    if (second)
      outcomes.set(route, "has the oidc of two RoutePolicies, and Envoy can run only one; remove one");
    else if (groups.has(id)) groups.get(id)?.routes.push(route);
    else groups.set(id, { id, settings, routes: [route] });
  }
  const owners = new PathOwners(host.routes);
  for (const group of [...groups.values()].sort((a, b) => compareRouteAge(a.routes[0], b.routes[0]))) {
    const outcome = outcomeOf(group, owners, host);
    for (const route of group.routes) outcomes.set(route, outcome);
  }
  return outcomes;
}

/** Envoy never asks for the secrets of a route that only redirects, so Ready must not wait for them. */
function isReachable(route: Route, host: Host): boolean {
  const hasTermination = [host.https, host.http, host.fallback].some((node) => node?.termination);
  return hasTermination || !redirectsToHttps(route, host);
}

/** Another provider or client ends the sessions too. */
function sessionId({ member, policySources = [] }: Route, settings: Oidc): string {
  const { sharesSession, clientId, tokenEndpoint } = settings;
  const policy = policySources.find(({ keys }) => keys.includes("oidc"))?.policy;
  const holder = sharesSession ? namespaceOf(member) : member.object;
  return digest(JSON.stringify([policy, holder, clientId, tokenEndpoint.uri]));
}

function outcomeOf({ id, settings, routes }: Group, owners: PathOwners, host: Host): Outcome {
  const { base, ...paths } = sessionPaths(routes, settings);
  const session = { id, secret: settings.secret, ...paths };
  const added = addedFor.over(host.routes.length)(base, [JSON.stringify(session), ...routes], () =>
    [paths.callbackPath, paths.signOutPath].map((path) => routeAt(path, base, routes, session)),
  );
  for (const [index, route] of added.entries()) {
    const obstacle = owners.obstacleTo(route);
    if (!obstacle) continue;
    // These are copies of a wildcard's routes, which still work on its other names.
    if (routes.every(({ isAlias }) => isAlias)) return { session, added: [] };
    const why = typeof obstacle === "string" ? obstacle : `belongs to ${describeNode(obstacle)}`;
    const field = index === 0 ? "callbackPath" : "signOutPath";
    return `sign-in needs the path ${route.match.path.value}, which ${why}; set oidc.${field} to a path below this route`;
  }
  owners.take(added);
  return { session, added };
}

/** The oauth2 filter answers every request for it, so no claim is ever read. */
function routeAt(value: string, base: Route, routes: readonly Route[], session: OidcSession): Route {
  const { member, at, requirements, policy, policyUpstreams, policySources, precedence } = base;
  const ofAll = <Value>(get: (route: Route) => Value): Value | undefined =>
    routes.every((route) => dequal(get(route), get(base))) ? get(base) : undefined;
  return {
    member,
    at,
    verdict: "serving",
    problems: [],
    match: { ...member.inherited, path: { kind: "exact", value }, query: [] },
    action: { kind: "respond", status: 404 },
    requirements,
    policy: {
      oidc: policy.oidc?.map((one) => ({ ...one, idToken: undefined })),
      oidcSession: session,
      ipFilter: ofAll((route) => route.policy.ipFilter),
    },
    policyUpstreams,
    policySources,
    scheme: ofAll(({ scheme }) => scheme),
    forceSslRedirect: ofAll(({ forceSslRedirect }) => forceSslRedirect),
    permitInsecure: routes.some(({ permitInsecure }) => permitInsecure),
    isWidened: false,
    isAlias: true,
    precedence,
  };
}
