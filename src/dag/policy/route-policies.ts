/* Which RoutePolicies apply to an object, or to a part of it. */
import {
  type ObjectReference,
  objectKey,
  type PolicyTargetRef,
  type ResourceType,
  resources,
} from "../../api/index.ts";
import type { Graph, Reader, Table } from "../../incremental/index.ts";
import {
  type CrashListener,
  describeObject,
  idOf,
  type ObjectId,
  objectId,
  quote,
  ROUTE_POLICY,
  splitObjectId,
} from "../../model/index.ts";
import { contextIn, type Dependencies } from "../context.ts";
import { byAge } from "../hosts/age.ts";
import { MAX_SIZE, sumOf, TOO_LARGE } from "../hosts/size.ts";
import { POLICY_KEYS, policies } from "./index.ts";
import { Invalid } from "./layer.ts";
import {
  type AppliedPolicy,
  type CompiledRoutePolicy,
  compileRoutePolicy,
  type PolicyContent,
} from "./route-policy.ts";
import { defineUnreadablePolicies } from "./unreadable.ts";

export interface RoutePolicies {
  /** Those that name exactly this object and section, the oldest last. */
  on(read: Reader, target: ObjectId, sectionName?: string): readonly AppliedPolicy[];
  /** Those that name the object, whole or any section of it. */
  onAnyPartOf(read: Reader, target: ObjectId): readonly AppliedPolicy[];
  /** For an `ExtensionRef` of `route`. Undefined if its namespace has no such policy. */
  named(read: Reader, route: ObjectId, name: string): AppliedPolicy | undefined;
}

export const NO_POLICIES: readonly AppliedPolicy[] = [];

/** For the stages that come before RoutePolicies. */
export const BEFORE_ROUTE_POLICIES: RoutePolicies = {
  on: () => NO_POLICIES,
  onAnyPartOf: () => NO_POLICIES,
  named: () => undefined,
};

/** An access control closes the connections of a TLSRoute, a TCPRoute or a UDPRoute, which is safer than not attaching. */
export const TARGET_TYPES: readonly ResourceType[] = [
  resources.gateway,
  resources.listenerSet,
  resources.httpRoute,
  resources.grpcRoute,
  resources.tlsRoute,
  resources.tcpRoute,
  resources.udpRoute,
  resources.ingress,
  resources.httpProxy,
];

/** No target is in the core group, so an empty group is an absent one. */
export function typeOfTarget({ group, kind }: PolicyTargetRef): ResourceType | undefined {
  return TARGET_TYPES.find((type) => type.kind === kind && (!group || group === type.group));
}

export function namesRoutePolicy({ group, kind }: ObjectReference): boolean {
  return group === resources.routePolicy.group && kind === resources.routePolicy.kind;
}

export function defineRoutePolicies(
  graph: Graph,
  earlier: Dependencies,
  onCrash: CrashListener,
): { routePolicies: RoutePolicies; compiled: Table<CompiledRoutePolicy> } {
  const compiled = graph.map(earlier.inputs.routePolicies, (read, policy) =>
    compileRoutePolicy(policy, contextIn(policy.metadata.namespace, read, earlier), onCrash),
  );
  const byTarget = graph.group(compiled, (policy) =>
    [...byTargetKey(policy)].map(([key, applied]) => [key, { age: policy.age, applied }] as const),
  );
  const readable = graph.map(byTarget, (_read, entries) =>
    entries.toSorted((a, b) => byAge(b, a)).flatMap((entry) => entry.applied),
  );
  const unreadable = graph.distinct(defineUnreadablePolicies(graph, earlier.inputs), (standIns, target) => [
    [target, standIns],
    ...standIns.map((one) => [targetKey(target, one.source.sectionName), [one]] as const),
  ]);
  const ordered = graph.merge<readonly AppliedPolicy[]>(readable, unreadable);
  const routePolicies: RoutePolicies = {
    on: (read, target, sectionName) => read(ordered, targetKey(target, sectionName)) ?? NO_POLICIES,
    onAnyPartOf: (read, target) => read(ordered, target) ?? NO_POLICIES,
    named(read, route, name) {
      const policy = read(compiled, objectKey(splitObjectId(route).namespace, name));
      return policy && applied(policy, { target: route, isExtensionRef: true });
    },
  };
  return { routePolicies, compiled };
}

