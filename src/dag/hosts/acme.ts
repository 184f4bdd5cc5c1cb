/* ACME HTTP-01 challenges must be reachable over plain HTTP, whatever access controls the host has. */
import { ALLOW_ANY_IP, isWorking, NO_POLICY, type Route, splitObjectId } from "../../model/index.ts";

export function isChallenge({ match: { path } }: Route): boolean {
  return path.kind !== "regex" && /^\/\.well-known\/acme-challenge\/[-\w]+$/.test(path.value);
}

/** If the route is a challenge from one of `namespaces`, returns it with an exact match, so that no path below the token is exempt. */
export function asChallenge(route: Route, namespaces: readonly string[] = []): Route | undefined {
  if (!isChallenge(route) || !namespaces.includes(splitObjectId(route.member.object).namespace))
    return undefined;
  return { ...route, match: { ...route.match, path: { kind: "exact", value: route.match.path.value } } };
}

/** The copy of a challenge that is served on plain HTTP, without the host's access controls. */
export function exemptOnHttp(route: Route): Route {
  return {
    ...route,
    permitInsecure: true,
    forceSslRedirect: false,
    scheme: "http",
    isAlias: true,
    policy: isWorking(route) ? { ipFilter: ALLOW_ANY_IP, ...route.policy } : NO_POLICY,
  };
}
