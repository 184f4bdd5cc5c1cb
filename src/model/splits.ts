import { Memo } from "../incremental/index.ts";
import { type Backend, backendsOf, totalWeight, unavailable } from "./action.ts";
import { isWorking, type Route } from "./tree.ts";

/*
 * Routes that split a match by weight stay separate nodes, each with its own backends, so that a fault or a NACK
 * affects only one of them. They are merged into one route on the way to Envoy.
 */

const merged = new Memo<Route, Route>();

/** The routes that Envoy gets, in order. */
export function emittedRoutes(routes: readonly Route[]): Route[] {
  const splits = splitsAmong(routes);
  if (splits.size === 0) return routes.filter(({ verdict }) => verdict !== "dropped");
  const recall = merged.over(routes.length);
  return routes.flatMap((route) => {
    const members = route.split && splits.get(route.split.id);
    if (route.verdict === "dropped") return [];
    if (!members) return [route];
    return route === members[0] ? [recall(route, members, () => merge(route, members))] : [];
  });
}

/** The working routes of each split, by its id. The first route's policy applies to all of them. */
export function splitsAmong(routes: readonly Route[]): Map<string, Route[]> {
  const splits = new Map<string, Route[]>();
  for (const route of routes) {
    if (!route.split || !isWorking(route)) continue;
    const members = splits.get(route.split.id) ?? [];
    members.push(route);
    splits.set(route.split.id, members);
  }
  return splits;
}

export function weightOf(routes: readonly Route[]): number {
  return totalWeight(backendsAmong(routes));
}

function backendsAmong(routes: readonly Route[]): Backend[] {
  return routes.flatMap((route) => backendsOf(route.action));
}

function merge(first: Route, members: readonly Route[]): Route {
  const backends = backendsAmong(members);
  const canForward = first.action.kind === "forward" && backends.length > 0;
  return { ...first, action: canForward ? { ...first.action, backends } : unavailable };
}
