/* An attached child cannot add `/admin/x` under an older `/admin` that another namespace protects more strictly. */
import { dequal } from "dequal";
import {
  describeNode,
  error,
  isIngress,
  isWorking,
  lineage,
  type Match,
  type Requirement,
  type Route,
  type ValueMatch,
} from "../../model/index.ts";
import { compareAge } from "./age.ts";
import { tenantOf } from "./members.ts";

export function preventBypasses(ranked: readonly Route[], hasHttps: boolean): Route[] {
  const requirementKeys = [
    ...new Set(ranked.flatMap(({ requirements }) => requirements.map(({ key }) => key))),
  ];
  const mayOverlap = indexByPrefix(ranked);
  return ranked.map((route, index) => {
    const mayBypass = (hasHttps && route.permitInsecure) || requirementKeys.some((key) => !has(route, key));
    if (!route.member.attachment || route.verdict === "dropped" || !mayBypass) return route;
    return bypassedBy(route, mayOverlap(route, index)).reduce(
      (kept, older) => restrict(kept, older, hasHttps),
      route,
    );
  });
}

/** Returns a function that finds the later routes that may overlap a route, without scanning them all. */
function indexByPrefix(ranked: readonly Route[]): (route: Route, index: number) => Route[] {
  const positions = new Map<string, number[]>();
  for (const [index, { match }] of ranked.entries()) {
    const same = positions.get(literalPrefix(match)) ?? [];
    same.push(index);
    positions.set(literalPrefix(match), same);
  }
  const lengths = [...new Set([...positions.keys()].map((prefix) => prefix.length))];
  return ({ match }, index) => {
    if (match.path.kind === "regex") return ranked.slice(index + 1);
    const prefix = literalPrefix(match);
    const found = lengths.flatMap(
      (length) => (length <= prefix.length && positions.get(prefix.slice(0, length))) || [],
    );
    return found
      .filter((position) => position > index)
      .sort((a, b) => a - b)
      .flatMap((position) => ranked[position] ?? []);
  };
}

/** The older routes of other tenants that this route would take requests from. */
function bypassedBy(route: Route, later: readonly Route[]): Route[] {
  const bypassed: Route[] = [];
  for (const other of later) {
    if (other.verdict === "dropped" || !overlap(route.match, other.match)) continue;
    if (compareAge(other.member, route.member) < 0 && tenantOf(other) !== tenantOf(route))
      bypassed.push(other);
    // Only a route that is not attached ends the search. Otherwise a child could hide a bypass behind its own broader route.
    if (!other.member.attachment && covers(other.match, route.match)) break;
  }
  return bypassed;
}

function restrict(route: Route, older: Route, hasHttps: boolean): Route {
  if (route.verdict === "dropped") return route;
  // An Ingress cannot ask for upstream validation, and is never served on plain HTTP if the host has TLS.
  const isDelegated = isIngress(route.member) || wasDelegatedBy(older, route);
  const lacking = older.requirements.find(
    (requirement) => !has(route, requirement.key) && (requirement.limitsClients || !isDelegated),
  );
  if (lacking) return withoutPrefix(route, older, lacking);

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

function withoutPrefix(route: Route, older: Route, requirement: Requirement): Route {
  const prefix = literalPrefix(older.match);
  const reason = `${describeNode(older)} protects ${prefix} with ${requirement.name}, and this route does not`;
  if (literalPrefix(route.match).startsWith(prefix))
    return { ...withError(route, `gets no requests: ${reason}`), verdict: "dropped" };
  return {
    ...withError(route, `gets no requests there: ${reason}`),
    verdict: route.verdict === "serving" ? "degraded" : route.verdict,
    match: {
      ...route.match,
      excludedPrefixes: [...new Set([...(route.match.excludedPrefixes ?? []), prefix])],
    },
  };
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
  const [a, b] = [literalPrefix(earlier), literalPrefix(later)];
  const sharePaths = a.startsWith(b) || (earlier.path.kind === "regex" && b.startsWith(a));
  return (
    sharePaths && !areDisjoint(earlier.headers, later.headers) && !areDisjoint(earlier.query, later.query)
  );
}

/** Two different exact values never both match: if a header is sent twice, Envoy matches the joined value. */
function areDisjoint(some: readonly ValueMatch[], others: readonly ValueMatch[]): boolean {
  const isExact = (test: ValueMatch): boolean => test.kind === "exact" && !test.invert && !test.ignoreCase;
  return some
    .filter(isExact)
    .some((a) => others.filter(isExact).some((b) => a.name === b.name && a.value !== b.value));
}

/** Returns false when in doubt. */
export function covers(outer: Match, inner: Match): boolean {
  const within = (tests: readonly ValueMatch[], more: readonly ValueMatch[]): boolean =>
    tests.every((test) => more.some((other) => dequal(test, other)));
  const coversPath = outer.path.kind === "prefix" && literalPrefix(inner).startsWith(outer.path.value);
  return coversPath && within(outer.headers, inner.headers) && within(outer.query, inner.query);
}

/** The text that every path in the match starts with. */
function literalPrefix({ path, requiredPrefix = "/" }: Match): string {
  if (path.kind !== "regex") return path.value;
  // The character before a quantifier may be absent, and an alternative may start anywhere.
  const literal = path.value.includes("|") ? "" : (/^(?:[\w/-](?![*?{]))*/.exec(path.value)?.[0] ?? "");
  return literal.length > requiredPrefix.length ? literal : requiredPrefix;
}
