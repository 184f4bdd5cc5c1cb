import { compareMatches } from "./match.ts";
import type { Route } from "./tree.ts";

/** Puts routes in the order that they are tried. Among equal matches the given order stands. */
export function rankRoutes<R extends Route>(routes: readonly R[]): R[] {
  return routes.toSorted(
    (a, b) => compareMatches(a.match, b.match) || Number(a.isWidened) - Number(b.isWidened),
  );
}
