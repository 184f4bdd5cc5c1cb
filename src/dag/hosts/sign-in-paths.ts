/* Where a session's callback, sign-out and cookies go, and whether those paths are free on the host. */
import { RE2JS } from "re2js";
import { memoize } from "../../incremental/index.ts";
import type { Match, Oidc, OidcSession, Route } from "../../model/index.ts";
import { compareText, isDelegatedTo } from "../../model/index.ts";
import { PLAIN_PATH } from "../policy/oidc.ts";
import { compareAge } from "./age.ts";
import { areDisjoint } from "./match-index.ts";
import { namespaceOf } from "./members.ts";
import { literalPrefix, stemOf } from "./paths.ts";

type Paths = Pick<OidcSession, "callbackPath" | "signOutPath" | "cookiePath">;

/** By default the paths are below `base`, the route with the shortest prefix. */
export function sessionPaths(routes: readonly [Route, ...Route[]], settings: Oidc): Paths & { base: Route } {
  const base = routes.reduce((best, route) => (compareAsBase(route.match, best.match) < 0 ? route : best));
  const stem = base.match.path.kind === "regex" ? directoryOf(base.match) : stemOf(base.match.path.value);
  const { callbackPath = `${stem}/oauth2/callback`, signOutPath = `${stem}/oauth2/sign_out` } = settings;
  const cookiePath = [...routes.map(({ match }) => directoryOf(match)), signOutPath].reduce(
    commonSegments,
    callbackPath,
  );
  return { base, callbackPath, signOutPath, cookiePath: cookiePath || "/" };
}

function compareAsBase(a: Match, b: Match): number {
  const rankOf = ({ path }: Match): number => ["segments", "prefix", "regex", "exact"].indexOf(path.kind);
  const [first, second] = [literalPrefix(a), literalPrefix(b)];
  return (
    Math.max(rankOf(a), 1) - Math.max(rankOf(b), 1) ||
    first.length - second.length ||
    compareText(first, second)
  );
}

/** The whole segments that all paths of a match start with. A browser sends no cookie of `/app` to `/apple`. */
function directoryOf(match: Match): string {
  const prefix = literalPrefix(match);
  const endsAtSegment = match.path.kind === "segments" || match.path.kind === "exact";
  return stemOf(endsAtSegment ? prefix : prefix.slice(0, prefix.lastIndexOf("/") + 1));
}

function commonSegments(a: string, b: string): string {
  const [these, those] = [a.split("/"), b.split("/")];
  const end = these.findIndex((segment, index) => segment !== those[index]);
  return end < 0 ? a : these.slice(0, end).join("/");
}

/** Negative if `a` is older. Zero for a root and what it includes. */
export function compareRouteAge(a: Route, b: Route): number {
  if (!a.precedence || !b.precedence) return compareAge(a.member, b.member);
  return b.precedence.host - a.precedence.host || compareText(a.precedence.age, b.precedence.age);
}

/** Who has the exact paths that sign-in asks for. */
export class PathOwners {
  private readonly taken = new Map<string, Route[]>();
  /** Each route under the whole segments that its paths start with, with its rank. */
  private readonly byDirectory = new Map<string, (readonly [number, Route])[]>();

  constructor(ranked: readonly Route[]) {
    for (const entry of ranked.entries()) {
      const directory = directoryOf(entry[1].match);
      const known = this.byDirectory.get(directory);
      if (known) known.push(entry);
      else this.byDirectory.set(directory, [entry]);
    }
  }

  take(routes: readonly Route[]): void {
    for (const route of routes) {
      const { value } = route.match.path;
      this.taken.set(value, [...(this.taken.get(value) ?? []), route]);
    }
  }

  /** The route that has the path, or another reason why `wanted` cannot be served. */
  obstacleTo(wanted: Route): Route | string | undefined {
    const { match, member } = wanted;
    const path = match.path.value;
    if (!PLAIN_PATH.test(path)) return "has characters that a redirect URI cannot have here";
    if (!isDelegatedTo(match, member)) return "was not delegated to this object";
    const meets = (other: Route): boolean => !areDisjoint(other.match.headers, match.headers);
    const session = this.taken.get(path)?.find(meets);
    if (session) return session;
    for (const other of this.routesFor(path).filter(meets)) {
      const isOwn = namespaceOf(other.member) === namespaceOf(member);
      // A younger route must not end a sign-in, or get its authorization codes.
      if (!isOwn && compareRouteAge(wanted, other) >= 0) return other;
      if (isOwn && other.match.query.length === 0 && other.match.headers.length <= match.headers.length)
        break;
    }
    return undefined;
  }

  /** In the order of their rank. */
  private routesFor(path: string): Route[] {
    return path
      .split("/")
      .flatMap((_segment, index, all) => this.byDirectory.get(all.slice(0, index + 1).join("/")) ?? [])
      .filter(([, route]) => route.verdict !== "dropped" && matchesPath(route.match, path))
      .sort(([a], [b]) => a - b)
      .map(([, route]) => route);
  }
}

const regexOf = memoize(({ path }: Match) => RE2JS.compile(path.value));

function matchesPath(match: Match, path: string): boolean {
  const [{ kind, value }, { excludedPrefixes = [] }] = [match.path, match];
  if (excludedPrefixes.some((prefix) => path.startsWith(prefix))) return false;
  if (kind === "exact") return path === value;
  if (kind === "regex") return regexOf(match).matches(path);
  return kind === "prefix" ? path.startsWith(value) : `${path}/`.startsWith(`${value}/`);
}
