import { itemsGone, itemsNew, ListMemo, MIN_ITEMS_TO_KEEP } from "../../incremental/index.ts";
import { compareRoutes, type Route, rankRoutes } from "../../model/index.ts";

type Compare = (a: Route, b: Route) => number;

/** With more new routes than this, sorting all is as fast. */
const MAX_INSERTED = 64;

const rankings = new ListMemo<
  Route,
  { readonly breakTie: Compare | undefined; readonly ranked: readonly Route[] }
>();

/** As `rankRoutes`, but it only inserts the new routes among those that it has ranked before. */
export function rerank(routes: readonly Route[], breakTie?: Compare): readonly Route[] {
  if (routes.length < MIN_ITEMS_TO_KEEP) return rankRoutes(routes, breakTie);
  return rankings.update(routes, (earlier) => {
    const ranked =
      earlier && earlier.result.breakTie === breakTie
        ? patched(
            earlier.result.ranked,
            itemsGone(earlier.items, earlier.positions),
            itemsNew(routes, earlier.positions),
            breakTie,
          )
        : undefined;
    return { breakTie, ranked: ranked ?? rankRoutes(routes, breakTie) };
  }).ranked;
}

/** Undefined if a new route ranks equal to another, since their given order decides then. */
function patched(
  before: readonly Route[],
  gone: readonly Route[],
  added: readonly Route[],
  breakTie: Compare | undefined,
): Route[] | undefined {
  if (Math.max(gone.length, added.length) > MAX_INSERTED) return undefined;
  const ranked = before.slice();
  for (const route of gone) ranked.splice(ranked.indexOf(route), 1);
  for (const route of added) {
    let [low, high] = [0, ranked.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      const other = ranked[middle] as Route;
      const order = compareRoutes(other, route) || breakTie?.(other, route);
      if (!order) return undefined;
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    ranked.splice(low, 0, route);
  }
  return ranked;
}
