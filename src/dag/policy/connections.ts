/* RoutePolicies act on requests. A TCP proxy sees only connections. */
import { describeObject, type L4Proxy, warning } from "../../model/index.ts";
import { POLICY_KEYS, policies } from "./index.ts";
import type { AppliedPolicy } from "./route-policy.ts";
import { stack } from "./stack.ts";

/** Closes its connections if a policy decides which clients get in. Any other, such as a rate limit, is reported. */
export function withPoliciesOnConnections(proxy: L4Proxy, routePolicies: readonly AppliedPolicy[]): L4Proxy {
  if (routePolicies.length === 0) return proxy;
  const levels = { layers: [{}], routePolicies, ofHost: 0 };
  const merged = POLICY_KEYS.flatMap((key) => stack(key, levels) ?? []);
  const limitingClients = merged
    .filter(({ key }) => policies[key].controlsAccess && policies[key].isWaived !== "always")
    .flatMap(({ from }) => from);
  const closing = routePolicies.filter((policy) => policy.fault || limitingClients.includes(policy));
  const ignored = routePolicies.filter((policy) => merged.some(({ from }) => from.includes(policy)));
  const problems = (closing.length > 0 ? closing : ignored).map(({ source }) =>
    closing.length > 0
      ? warning(
          "RouteError/RoutePolicyNotValid",
          proxy.at,
          `closes its connections, because the access control of ${describeObject(source.policy)} can only check HTTP requests; give that policy a narrower target`,
        )
      : warning(
          "RouteError/RoutePolicyIgnored",
          proxy.at,
          `is not affected by ${describeObject(source.policy)}, which only applies to HTTP requests`,
        ),
  );
  return {
    ...proxy,
    problems: [...proxy.problems, ...problems],
    policySources: closing.map(({ source }) => ({ keys: [], invalid: [], ...source })),
    ...(closing.length > 0 && { verdict: "held", backends: [], lostWeight: 0 }),
  };
}
