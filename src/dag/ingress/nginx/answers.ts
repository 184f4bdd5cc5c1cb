/* The answers that nginx gives itself, in a phase before the HTTPS redirect and every access control. */
import type { HeaderValue, Policy, PolicyKey, Route, SingleAction } from "../../../model/index.ts";
import { policies } from "../../policy/index.ts";
import { editingHeaders, setting } from "./headers.ts";

/** No backend is reached, so the Ingress's own access controls have nothing to protect. Those of its host still apply. */
export function answering(route: Route, action: SingleAction): Route {
  const isKept = (key: PolicyKey): boolean =>
    key === "headers" || !(policies[key].controlsAccess || policies[key].needsBackends);
  const policy: Policy = Object.fromEntries(
    Object.entries(route.policy).filter(([key]) => isKept(key as PolicyKey)),
  );
  return { ...route, action, policy, forceSslRedirect: false };
}

export function redirecting(route: Route, status: number, location: HeaderValue): Route {
  return editingHeaders(answering(route, { kind: "respond", status }), {
    response: setting("location", location),
  });
}

/** What nginx puts before a path in Location. */
export const ORIGIN = "$scheme://$host";
