/* Finds the routes of one host that match some of the same requests, without comparing each with every other. */
import type { Match, PathMatch, Route, ValueMatch } from "../../model/index.ts";

/** The most routes of one path that another route is compared with. */
const MAX_COMPARED = 4;

/** Pairs each route with the nearest ones that would otherwise get its requests, or that get them instead. The one that gets them is first. */
export function* overlapsAmong(ranked: readonly Route[]): Generator<[winner: Route, loser: Route]> {
  const places = new Map(ranked.map((route, place) => [route, place]));
  const byPath = new Map<string, Route[]>();
  for (const route of ranked.filter(({ verdict }) => verdict !== "dropped")) {
    const key = keyOf(route.match.path);
    const routes = byPath.get(key) ?? [];
    if (routes.length < MAX_COMPARED) byPath.set(key, [...routes, route]);
  }
  const lengths = [...new Set([...byPath.keys()].map((key) => key.length))].sort((a, b) => b - a);

  for (const route of ranked) {
    const key = keyOf(route.match.path);
    for (const length of lengths.filter((one) => one <= key.length)) {
      const others = (byPath.get(key.slice(0, length)) ?? []).filter(
        (other) => other !== route && mayOverlap(other.match, route.match),
      );
      for (const other of others) {
        const isFirst = route.verdict !== "dropped" && (places.get(route) ?? 0) < (places.get(other) ?? 0);
        yield isFirst ? [route, other] : [other, route];
      }
      if (others.some(({ match }) => takesAllBelow(match))) break;
    }
  }
}

/** What every matching path starts with. That of an exact path ends in a character that no path has. */
function keyOf({ kind, value }: PathMatch): string {
  if (kind === "exact") return `${value}\n`;
  if (kind !== "regex") return value;
  return value.includes("|") ? "" : value.replace(/^\^/, "").replace(/(.[*?{]|[\\$.+([]).*/s, "");
}

/** The path of `inner` is known to start with that of `outer`. */
function mayOverlap(outer: Match, inner: Match): boolean {
  const next = keyOf(inner.path)[outer.path.value.length] ?? "/";
  if (outer.path.kind === "segments" && !"/\n".includes(next)) return false;
  return !contradict(outer.headers, inner.headers) && !contradict(outer.query, inner.query);
}

function contradict(these: readonly ValueMatch[], those: readonly ValueMatch[]): boolean {
  const isExact = ({ kind, invert, ignoreCase }: ValueMatch): boolean =>
    kind === "exact" && !invert && !ignoreCase;
  const values = new Map(these.filter(isExact).map(({ name, value }) => [name, value]));
  return those.filter(isExact).some(({ name, value }) => (values.get(name) ?? value) !== value);
}

function takesAllBelow({ path, headers, query }: Match): boolean {
  return path.kind !== "regex" && headers.length + query.length === 0;
}
