/* A ReferenceGrant lets a route send requests to another namespace's Service, but not speak for Envoy to it. */
import type { Settings } from "../../config/index.ts";
import {
  type Header,
  type Policy,
  type Route,
  type Upstream,
  warning,
  withDashes,
} from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { withoutHeaders } from "../policy/header-checks.ts";
import type { RouteContext } from "./backends.ts";
import type { FilterEffects } from "./filters.ts";
import type { Target } from "./rule.ts";

/** Leaves out the edits that would forge a trusted header, if a backend or a mirror is in another namespace. */
export function withoutForgedHeaders(
  effects: FilterEffects,
  backend: Upstream | undefined,
  { object, settings }: RouteContext,
  findings: Findings,
): FilterEffects {
  const { headers, mirrors = [] } = effects.policy;
  const foreign = [backend, ...mirrors.map(({ upstream }) => upstream)].find(
    (upstream) => upstream && upstream.namespace !== object.namespace,
  );
  if (!foreign || !headers?.request) return effects;
  const trusted = trustedHeaders(settings);
  const request = withoutHeaders(
    headers.request,
    ({ name }) => trusted.includes(withDashes(name)),
    (name) =>
      findings.warn(
        "RouteError/IgnoredField",
        `${name} is not set, because Service ${foreign.namespace}/${foreign.service} is another namespace's and may trust it`,
      ),
  );
  if (request === headers.request) return effects;
  return { ...effects, policy: { ...effects.policy, headers: { ...headers, request } } };
}

/** The headers that RoutePolicies may not set for these targets. Undefined if all stay in the route's namespace. */
export function headersTrustedBy(
  targets: readonly Target[],
  { object, settings }: RouteContext,
): string[] | undefined {
  const upstreams = targets.flatMap(({ upstream, effects }) => [
    { upstream },
    ...(effects.policy.mirrors ?? []),
  ]);
  const hasForeign = upstreams.some(({ upstream }) => upstream && upstream.namespace !== object.namespace);
  return hasForeign ? trustedHeaders(settings) : undefined;
}

/** The same for a route whose policies have been merged. */
export function withoutForgedByPolicies(route: Route, trusted: readonly string[] | undefined): Route {
  if (!trusted || !route.policySources?.some(({ keys }) => keys.includes("headers"))) return route;
  const leftOut = new Set<string>();
  const without = <Owner extends { readonly policy: Policy }>(owner: Owner): Owner => {
    const { headers } = owner.policy;
    if (!headers?.request) return owner;
    const isTrusted = ({ name }: Header): boolean => trusted.includes(withDashes(name));
    const request = withoutHeaders(headers.request, isTrusted, (name) => leftOut.add(name));
    return { ...owner, policy: { ...owner.policy, headers: { ...headers, request } } };
  };
  const { action } = route;
  const kept = without(
    action.kind === "weighted"
      ? { ...route, action: { ...action, actions: action.actions.map(without) } }
      : route,
  );
  const warnings = [...leftOut].map((name) =>
    warning(
      "RouteError/RoutePolicyIgnored",
      route.at,
      `a RoutePolicy does not set ${name} here, because a Service of another namespace may trust it`,
    ),
  );
  return { ...kept, problems: [...route.problems, ...warnings] };
}

function trustedHeaders({ routing: { headers } }: Settings): string[] {
  const { set = [], remove = [] } = (headers.onGateways && headers.request) || {};
  const names = ["x-forwarded-client-cert", ...set.map(({ name }) => name), ...remove];
  return names.map((name) => withDashes(name.toLowerCase()));
}
