/* Finds the routes of one host that match some of the same requests, without comparing each with every other. */
import type { Match, PathMatch, Route } from "../../model/index.ts";
import { areDisjoint } from "./match-index.ts";

/** The most routes of one path that another route is compared with. */
const MAX_COMPARED = 4;

/** The one that gets the requests is first. */
export type Overlap = readonly [winner: Route, loser: Route];

/** Calls `visit` for each route that has any, with the nearest routes that would otherwise get its requests, or that get them instead. */
export function forEachOverlap(
  ranked: readonly Route[],
  visit: (route: Route, overlaps: readonly Overlap[]) => void,
): void {
  const keys = ranked.map(({ match }) => keyOf(match.path));
  const placesByKey = new Map<string, number[]>();
  const lengths = new Set<number>();
  keys.forEach((key, place) => {
    if (ranked[place]?.verdict === "dropped") return;
    const places = placesByKey.get(key);
    if (!places) placesByKey.set(key, [place]);
    else if (places.length < MAX_COMPARED) places.push(place);
    lengths.add(key.length);
  });
  const longestFirst = [...lengths].sort((a, b) => b - a);

  ranked.forEach((route, place) => {
    const key = keys[place] ?? "";
    let overlaps: Overlap[] = NONE;
    let isCovered = false;
    for (const length of longestFirst) {
      if (isCovered) break;
      for (const otherPlace of (length <= key.length && placesByKey.get(key.slice(0, length))) || NONE) {
        const other = ranked[otherPlace];
        if (!other || other === route || !mayOverlap(other.match, route.match, key)) continue;
        const isFirst = route.verdict !== "dropped" && place < otherPlace;
        overlaps = [...overlaps, isFirst ? [route, other] : [other, route]];
        isCovered ||= takesAllBelow(other.match);
      }
    }
    if (overlaps.length > 0) visit(route, overlaps);
  });
}

const NONE: never[] = [];

/** What every matching path starts with. That of an exact path ends in a character that no path has. */
function keyOf({ kind, value }: PathMatch): string {
  if (kind === "exact") return `${value}\n`;
  if (kind !== "regex") return value;
  return value.includes("|") ? "" : value.replace(/^\^/, "").replace(/(.[*?{]|[\\$.+([]).*/s, "");
}

/** The path of `inner`, which has this key, is known to start with that of `outer`. */
function mayOverlap(outer: Match, inner: Match, innerKey: string): boolean {
  const next = innerKey[outer.path.value.length] ?? "/";
  if (outer.path.kind === "segments" && next !== "/" && next !== "\n") return false;
  return !areDisjoint(outer.headers, inner.headers) && !areDisjoint(outer.query, inner.query);
}

function takesAllBelow({ path, headers, query }: Match): boolean {
  return path.kind !== "regex" && headers.length + query.length === 0;
}
