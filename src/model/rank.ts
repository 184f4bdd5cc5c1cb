import { compareMatches, compareSpecificity } from "./match.ts";
import { compareText } from "./object.ts";
import type { Route } from "./tree.ts";

/** Sorts routes into the order in which Envoy tries them. Equal routes keep their given order. */
export function rankRoutes<R extends Route>(routes: readonly R[]): R[] {
  return routes.toSorted(compareRoutes);
}

export function compareRoutes(a: Route, b: Route): number {
  const widened = Number(a.isWidened) - Number(b.isWidened);
  if (!a.precedence || !b.precedence) return compareMatches(a.match, b.match) || widened;
  return (
    b.precedence.host - a.precedence.host ||
    b.precedence.grpcMethod - a.precedence.grpcMethod ||
    compareSpecificity(a.match, b.match) ||
    widened ||
    compareText(a.precedence.age, b.precedence.age)
  );
}
