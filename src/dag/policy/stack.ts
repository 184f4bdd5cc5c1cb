/* The value of one policy on one route, from all the levels that set it. */
import type { PolicyKey, Requirement } from "../../model/index.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { policies } from "./index.ts";
import { clientRequirement, Invalid, type PolicyLayer, type Setting } from "./layer.ts";
import type { AppliedPolicy } from "./route-policy.ts";

/** Each list has the outermost first. */
export interface Levels {
  /** The administrator's, the host's own fields, and the route's own. */
  readonly layers: readonly PolicyLayer[];
  readonly routePolicies: readonly AppliedPolicy[];
  /** How many of those are the Gateway's, the listener's or the host's. */
  readonly ofHost: number;
}

export interface Stacked {
  readonly key: PolicyKey;
  readonly setting: unknown;
  readonly requirements: readonly Requirement[];
  /** The RoutePolicies that have a part in it. */
  readonly from: readonly AppliedPolicy[];
}

type Descriptor = PolicyDescriptor<unknown>;

export function stack(key: PolicyKey, levels: Levels): Stacked | undefined {
  const descriptor: Descriptor = policies[key];
  const { layers, routePolicies } = levels;
  const isLifted = key === "globalExtAuth" && routePolicies.some(({ optOut }) => optOut.includes(key));
  const own = isLifted ? undefined : innermost(layers, key, descriptor);
  const setting = routePolicies.filter(
    (policy, index) =>
      policy.layer[key] !== undefined && !isOptedOutOf(policy, key, routePolicies.slice(index)),
  );
  if (setting.length === 0)
    return own ? { key, setting: own, requirements: requirementsOf(own, descriptor), from: [] } : undefined;
  const addUp = descriptor.controlsAccess ? (descriptor.addUp ?? descriptor.combine) : undefined;
  return addUp ? addedUp(key, setting, own, addUp) : narrowest(key, setting, levels);
}

function isOptedOutOf(policy: AppliedPolicy, key: PolicyKey, later: readonly AppliedPolicy[]): boolean {
  const { target, sectionName, isExtensionRef } = policy.source;
  const isNarrower = ({ source }: AppliedPolicy): boolean =>
    source.target !== target ||
    source.sectionName !== sectionName ||
    source.isExtensionRef !== isExtensionRef;
  return policy.allowsOptOut && later.some((other) => other.optOut.includes(key) && isNarrower(other));
}

/** Each must pass. `own` is what the object's own fields come to, by their own rules. */
function addedUp(
  key: PolicyKey,
  setting: readonly AppliedPolicy[],
  own: unknown,
  addUp: (outer: unknown, inner: unknown) => unknown,
): Stacked | undefined {
  const from = setting.filter(({ layer }) => layer[key]);
  const values: unknown[] = [...from.map(({ layer }) => layer[key]), ...(own ? [own] : [])];
  if (values.length === 0) return undefined;
  return {
    key,
    setting: values.find((value) => value instanceof Invalid) ?? values.reduce(addUp),
    requirements: [
      ...from.flatMap((policy) => requirementsOfPolicy(policy, key)),
      ...(own ? requirementsOf(own, policies[key]) : []),
    ],
    from,
  };
}

/** At each level, an object's own field wins over a RoutePolicy. */
function narrowest(
  key: PolicyKey,
  setting: readonly AppliedPolicy[],
  { layers, routePolicies, ofHost }: Levels,
): Stacked | undefined {
  const descriptor: Descriptor = policies[key];
  const layersOf = (some: readonly AppliedPolicy[]): PolicyLayer[] =>
    some.filter((policy) => setting.includes(policy)).map(({ layer }) => layer);
  const around = layers.slice(0, -1);
  const all = [
    ...around.slice(0, 1),
    ...layersOf(routePolicies.slice(0, ofHost)),
    ...around.slice(1),
    ...layersOf(routePolicies.slice(ofHost)),
    ...layers.slice(-1),
  ];
  // Only opting out switches off a RoutePolicy's access control.
  const kept = descriptor.controlsAccess ? layersOf(setting).filter((layer) => layer[key]) : [];
  const value = innermost(all, key, descriptor) || innermost(kept, key, descriptor);
  if (!value) return undefined;
  // `combine` may also choose one level's value whole.
  const isMerged = !(value instanceof Invalid) && !all.some((layer) => layer[key] === value);
  const from = setting.filter(({ layer: { [key]: one } }) =>
    isMerged ? one && !(one instanceof Invalid) : one === value,
  );
  return { key, setting: value, requirements: requirementsOf(value, descriptor), from };
}

function innermost(layers: readonly PolicyLayer[], key: PolicyKey, descriptor: Descriptor): unknown {
  return layers.reduce<unknown>((outer, layer) => override(outer, layer[key], descriptor), undefined);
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

/** Every route below a policy has the same ones, and they may be large. */
const knownRequirements = new WeakMap<PolicyLayer, Map<PolicyKey, readonly Requirement[]>>();

/** A child that was granted a prefix may opt out there, although its parent's broader route does not. */
function requirementsOfPolicy(
  { layer, allowsOptOut }: AppliedPolicy,
  key: PolicyKey,
): readonly Requirement[] {
  const byKey = knownRequirements.get(layer) ?? new Map<PolicyKey, readonly Requirement[]>();
  const requirements =
    byKey.get(key) ??
    requirementsOf<unknown>(layer[key], policies[key]).map((one) =>
      allowsOptOut ? { ...one, isWaived: one.isWaived ?? "ifDelegated" } : one,
    );
  knownRequirements.set(layer, byKey.set(key, requirements));
  return requirements;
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
