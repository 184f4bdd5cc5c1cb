/* The routes of one location. */
import {
  everyRequest,
  isDefaultBackend,
  type Member,
  NOT_FOUND,
  type Route,
  type SingleAction,
  unavailable,
} from "../../../model/index.ts";
import { Findings } from "../../findings.ts";
import { heldRoute } from "../../hosts/constructors.ts";
import { readForward } from "../compile.ts";
import type { Effects } from "./annotations.ts";
import type { Location, NginxContext } from "./family.ts";
import { readMatch, widenedMatch } from "./locations.ts";

export function routesOf(
  location: Location,
  member: Member,
  effects: Effects,
  context: NginxContext,
): Route[] {
  const { findings, isHostRoot } = location;
  const path = readMatch(location);
  if (!path) return [heldRouteOf(location, member)];
  const ofBackend = new Findings(findings.path);
  const draft: Route = {
    member,
    at: findings.path,
    verdict: "serving",
    problems: [],
    match: { ...everyRequest, path },
    action: actionOf(location, context, ofBackend),
    requirements: [],
    policy: effects.policy,
    // Whether plain HTTP is redirected is the Ingress's choice, in `forceSslRedirect`.
    permitInsecure: true,
    isWidened: isHostRoot,
    isAlias: isHostRoot,
  };
  const routes = effects.edits.reduce(
    (soFar, edit) => soFar.flatMap((route) => edit(route, location)),
    [draft],
  );
  // A path that only redirects needs no Service.
  const usesBackend = routes.some(({ action }) => action === unavailable || action.kind === "forward");
  const problems = [...findings.problems, ...(usesBackend ? ofBackend.problems : [])];
  return routes.map((route) => {
    const isHeld = findings.hasError || route.action === unavailable;
    return {
      ...route,
      ...(isHeld && { verdict: "held", action: unavailable }),
      problems: [...route.problems, ...problems],
    };
  });
}

function actionOf(location: Location, context: NginxContext, findings: Findings): SingleAction {
  if (location.isHostRoot && !isDefaultBackend({ at: findings.path })) return NOT_FOUND;
  const forward = readForward(location, undefined, context, findings);
  return forward && !findings.hasError ? forward : unavailable;
}

export function heldRouteOf(location: Location, member: Member): Route {
  const { path: at, problems } = location.findings;
  return heldRoute(unavailable, {
    member,
    at,
    problems,
    match: { ...everyRequest, path: widenedMatch(location) },
  });
}