/** A policy may name several sections of one object, and the same one twice. */
function byTargetKey(policy: CompiledRoutePolicy): Map<string, AppliedPolicy[]> {
  const byKey = new Map<string, AppliedPolicy[]>();
  for (const { kind, name, sectionName } of policy.targetRefs.filter(typeOfTarget)) {
    const target = objectId(kind, policy.object.namespace, name);
    if (byKey.has(targetKey(target, sectionName))) continue;
    const one = applied(policy, { target, sectionName });
    byKey.set(targetKey(target, sectionName), [one]);
    byKey.set(target, [...(byKey.get(target) ?? []), one]);
  }
  return byKey;
}

function targetKey(target: ObjectId, sectionName?: string): string {
  return sectionName === undefined ? `whole ${target}` : `section ${target} ${sectionName}`;
}

function applied(
  { object, content }: CompiledRoutePolicy,
  place: Omit<AppliedPolicy["source"], "policy" | "generation">,
): AppliedPolicy {
  return { source: { policy: idOf(object), generation: object.generation, ...place }, ...content };
}

const NO_CONTENT: PolicyContent = { layer: {}, fault: undefined, allowsOptOut: false, optOut: [], size: 0 };

/** Stands for a policy that a route is known to need, and that we do not have. `reason` follows the policy's name. */
export function absentPolicy(name: string, target: ObjectId, reason: string): AppliedPolicy {
  const policy = objectId(ROUTE_POLICY, splitObjectId(target).namespace, name);
  const fault = new Invalid(`answers 5xx while ${describeObject(policy)} ${reason}`);
  return { source: { policy, generation: 0, target }, ...NO_CONTENT, fault };
}

export function controlsAccess({ layer, fault }: PolicyContent): boolean {
  return Boolean(fault) || POLICY_KEYS.some((key) => layer[key] && policies[key].controlsAccess);
}

/**
 * The policies of an HTTPProxy, an Ingress or a Gateway API route, whose rules have these names. If an access control names
 * a rule that does not exist, any rule may be the one that was meant, so they all answer 5xx.
 */
export function policiesOfObject(
  target: ObjectId,
  { read, routePolicies }: { readonly read: Reader; readonly routePolicies: RoutePolicies },
  ruleNames: readonly (string | undefined)[] = [],
): readonly AppliedPolicy[] {
  const all = routePolicies.onAnyPartOf(read, target);
  if (all.every(({ source }) => source.sectionName === undefined)) return all;
  return all.flatMap((policy) => {
    const { sectionName, ...whole } = policy.source;
    if (sectionName === undefined || ruleNames.includes(sectionName)) return policy;
    const message = `answers 5xx while ${describeObject(whole.policy)} has the sectionName ${quote(sectionName)}, which names no rule here`;
    return controlsAccess(policy) ? { source: whole, ...NO_CONTENT, fault: new Invalid(message) } : [];
  });
}

/** Of `policiesOfObject`, those for one rule. The narrower come last. */
export function policiesOfRule(all: readonly AppliedPolicy[], name: string | undefined): AppliedPolicy[] {
  const withSection = (section: string | undefined): AppliedPolicy[] =>
    all.filter(({ source }) => source.sectionName === section);
  return [...withSection(undefined), ...(name === undefined ? [] : withSection(name))];
}

/** What these add to each route, in bytes. */
export function sizeOfPolicies(...lists: (readonly AppliedPolicy[] | undefined)[]): number {
  return sumOf(lists, (list = NO_POLICIES) => sumOf(list, ({ size }) => size));
}

/** `bytes` is what RoutePolicies add to all the routes of one object. */
export function faultIfTooLarge(bytes: number): Invalid | undefined {
  if (bytes <= MAX_SIZE) return undefined;
  return new Invalid(
    `answers 5xx, because with its RoutePolicies on each route the object ${TOO_LARGE}; split it`,
  );
}
