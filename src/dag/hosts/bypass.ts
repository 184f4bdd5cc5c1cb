/* A younger route cannot add `/admin/x` under an `/admin` that another namespace protects more strictly. */

import { dequal } from "dequal";
import { Memo } from "../../incremental/index.ts";
import {
  compareText,
  describeNode,
  describeTest,
  error,
  everyRequest,
  isIngress,
  isWorking,
  lineage,
  type Match,
  type Requirement,
  type Route,
  sortTests,
  type ValueMatch,
} from "../../model/index.ts";
import { compareAge } from "./age.ts";
import { areDisjoint, MatchIndex } from "./match-index.ts";
import { namespaceOf, tenantOf } from "./members.ts";
import { literalPrefix, takesWholeSegments } from "./paths.ts";

/** Which routes of a host must give way to which. */
interface Order {
  mayGiveWay(route: Route): boolean;
  /** `other` is older than `route`, and another tenant's. */
  precedes(other: Route, route: Route): boolean;
}

const UNDER_ROOT: Order = {
  mayGiveWay: ({ member }) => Boolean(member.attachment),
  precedes: (other, route) =>
    compareAge(other.member, route.member) < 0 && tenantOf(other) !== tenantOf(route),
};

const AMONG_PEERS: Order = {
  mayGiveWay: () => true,
  precedes(other, route) {
    // With no root to delegate, a route for every path is what the others are expected to take requests from.
    if (namespaceOf(other.member) === namespaceOf(route.member) || isForEveryPath(other.match)) return false;
    const [a, b] = [other.precedence, route.precedence];
    return a && b
      ? a.host === b.host && compareText(a.age, b.age) < 0
      : compareAge(other.member, route.member) < 0;
  },
};

/** ingress-nginx's rewrites write that as `/(.*)`, `/?(.*)`, `/()(.*)` or `/*`. */
function isForEveryPath(match: Match): boolean {
  const ungrouped = match.path.written?.replace(/[()]/g, "") ?? "";
  return covers(match, everyRequest) || /^\/[?*]?(\.\*\??)*$/.test(ungrouped);
}

/** For a host of Ingresses alone, or of a Gateway's routes. */
export function preventBypassesAmongPeers(ranked: readonly Route[]): readonly Route[] {
  const isProtected = ranked.some(({ requirements }) => requirements.length > 0);
  return isProtected ? preventBypasses(ranked, false, AMONG_PEERS) : ranked;
}

const restricted = new Memo<Route, Route>();

export function preventBypasses(ranked: readonly Route[], hasHttps: boolean, order = UNDER_ROOT): Route[] {
  const requirementKeys = bindingKeysOf(ranked);
  const recall = restricted.over(ranked.length, hasHttps);
  let index: MatchIndex | undefined;
  return ranked.map((route, position) => {
    if (!order.mayGiveWay(route) || route.verdict === "dropped") return route;
    const opensHttp = hasHttps && route.permitInsecure;
    if (!opensHttp && requirementKeys.every((key) => has(route, key))) return route;
    index ??= new MatchIndex(ranked);
    const bypassed = bypassedBy(route, index.after(position), order).filter(
      (older) => opensHttp || older.requirements.some(({ key }) => !has(route, key)),
    );
    if (bypassed.length === 0) return route;
    return recall(route, bypassed, () =>
      bypassed.reduce((kept, older) => restrict(kept, older, hasHttps), route),
    );
  });
}

function bindingKeysOf(routes: readonly Route[]): string[] {
  const keys = new Set<string>();
  for (const { requirements } of routes)
    for (const requirement of requirements) if (mayBeBinding(requirement)) keys.add(requirement.key);
  return [...keys];
}

function mayBeBinding({ isWaived }: Requirement): boolean {
  return isWaived !== "always";
}

/** The older routes of other tenants that this route would take requests from. */
function bypassedBy(route: Route, later: readonly Route[], order: Order): Route[] {
  const bypassed: Route[] = [];
  for (const other of later) {
    if (other.verdict === "dropped" || !overlap(route.match, other.match)) continue;
    if (order.precedes(other, route)) bypassed.push(other);
    // Only a route that gives way to none ends the search. Otherwise a child could hide a bypass behind its own broader route.
    if (!order.mayGiveWay(other) && covers(other.match, route.match)) break;
  }
  return bypassed;
}

