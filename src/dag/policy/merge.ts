/* The one way in which a route of any API gets its policy. */

import type {
  Policy,
  PolicyKey,
  PolicySource,
  PolicyUpstream,
  PolicyValue,
  Problem,
  Requirement,
  Route,
} from "../../model/index.ts";
import {
  asHeld,
  describeObject,
  error,
  isWorking,
  NO_POLICY,
  warning,
  withErrorPages,
} from "../../model/index.ts";
import { withClientKeyPair } from "./auth-servers.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { pagesWhileHeld } from "./error-pages.ts";
import { POLICY_KEYS, policies } from "./index.ts";
import type { PolicyLayer } from "./layer.ts";
import { clientRequirement, Invalid, ifValid } from "./layer.ts";
import { type OwnEnvoys, onOwnEnvoys, warningsOfOwnEnvoys } from "./own-envoys.ts";
import { tooManyChecks } from "./pausing-filters.ts";
import type { AppliedPolicy } from "./route-policy.ts";
import { type Stacked, stack } from "./stack.ts";

/** The layers around the routes of one host. */
export interface HostPolicy {
  /** The administrator's comes first, then the host's own fields. */
  readonly layers: readonly PolicyLayer[];
  /** Those of the Gateway and the listener, or of the root. The outermost comes first. */
  readonly routePolicies?: readonly AppliedPolicy[] | undefined;
  /** What the host sets on Envoy's virtual host, from `sharedByRoutes`. */
  readonly shared?: Policy | undefined;
  /** Set if Envoy presents a Gateway's client certificate, or none, in place of the administrator's. */
  readonly client?: { readonly keyPair: string | undefined };
  /** Set on a Gateway's own Envoys. */
  readonly ownEnvoys?: OwnEnvoys;
  /** The host's own policies cannot be read at all, so none of its routes may serve. */
  readonly unreadable?: Invalid;
}

/**
 * Merges the host's layers with the route's own, and with the RoutePolicies between the two, which are `narrower`.
 * If an access control is invalid, the route answers 5xx.
 */
export function mergePolicy(
  route: Route,
  host: HostPolicy,
  own: PolicyLayer = route.policy,
  narrower: readonly AppliedPolicy[] = [],
): Route {
  const { routePolicies: ofHost = [], ownEnvoys } = host;
  const routePolicies = [...ofHost, ...narrower];
  const levels = { layers: [...host.layers, own], routePolicies, ofHost: ofHost.length };
  const asked = POLICY_KEYS.flatMap((key) => stack(key, levels) ?? []);
  const merged = ownEnvoys ? asked.flatMap((one) => onOwnEnvoys(one, ownEnvoys)) : asked;
  // In the order that a request meets them, since a message about a bypass names the first.
  const required = [
    ...merged.toReversed().flatMap(({ requirements }) => requirements),
    ...routePolicies.flatMap(requirementOfFault),
  ];
  const base: Route = {
    ...route,
    requirements: required.length > 0 ? [...required, ...route.requirements] : route.requirements,
    ...(routePolicies.length > 0 && { policySources: routePolicies.map((one) => sourceOf(one, merged)) }),
  };
  const pages = (): Policy["errorPages"] => pagesWhileHeld(base, merged);
  if (!isWorking(route)) return withErrorPages({ ...base, policy: NO_POLICY }, pages());

  const fault = host.unreadable
    ? problemOf(host.unreadable, route)
    : firstFault(merged, routePolicies, route);
  if (fault) return withErrorPages(asHeld({ ...base, problems: [...route.problems, fault] }), pages());

  const onRoute = merged.filter(({ key, setting }) => setting !== host.shared?.[key]);
  const written: Policy =
    onRoute.length > 0 ? Object.fromEntries(onRoute.map(({ key, setting }) => [key, setting])) : NO_POLICY;
  const policy = host.client ? withClientKeyPair(written, host.client.keyPair) : written;
  const upstreams = upstreamsOf(policy).concat((policy.tracing && ownEnvoys?.collector) || []);
  const leftOut = routePolicies.flatMap((one) => warningsOfLeftOut(one, route));
  if (ownEnvoys) leftOut.push(...warningsOfOwnEnvoys(asked, ownEnvoys, route));
  return merged.reduce(apply, {
    ...base,
    policy,
    ...(upstreams.length > 0 && { policyUpstreams: upstreams }),
    ...(leftOut.length > 0 && { problems: [...route.problems, ...leftOut] }),
  });
}

/** The valid policies of a host's layer that its routes share. Undefined if there are none. */
export function sharedByRoutes(layer: PolicyLayer): Policy | undefined {
  const keys = POLICY_KEYS.filter((key) => policies[key].isSharedByRoutes && ifValid(layer[key]));
  return keys.length > 0 ? Object.fromEntries(keys.map((key) => [key, layer[key]])) : undefined;
}

function apply(route: Route, { key, setting }: Stacked): Route {
  const descriptor: PolicyDescriptor<unknown> = policies[key];
  return descriptor.applyTo && isWorking(route) ? descriptor.applyTo(route, setting) : route;
}

function requirementOfFault({ fault, source }: AppliedPolicy): Requirement[] {
  return fault ? [clientRequirement("a RoutePolicy", { invalid: source.policy })] : [];
}

function sourceOf(policy: AppliedPolicy, merged: readonly Stacked[]): PolicySource {
  const given = merged.flatMap(({ key, from }) => (from.includes(policy) ? key : []));
  const isInvalid = (key: PolicyKey): boolean => policy.layer[key] instanceof Invalid;
  return {
    keys: given.filter((key) => !isInvalid(key)),
    invalid: POLICY_KEYS.filter(
      (key) => isInvalid(key) && (!policies[key].controlsAccess || given.includes(key)),
    ),
    ...policy.source,
  };
}

const OF_POLICY = "RouteError/RoutePolicyNotValid";

/** A fault in an object comes before one of the administrator's, since the route's owner can act on it. */
function firstFault(
  merged: readonly Stacked[],
  routePolicies: readonly AppliedPolicy[],
  route: Route,
): Problem | undefined {
  const faults = [...routePolicies.map(({ fault }) => fault), ...merged.map(({ setting }) => setting)].filter(
    (setting) => setting instanceof Invalid,
  );
  const first = faults.find(({ code }) => !code) ?? faults[0] ?? tooManyChecks(merged);
  if (!first) return undefined;
  const isOfPolicy = routePolicies.some(({ fault, layer }) =>
    [fault, ...Object.values(layer)].includes(first),
  );
  return isOfPolicy && !first.code ? warning(OF_POLICY, route.at, first.message) : problemOf(first, route);
}

function problemOf({ code, message }: Invalid, { at }: Route): Problem {
  return code ? error(code, at, message) : warning("RouteError/HostNotServing", at, message);
}

function warningsOfLeftOut({ layer, source }: AppliedPolicy, { at }: Route): Problem[] {
  return POLICY_KEYS.filter((key) => layer[key] instanceof Invalid && !policies[key].controlsAccess).map(
    (key) =>
      warning(
        "RouteError/RoutePolicyIgnored",
        at,
        `serves without ${policies[key].name} of ${describeObject(source.policy)}, which does not work; see its status`,
      ),
  );
}

export function upstreamsOf(policy: PolicyLayer): PolicyUpstream[] {
  const ofOne = <Key extends PolicyKey>(key: Key): readonly PolicyUpstream[] => {
    const value = ifValid<PolicyValue<Key>>(policy[key]);
    return (value && policies[key].upstreams?.(value)) ?? [];
  };
  return POLICY_KEYS.flatMap(ofOne);
}
