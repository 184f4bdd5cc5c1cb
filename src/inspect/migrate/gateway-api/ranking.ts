/* Gateway API has fewer kinds of path than an Ingress, and ranks by rules of its own. */
import { RE2JS } from "re2js";
import { literalPrefix } from "../../../dag/hosts/paths.ts";
import { compareSpecificity, type Match, type PathMatch, type Route } from "../../../model/index.ts";
import { pathMeets } from "../../explain/match.ts";
import { setFields } from "./losses.ts";

/** A route, with a path that Gateway API has. */
export interface Ranked {
  readonly route: Route;
  readonly match: Match;
}

/** A canary's headers pick one backend. Each becomes a route of its own, before the one that has the weights. */
export function withoutPins(route: Route): Route[] {
  const { action, match } = route;
  if (action.kind !== "forward" || !action.pins) return [route];
  const { pins, backends, ...plain } = action;
  const pinned = pins.map(({ header, backend }) => ({
    ...route,
    match: { ...match, headers: [...match.headers, header] },
    action: { ...plain, backends: backends.slice(backend, backend + 1) },
  }));
  return [
    ...pinned,
    { ...route, action: { ...plain, backends: backends.filter(({ weight }) => weight > 0) } },
  ];
}

/** Takes a host's routes in the order that they are tried, and leaves out those that no request reaches. */
export function withGatewayPaths(routes: readonly Route[]): Ranked[] {
  const exactPaths = new Set(routes.flatMap(({ match }) => exactPathOf(match.path) ?? []));
  // Exact always comes first there, so each such path gets a copy of the routes that have it now.
  const exact = [...exactPaths].flatMap((value) =>
    routes.flatMap((route) =>
      pathMeets(route.match, value) ? [withPath(route, { kind: "exact", value })] : [],
    ),
  );
  const others = routes.flatMap((route) =>
    route.match.path.kind === "exact" ? [] : withPath(route, gatewayPath(route.match.path)),
  );
  const taken = new Set<string>();
  return [...exact, ...others].filter(({ match }) => {
    const key = `${match.path.kind} ${match.path.value}`;
    if (taken.has(key)) return false;
    if (hasOnlyPath(match)) taken.add(key);
    return true;
  });
}

function withPath(route: Route, path: PathMatch): Ranked {
  return { route, match: { ...route.match, path } };
}

function hasOnlyPath({ path: _, ...conditions }: Match): boolean {
  return setFields(conditions).length === 0;
}

/** A PathPrefix of `/a/` matches `/a` too, which must therefore stay with the route that has it. */
function exactPathOf({ kind, value }: PathMatch): string | undefined {
  if (kind === "exact") return value;
  return kind === "prefix" && /[^/]\/$/.test(value) ? value.slice(0, -1) : undefined;
}

function gatewayPath({ kind, value }: PathMatch): PathMatch {
  if (kind !== "prefix" || value === "/") return { kind, value };
  return /[^/]\/$/.test(value)
    ? { kind: "segments", value: value.slice(0, -1) }
    : { kind: "regex", value: `${RE2JS.quote(value)}.*` };
}

export interface Overtaking {
  readonly loser: Route;
  readonly winner: Route;
  readonly path: string;
}

/** The pairs that Gateway API would try in the other order, each with a path that both match. */
export function overtakings(ranked: readonly Ranked[]): Overtaking[] {
  return ranked.flatMap((earlier, index) =>
    ranked.slice(index + 1).flatMap((later) => {
      if (compareSpecificity(later.match, earlier.match) >= 0) return [];
      const path = [earlier, later]
        .flatMap(({ route }) => examplesOf(route.match))
        .find((one) => pathMeets(earlier.match, one) && pathMeets(later.match, one));
      return path ? { loser: earlier.route, winner: later.route, path } : [];
    }),
  );
}

/** The paths that a Gateway would give to a route which does not match them now, since no other route does. */
export function gainedPaths(routes: readonly Route[]): { route: Route; path: string }[] {
  return routes.flatMap((route) => {
    const path = exactPathOf(route.match.path);
    return path && !routes.some(({ match }) => pathMeets(match, path)) ? { route, path } : [];
  });
}

function examplesOf(match: Match): string[] {
  const start = literalPrefix(match);
  return ["", "/", "x", "1", "/x"].map((end) => start + end);
}
