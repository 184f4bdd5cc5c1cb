/* For the `applyTo` of the policies that change a route's backends and their clusters. */
import type { Backend, LoadBalancing, Policy, Route, Upstream } from "../../model/index.ts";
import { warning } from "../../model/index.ts";

/** `change` returns the backend itself to leave it alone. Each part of a weighted action is merged as a route of its own. */
export function withBackends(route: Route, change: (backend: Backend) => Backend): Route {
  const { action } = route;
  if (action.kind !== "forward") return route;
  const backends = action.backends.map(change);
  const isSame = backends.every((backend, index) => backend === action.backends[index]);
  return isSame ? route : { ...route, action: { ...action, backends } };
}

export function withUpstreams(route: Route, change: (upstream: Upstream) => Upstream): Route {
  return withBackends(route, (backend) => {
    const upstream = change(backend.upstream);
    return upstream === backend.upstream ? backend : { ...backend, upstream };
  });
}

/** A cluster's name depends on the order of these fields, so equal settings must list them alike to share a cluster. */
export function withBalancing(upstream: Upstream, change: LoadBalancing): Upstream {
  const { strategy, healthCheck, hashesClientIp, slowStart, outlierDetection } = {
    ...upstream.balancing,
    ...change,
  };
  const balancing = { strategy, healthCheck, hashesClientIp, slowStart, outlierDetection };
  return { ...upstream, balancing: Object.values(balancing).some(Boolean) ? balancing : undefined };
}

export function withPolicy(route: Route, change: Policy): Route {
  const entries = Object.entries({ ...route.policy, ...change }).filter(([, value]) => value);
  return { ...route, policy: Object.fromEntries(entries) };
}

export function withWarning(route: Route, message: string): Route {
  return {
    ...route,
    problems: [...route.problems, warning("RouteError/RoutePolicyIgnored", route.at, message)],
  };
}
