/* An attached child never takes requests from under a senior route that another namespace guards more strictly. */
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
  const guardKeys = [...new Set(ranked.flatMap(({ requirements: guards }) => guards.map(({ key }) => key)))];
  const rivalsOf = indexByHead(ranked);
  return ranked.map((route, index) => {
    const mayBeLaxer = (hasHttps && route.permitInsecure) || guardKeys.some((key) => !has(route, key));
    if (!route.member.attachment || route.verdict === "dropped" || !mayBeLaxer) return route;
    return victimsOf(route, rivalsOf(route, index)).reduce(
      (kept, victim) => giveWay(kept, victim, hasHttps),
      route,
    );
  });
}

/** Gives a function that finds the later routes which may overlap one, without looking at each. */
function indexByHead(ranked: readonly Route[]): (route: Route, index: number) => Route[] {
  const places = new Map<string, number[]>();
  for (const [index, { match }] of ranked.entries()) {
    const same = places.get(headOf(match)) ?? [];
    same.push(index);
    places.set(headOf(match), same);
  }
  const lengths = [...new Set([...places.keys()].map((head) => head.length))];
  return ({ match }, index) => {
    if (match.path.kind === "regex") return ranked.slice(index + 1);
    const head = headOf(match);
    const found = lengths.flatMap(
      (length) => (length <= head.length && places.get(head.slice(0, length))) || [],
    );
    return found
      .filter((place) => place > index)
      .sort((a, b) => a - b)
      .flatMap((place) => ranked[place] ?? []);
  };
}

/** The other parties' senior routes that would get some of this one's requests without it. */
function victimsOf(route: Route, later: readonly Route[]): Route[] {
  const victims: Route[] = [];
  for (const other of later) {
    if (other.verdict === "dropped" || !overlap(route.match, other.match)) continue;
    if (compareAge(other.member, route.member) < 0 && tenantOf(other) !== tenantOf(route))
      victims.push(other);
    // An attached route shields nothing, or a child could put up its own shield.
    if (!other.member.attachment && covers(other.match, route.match)) break;
  }
  return victims;
}

function giveWay(route: Route, victim: Route, hasHttps: boolean): Route {
  if (route.verdict === "dropped") return route;
  // An Ingress cannot ask for upstream validation, and is never on plain HTTP beside a host's TLS.
  const isCeded = isIngress(route.member) || wasCededBy(victim, route);
  const lacking = victim.requirements.find(
    (guard) => !has(route, guard.key) && (guard.limitsClients || !isCeded),
  );
  if (lacking) return withoutGround(route, victim, lacking);

  const opensPlain =
    hasHttps && isWorking(route) && route.permitInsecure && !victim.permitInsecure && !isCeded;
  // Every ordinary route is HTTPS only, so a fellow child's must not cost this one anything outside its own match.
  if (!opensPlain || (victim.member.attachment && !covers(victim.match, route.match))) return route;
  const message = `permitInsecure would open requests that ${describeNode(victim)} keeps on HTTPS, so they are redirected`;
  return { ...withFault(route, message), verdict: "degraded", permitInsecure: false };
}

/** A parent that grants a narrower prefix than its own route has given that ground away knowingly. */
function wasCededBy(victim: Route, { member }: Route): boolean {
  const isNarrower = (member.attachment?.prefix.length ?? 0) > headOf(victim.match).length;
  return isNarrower && [...lineage(member)].includes(victim.member);
}

function withoutGround(route: Route, victim: Route, guard: Requirement): Route {
  const ground = headOf(victim.match);
  const reason = `${describeNode(victim)} guards ${ground} with ${guard.name}, and this route does not`;
  if (headOf(route.match).startsWith(ground))
    return { ...withFault(route, `gets no requests: ${reason}`), verdict: "dropped" };
  return {
    ...withFault(route, `gets no requests there: ${reason}`),
    verdict: route.verdict === "serving" ? "degraded" : route.verdict,
    match: {
      ...route.match,
      excludedPrefixes: [...new Set([...(route.match.excludedPrefixes ?? []), ground])],
    },
  };
}

function withFault(route: Route, message: string): Route {
  return {
    ...route,
    problems: [...route.problems, error("RouteError/UnderStricterGuard", route.at, message)],
  };
}

function has({ requirements: guards }: Route, key: string): boolean {
  return guards.some((guard) => guard.key === key);
}

/** Errs towards yes. */
function overlap(earlier: Match, later: Match): boolean {
  const [a, b] = [headOf(earlier), headOf(later)];
  const sharePaths = a.startsWith(b) || (earlier.path.kind === "regex" && b.startsWith(a));
  return sharePaths && !exclude(earlier.headers, later.headers) && !exclude(earlier.query, later.query);
}

/** A header can be sent twice, but Envoy then tests the joined value, so two exact tests never both hold. */
function exclude(some: readonly ValueMatch[], others: readonly ValueMatch[]): boolean {
  const isExact = (test: ValueMatch): boolean => test.kind === "exact" && !test.invert && !test.ignoreCase;
  return some
    .filter(isExact)
    .some((a) => others.filter(isExact).some((b) => a.name === b.name && a.value !== b.value));
}

/** Errs towards no. */
function covers(outer: Match, inner: Match): boolean {
  const within = (tests: readonly ValueMatch[], more: readonly ValueMatch[]): boolean =>
    tests.every((test) => more.some((other) => dequal(test, other)));
  const coversPath = outer.path.kind === "prefix" && headOf(inner).startsWith(outer.path.value);
  return coversPath && within(outer.headers, inner.headers) && within(outer.query, inner.query);
}

/** The text that every path in the match starts with. */
function headOf({ path, requiredPrefix: fence = "/" }: Match): string {
  if (path.kind !== "regex") return path.value;
  // The character before a quantifier may be absent, and an alternative may start anywhere.
  const literal = path.value.includes("|") ? "" : (/^(?:[\w/-](?![*?{]))*/.exec(path.value)?.[0] ?? "");
  return literal.length > fence.length ? literal : fence;
}
