/* The one way in which a route of any API gets its policy. */

import type { Policy, PolicyKey, PolicyUpstream, Problem, Requirement, Route } from "../../model/index.ts";
import { asHeld, error, isWorking, NO_POLICY, warning } from "../../model/index.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { POLICY_KEYS, policies } from "./index.ts";
import type { PolicyLayer, Setting } from "./layer.ts";
import { clientRequirement, Invalid, ifValid } from "./layer.ts";
import { tooManyChecks } from "./pausing-filters.ts";

/** The layers around the routes of one host. */
export interface HostPolicy {
  /** The outermost comes first: the administrator's, then the Gateway's or the host's. */
  readonly layers: readonly PolicyLayer[];
  /** What the host sets on Envoy's virtual host, from `sharedByRoutes`. */
  readonly shared?: Policy | undefined;
  /** The host's own policies cannot be read at all, so none of its routes may serve. */
  readonly unreadable?: Invalid;
}

/** Merges the host's layers with the route's own. If an access control is invalid, the route answers 5xx. */
export function mergePolicy(route: Route, host: HostPolicy, own: PolicyLayer = route.policy): Route {
  const layers = [...host.layers, own];
  const merged = POLICY_KEYS.flatMap((key) => mergeOne(key, layers) ?? []);
  // In the order that a request meets them, since a message about a bypass names the first.
  const required = merged.toReversed().flatMap(({ requirements }) => requirements);
  const requirements = required.length > 0 ? [...required, ...route.requirements] : route.requirements;
  if (!isWorking(route)) return { ...route, requirements, policy: NO_POLICY };

  const fault = host.unreadable ?? firstFault(merged) ?? tooManyChecks(merged);
  if (fault)
    return asHeld({ ...route, requirements, problems: [...route.problems, problemOf(fault, route)] });

  const onRoute = merged.filter(({ key, setting }) => setting !== host.shared?.[key]);
  const policy: Policy =
    onRoute.length > 0 ? Object.fromEntries(onRoute.map(({ key, setting }) => [key, setting])) : NO_POLICY;
  const parts = route.action.kind === "weighted" ? route.action.actions : [];
  const upstreams = [{ policy }, ...parts].flatMap((part) => upstreamsOf(part.policy));
  return { ...route, requirements, policy, ...(upstreams.length > 0 && { policyUpstreams: upstreams }) };
}

/** The valid policies of a host's layer that its routes share. Undefined if there are none. */
export function sharedByRoutes(layer: PolicyLayer): Policy | undefined {
  const keys = POLICY_KEYS.filter((key) => policies[key].isSharedByRoutes && ifValid(layer[key]));
  return keys.length > 0 ? Object.fromEntries(keys.map((key) => [key, layer[key]])) : undefined;
}

interface Merged {
  readonly key: PolicyKey;
  readonly setting: unknown;
  readonly requirements: readonly Requirement[];
}

function mergeOne(key: PolicyKey, layers: readonly PolicyLayer[]): Merged | undefined {
  const descriptor: PolicyDescriptor<unknown> = policies[key];
  const setting = layers.reduce<unknown>(
    (outer, layer) => override(outer, layer[key], descriptor),
    undefined,
  );
  return setting ? { key, setting, requirements: requirementsOf(setting, descriptor) } : undefined;
}

function override<Value>(
  outer: Setting<Value>,
  inner: Setting<Value>,
  policy: PolicyDescriptor<Value>,
): Setting<Value> {
  if (inner === undefined || (inner instanceof Invalid && !policy.controlsAccess)) return outer;
  if (!policy.combine || !outer || !inner || inner instanceof Invalid) return inner;
  return outer instanceof Invalid ? outer : policy.combine(outer, inner);
}

/** An invalid access control counts too, or breaking one would let other namespaces bypass it. */
function requirementsOf<Value>(
  setting: Value | Invalid,
  policy: PolicyDescriptor<Value>,
): readonly Requirement[] {
  if (!policy.requirements) return [];
  const { name, isWaived } = policy;
  const requirements =
    setting instanceof Invalid
      ? (setting.requirements ?? [clientRequirement(name, { invalid: setting.message })])
      : policy.requirements(setting);
  return isWaived ? requirements.map((requirement) => ({ ...requirement, isWaived })) : requirements;
}

/** A fault in an object comes before one of the administrator's, since the route's owner can act on it. */
function firstFault(merged: readonly Merged[]): Invalid | undefined {
  const faults = merged.flatMap(({ setting }) => (setting instanceof Invalid ? setting : []));
  return faults.find(({ code }) => !code) ?? faults[0];
}

function problemOf({ code, message }: Invalid, { at }: Route): Problem {
  return code ? error(code, at, message) : warning("RouteError/HostNotServing", at, message);
}

function upstreamsOf(policy: Policy): PolicyUpstream[] {
  const ofOne = <Key extends PolicyKey>(key: Key): readonly PolicyUpstream[] => {
    const value = policy[key];
    return (value && policies[key].upstreams?.(value)) ?? [];
  };
  return POLICY_KEYS.flatMap(ofOne);
}
