import { type ErrorPage, upstreamsOfPages } from "./error-pages.ts";
import { describeMatch, type Match } from "./match.ts";
import { formatPath } from "./object.ts";
import type { PolicyKey } from "./policy.ts";
import { type Code, error, warning } from "./problem.ts";
import { rankRoutes } from "./rank.ts";
import type { Host, Https, L4Proxy, Route, TreeNode } from "./tree.ts";
import { asHeld } from "./tree.ts";

/** Holds a node because of a fault that was found after the tree was built, such as a NACK. */
export interface Hold {
  /** `routeId(route)`, `HTTP_NODE`, `HTTPS_NODE` or `L4_NODE`. */
  readonly node: string;
  /** An index into the route's `widenedMatches`. Past the last one the route is dropped, and so is any other node past 0. */
  readonly widening: number;
  readonly code: Code;
  readonly message: string;
  /** The policy that some Envoy cannot enforce as it is written. */
  readonly policyKey?: PolicyKey;
  /** For a route: it only gets a warning. */
  readonly keepsServing?: true;
}

export const HTTP_NODE = "http";
export const HTTPS_NODE = "https";
export const L4_NODE = "stream";

/** Names a route within its host, the same way on every replica. */
export function routeId(route: Route): string {
  return `${route.member.object} ${formatPath(route.at)} ${describeMatch(route.match)}`;
}

/**
 * The matches on which a route can be held, narrowest first. Envoy may have rejected the match itself, and a regex
 * is the only part of a match that we cannot fully check.
 */
export function widenedMatches(route: Route): Match[] {
  const { match } = route;
  const tests = {
    headers: match.headers.filter((test) => test.kind !== "regex"),
    query: match.query.filter((test) => test.kind !== "regex"),
  };
  const path = match.path.kind === "regex" ? route.member.inherited.path : match.path;
  const candidates = [match, { ...match, ...tests }, { ...match, path }, { ...match, ...tests, path }];
  return [...new Map(candidates.map((candidate) => [describeMatch(candidate), candidate])).values()];
}

export function applyHolds(host: Host, holds: readonly Hold[] | undefined): Host {
  if (!holds?.length) return host;
  const faults = holds.filter(({ keepsServing }) => !keepsServing);
  const byNode = new Map(faults.toSorted((a, b) => a.widening - b.widening).map((hold) => [hold.node, hold]));
  const warnings = new Map<string, Hold[]>();
  for (const hold of holds)
    if (hold.keepsServing) warnings.set(hold.node, [...(warnings.get(hold.node) ?? []), hold]);
  // An id begins with its object's, which is much quicker to test.
  const objects = new Set(holds.map(({ node }) => node.split(" ", 1)[0]));
  const held = (route: Route): Route => {
    if (!objects.has(route.member.object)) return route;
    const id = routeId(route);
    return holdRoute(withWarnings(route, warnings.get(id)), byNode.get(id));
  };
  return {
    ...host,
    ...withoutHttp(host, byNode.get(HTTP_NODE)),
    https: host.https && holdHttps(host.https, byNode.get(HTTPS_NODE)),
    l4: host.l4 && holdStream(host.l4, byNode.get(L4_NODE)),
    routes: rankRoutes(host.routes.map(held)),
  };
}

export function holdRoute(route: Route, hold: Hold | undefined): Route {
  if (!hold || route.verdict === "dropped") return route;
  const match = widenedMatches(route)[hold.widening];
  return {
    ...asHeld(withFault(route, hold)),
    verdict: match ? "held" : "dropped",
    match: match ?? route.match,

    isWidened: route.isWidened || hold.widening > 0,
  };
}

function withWarnings(route: Route, holds: readonly Hold[] | undefined): Route {
  const added = holds?.map(({ code, message }) => warning(code, route.at, message));
  return added ? { ...route, problems: [...route.problems, ...added] } : route;
}

function holdHttps(https: Https, hold: Hold | undefined): Https {
  if (!hold) return https;
  return {
    ...withFault(https, hold),
    verdict: hold.widening > 0 ? "dropped" : "held",
    termination: undefined,
  };
}

function holdStream(l4: L4Proxy, hold: Hold | undefined): L4Proxy {
  if (!hold) return l4;
  return { ...withFault(l4, hold), verdict: hold.widening > 0 ? "dropped" : "held", backends: [] };
}

/** For a host whose name Envoy rejects, so that it cannot even answer 5xx. */
function withoutHttp({ members: [member], otherNodes }: Host, hold: Hold | undefined): Partial<Host> {
  if (!hold || !member) return {};
  const node: TreeNode = { member, at: ["spec"], verdict: "dropped", problems: [] };
  return { http: undefined, otherNodes: [...otherNodes, withFault(node, hold)] };
}

function withFault<N extends TreeNode>(node: N, hold: Hold): N {
  return { ...node, problems: [...node.problems, error(hold.code, node.at, hold.message)] };
}

/** A route that is held, with the error pages for what it answers. It keeps no other policy. */
export function withErrorPages(held: Route, errorPages: readonly ErrorPage[] | undefined): Route {
  if (!errorPages || held.verdict !== "held") return held;
  return { ...held, policy: { errorPages }, policyUpstreams: upstreamsOfPages(errorPages) };
}
