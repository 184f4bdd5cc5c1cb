import type { Backend, Route } from "../../model/index.ts";

/** A route for each header that picks a backend, in order, and then the route with the backends that have a weight. */
export function withPinnedRoutes(route: Route): Route[] {
  const { action, match } = route;
  if (action.kind !== "forward" || !action.pins) return [route];
  const { pins, ...forward } = action;
  const to = (backends: readonly Backend[]): Route => ({ ...route, action: { ...forward, backends } });
  const pinned = pins.map(({ header, backend }) => ({
    ...to(action.backends.slice(backend, backend + 1).map((one) => ({ ...one, weight: 1 }))),
    match: { ...match, headers: [...match.headers, header] },
  }));
  return [...pinned, to(action.backends.filter(({ weight }) => weight > 0))];
}
