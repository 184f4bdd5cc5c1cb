/* A fleet may run several versions of Envoy. Each gets the routes as it can enforce them, and status says what differs. */
import { memoize } from "../incremental/index.ts";
import {
  asHeld,
  type Hold,
  type Host,
  type PolicyKey,
  type Route,
  routeId,
  withErrorPages,
} from "../model/index.ts";
import type { EnvoyAbilities, Filter, Unsupported } from "./filters/filter.ts";
import { filters } from "./filters/index.ts";

/** A policy of a route that some Envoy cannot enforce as it is written. */
interface Lack extends Unsupported<unknown> {
  readonly key: PolicyKey;
}

const dependOnEnvoy = filters.filter(({ unsupported }) => unsupported);

export function dependsOnAbilities({ routes }: Host): boolean {
  return routes.some(({ policy }) => dependOnEnvoy.some(({ policy: key }) => key && policy[key]));
}

function lacksOf({ policy }: Route, envoy: EnvoyAbilities): Lack[] {
  return dependOnEnvoy.flatMap((filter: Filter<PolicyKey>) => {
    const key = filter.policy;
    const value = key && policy[key];
    const lack = value && filter.unsupported?.(value, envoy);
    return key && lack ? [{ key, ...lack }] : [];
  });
}

/** Returns a function that gives a route as these Envoys get it: the same object if they can enforce it. */
export function routeAdapter(envoy: EnvoyAbilities): (route: Route) => Route {
  return memoize((route: Route) => {
    const lacks = lacksOf(route, envoy);
    if (lacks.length === 0) return route;
    const replaced = lacks.map(({ key, instead }) => [key, instead ?? undefined]);
    const adapted = { ...route, policy: { ...route.policy, ...Object.fromEntries(replaced) } };
    return lacks.some(isRefusal) ? withErrorPages(asHeld(adapted), adapted.policy.errorPages) : adapted;
  });
}

function isRefusal({ instead }: Lack): boolean {
  return instead === undefined;
}

/** What status must say of a host whose fleet has these Envoys. */
export function holdsForAbilities({ routes }: Host, envoys: readonly EnvoyAbilities[]): Hold[] {
  return routes.flatMap((route) => {
    const lacking = envoys.flatMap((envoy) =>
      lacksOf(route, envoy).flatMap((lack) => (lack.reason || isRefusal(lack) ? { lack, envoy } : [])),
    );
    const reasons = new Map(lacking.map(({ lack }) => [lack.reason, lack]));
    return [...reasons.values()].map((lack) => {
      const affected = lacking.filter((one) => one.lack.reason === lack.reason).map(({ envoy }) => envoy);
      return holdFor(route, lack, affected);
    });
  });
}

function holdFor(route: Route, lack: Lack, affected: readonly EnvoyAbilities[]): Hold {
  const versions = [...new Set(affected.map(({ minor }) => `1.${minor}`))].sort().join(" and ");
  const effect = isRefusal(lack)
    ? `answers ${route.errorResponse?.status ?? 503}`
    : lack.instead === null
      ? "serves without one setting"
      : "serves with a difference";
  return {
    node: routeId(route),
    widening: 0,
    code: "EnvoyError/UnsupportedByEnvoy",
    message: `${effect} on Envoy ${versions}: ${lack.reason}`,
    policyKey: lack.key,
    ...(!isRefusal(lack) && { keepsServing: true }),
  };
}
