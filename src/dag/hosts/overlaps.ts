/* Finds the routes of one host that match some of the same requests, without comparing each with every other. */
import { itemsGone, itemsNew, ListMemo, MIN_ITEMS_TO_KEEP } from "../../incremental/index.ts";
import type { Match, PathMatch, Route } from "../../model/index.ts";
import { areDisjoint } from "./match-index.ts";
import { literalStart, takesWholeSegments } from "./paths.ts";

/** The most routes of one path that another route is compared with. */
const MAX_COMPARED = 4;

/** The one that gets the requests is first. */
export type Overlap = readonly [winner: Route, loser: Route];

/** For each route in turn: its key, and its overlaps. */
export interface Found {
  readonly keys: readonly string[];
  readonly overlaps: readonly (readonly Overlap[])[];
}

/** Lists that have mostly the same routes need one each. */
export class OverlapMemo extends ListMemo<Route, Found> {}

/** Each route that changed is compared with all the keys, so beyond this many a fresh search is quicker. */
const MAX_CHANGED = 8;

/**
 * For each route in turn, the nearest routes that would otherwise get its requests, or that get them instead.
 * A route's list stays the same object while no route changes on the way to its path.
 */
export function overlapsAmong(ranked: readonly Route[], found: OverlapMemo): readonly (readonly Overlap[])[] {
  const afresh = (): Found => {
    const keys = ranked.map(keyOfRoute);
    return { keys, overlaps: search(ranked, keys) };
  };
  if (ranked.length < MIN_ITEMS_TO_KEEP) return afresh().overlaps;
  return found.update(ranked, (earlier) => {
    if (!earlier) return afresh();
    const { items, positions, result } = earlier;
    const changed = [...itemsGone(items, positions), ...itemsNew(ranked, positions)].map(keyOfRoute);
    if (changed.length > MAX_CHANGED) return afresh();
    const keys = ranked.map((route, place) => result.keys[positions[place] ?? -1] ?? keyOfRoute(route));
    const affected = placesWhere(keys, (key) => changed.some((one) => key.startsWith(one)));
    if (affected.length > MAX_CHANGED) return afresh();

    const overlaps = ranked.map((_, place) => result.overlaps[positions[place] ?? -1] ?? NONE);
    const affectedKeys = affected.map((place) => keys[place] ?? "");
    const onTheWay = placesWhere(keys, (key) => affectedKeys.some((one) => one.startsWith(key)));
    const again = search(
      onTheWay.map((place) => ranked[place] as Route),
      onTheWay.map((place) => keys[place] ?? ""),
    );
    for (const place of affected) overlaps[place] = again[onTheWay.indexOf(place)] ?? NONE;
    return { keys, overlaps };
  }).overlaps;
}

function placesWhere(keys: readonly string[], test: (key: string) => boolean): number[] {
  const places: number[] = [];
  for (let place = 0; place < keys.length; place++) if (test(keys[place] ?? "")) places.push(place);
  return places;
}

function keyOfRoute({ match }: Route): string {
  return keyOf(match.path);
}

function search(ranked: readonly Route[], keys: readonly string[]): (readonly Overlap[])[] {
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

  return ranked.map((route, place) => {
    const key = keys[place] ?? "";
    let overlaps: Overlap[] = NONE;
    let isCovered = false;
    for (const length of longestFirst) {
      if (isCovered) break;
      for (const otherPlace of (length <= key.length && placesByKey.get(key.slice(0, length))) || NONE) {
        const other = ranked[otherPlace];
        if (!other || other === route || !mayOverlap(other.match, route.match, key)) continue;
        const isFirst = route.verdict !== "dropped" && place < otherPlace;
        overlaps = overlaps.concat([isFirst ? [route, other] : [other, route]]);
        isCovered ||= takesAllBelow(other.match);
      }
    }
    return overlaps;
  });
}

const NONE: never[] = [];

/** What every matching path starts with. That of an exact path ends in a character that no path has. */
function keyOf({ kind, value, written }: PathMatch): string {
  if (written) return literalStart(written);
  if (kind === "exact") return `${value}\n`;
  if (kind !== "regex") return value;
  return value.includes("|") ? "" : value.replace(/^\^/, "").replace(/(.[*?{]|[\\$.+([]).*/s, "");
}

/** The path of `inner`, which has this key, is known to start with that of `outer`. */
function mayOverlap(outer: Match, inner: Match, innerKey: string): boolean {
  const next = innerKey[outer.path.written ? keyOf(outer.path).length : outer.path.value.length] ?? "/";
  if (takesWholeSegments(outer.path) && next !== "/" && next !== "\n") return false;
  return !areDisjoint(outer.headers, inner.headers) && !areDisjoint(outer.query, inner.query);
}

function takesAllBelow({ path, headers, query }: Match): boolean {
  return path.kind !== "regex" && headers.length + query.length === 0;
}