function restrict(route: Route, older: Route, hasHttps: boolean): Route {
  if (route.verdict === "dropped") return route;
  // An Ingress cannot ask for upstream validation, and is never served on plain HTTP if the host has TLS.
  const isDelegated = isIngress(route.member) || wasDelegatedBy(older, route);
  const isBinding = ({ limitsClients, isWaived }: Requirement): boolean =>
    isWaived ? isWaived === "ifDelegated" && !wasDelegatedBy(older, route) : limitsClients || !isDelegated;
  const lacking = older.requirements.find((one) => !has(route, one.key) && isBinding(one));
  if (lacking) return withoutRequestsOf(older, route, lacking);

  const opensHttp =
    hasHttps && isWorking(route) && route.permitInsecure && !older.permitInsecure && !isDelegated;
  // Routes are HTTPS-only by default, so another child's route overrides permitInsecure only if it covers this whole route.
  if (!opensHttp || (older.member.attachment && !covers(older.match, route.match))) return route;
  const message = `permitInsecure would open requests that ${describeNode(older)} keeps on HTTPS, so they are redirected`;
  return { ...withError(route, message), verdict: "degraded", permitInsecure: false };
}

/** A parent that grants a prefix narrower than its own route has delegated those paths on purpose. */
function wasDelegatedBy(older: Route, { member }: Route): boolean {
  const isNarrower = (member.attachment?.prefix.length ?? 0) > literalPrefix(older.match).length;
  return isNarrower && [...lineage(member)].includes(older.member);
}

function withoutRequestsOf(older: Route, route: Route, requirement: Requirement): Route {
  const { match } = route;
  const prefix = literalPrefix(older.match);
  const reason = `${describeNode(older)} protects ${prefix} with ${requirement.name}, and this route does not`;
  const narrowed = (where: string, exclusion: Partial<Match>): Route => ({
    ...withError(route, `gets no requests ${where}: ${reason}`),
    verdict: route.verdict === "serving" ? "degraded" : route.verdict,
    match: { ...match, ...exclusion },
  });
  if (!literalPrefix(match).startsWith(prefix))
    return narrowed("there", { excludedPrefixes: [...new Set([...(match.excludedPrefixes ?? []), prefix])] });
  const header = older.match.headers.find(
    (test) => isExcludable(test) && !match.headers.some((own) => dequal(own, test)),
  );
  if (!header) return { ...withError(route, `gets no requests: ${reason}`), verdict: "dropped" };
  const excludedHeaders = sortTests([...(match.excludedHeaders ?? []), header]);
  return narrowed(`with ${describeTest("header", header)}`, { excludedHeaders });
}

/** Envoy can invert a test exactly only if a missing header and an empty one fail it alike. */
function isExcludable({ kind, value, invert }: ValueMatch): boolean {
  return !invert && (kind === "present" || (kind !== "regex" && value !== ""));
}

function withError(route: Route, message: string): Route {
  return {
    ...route,
    problems: [...route.problems, error("RouteError/UnderStricterGuard", route.at, message)],
  };
}

function has({ requirements }: Route, key: string): boolean {
  return requirements.some((requirement) => requirement.key === key);
}

/** Returns true when in doubt. */
export function overlap(earlier: Match, later: Match): boolean {
  return (
    sharePaths(earlier, later) &&
    !areDisjoint(earlier.headers, later.headers) &&
    !areDisjoint(earlier.query, later.query)
  );
}

function sharePaths(earlier: Match, later: Match): boolean {
  const { kind, written } = earlier.path;
  const [a, b] = [
    literalPrefix(earlier),
    written ? literalPrefix(later).toLowerCase() : literalPrefix(later),
  ];
  const end = written && takesWholeSegments(earlier.path) ? "/" : "";
  if (kind !== "exact" && (b + end).startsWith(a + end)) return true;
  if (later.path.kind === "exact") return a === b;
  return takesWholeSegments(later.path) ? `${a}/`.startsWith(`${b}/`) : a.startsWith(b);
}

/** Returns false when in doubt. */
export function covers(outer: Match, inner: Match): boolean {
  const within = (tests: readonly ValueMatch[], more: readonly ValueMatch[]): boolean =>
    tests.every((test) => more.some((other) => dequal(test, other)));
  const coversPath = outer.path.kind === "prefix" && literalPrefix(inner).startsWith(outer.path.value);
  return coversPath && within(outer.headers, inner.headers) && within(outer.query, inner.query);
}
