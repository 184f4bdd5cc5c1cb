import { type Backend, backendsOf, totalWeight, unavailable } from "./action.ts";
import { isWorking, type Route } from "./tree.ts";

/*
 * Routes that share a match by weight stay nodes of their own, each with its own backends, so that
 * a fault or a refusal costs one of them and not all. They become one route only on the way to Envoy.
 */

/** The routes that Envoy gets, in order. */
export function emittedRoutes(routes: readonly Route[]): Route[] {
  const teams = teamsAmong(routes);
  return routes.flatMap((route) => {
    const team = route.split && teams.get(route.split.id);
    if (route.verdict === "dropped") return [];
    if (!team) return [route];
    return route === team[0] ? [merge(route, team)] : [];
  });
}

/** The working members of each split, by its id. The first one's policy is the team's. */
export function teamsAmong(routes: readonly Route[]): Map<string, Route[]> {
  const teams = new Map<string, Route[]>();
  for (const route of routes) {
    if (!route.split || !isWorking(route)) continue;
    const team = teams.get(route.split.id) ?? [];
    team.push(route);
    teams.set(route.split.id, team);
  }
  return teams;
}

export function weightOf(routes: readonly Route[]): number {
  return totalWeight(backendsAmong(routes));
}

function backendsAmong(routes: readonly Route[]): Backend[] {
  return routes.flatMap((route) => backendsOf(route.action));
}

function merge(lead: Route, team: readonly Route[]): Route {
  const backends = backendsAmong(team);
  const canForward = lead.action.kind === "forward" && backends.length > 0;
  return { ...lead, action: canForward ? { ...lead.action, backends } : unavailable };
}
