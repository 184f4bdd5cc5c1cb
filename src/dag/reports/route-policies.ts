/* What a RoutePolicy applies to. */
import { type GatewayRouteSpec, objectKey, type PolicyTargetRef, parentOfSet } from "../../api/index.ts";
import type { Graph, Reader, Source, Table } from "../../incremental/index.ts";
import {
  compareText,
  describeNoEndpoints,
  error,
  idOf,
  type ListenerSetReport,
  objectId,
  type PolicyAncestor,
  type PolicyTarget,
  type Problem,
  quote,
  type RoutePolicyReport,
  type RouteReport,
  splitObjectId,
  warning,
} from "../../model/index.ts";
import type { Inputs } from "../inputs/index.ts";
import { upstreamsOf } from "../policy/merge.ts";
import { controlsAccess, namesRoutePolicy, TARGET_TYPES, typeOfTarget } from "../policy/route-policies.ts";
import type { CompiledRoutePolicy } from "../policy/route-policy.ts";
import { describeKind } from "../refs/reference-grants.ts";

/** Each has only the objects that are ours. */
interface TargetReports {
  readonly httpProxies: Source<unknown>;
  readonly ingresses: Source<unknown>;
  readonly gateways: Source<unknown>;
  readonly listenerSets: Source<ListenerSetReport>;
  readonly gatewayRoutes: Table<RouteReport>;
}

/** An object that exists. It has no ancestors if it is another controller's. */
interface Found {
  readonly sectionNames: readonly (string | undefined)[];
  readonly ancestors: readonly PolicyAncestor[];
}

/** Any number of routes may name a policy, so its report lists only the first. */
const LISTED = 16;

export function defineRoutePolicyReports(
  graph: Graph,
  policies: Table<CompiledRoutePolicy>,
  inputs: Inputs,
  reports: TargetReports,
  hasEndpoints: Source<boolean>,
): Table<RoutePolicyReport> {
  const found = graph.derive((read, id) => findTarget(id, read, inputs, reports));
  const naming = graph.map(inputs.gatewayRoutes, (read, { metadata, spec }, id) => {
    const keys = namedIn(spec).map((name) => objectKey(metadata.namespace, name));
    return keys.length > 0 ? { keys, ancestors: read(found, id)?.ancestors ?? [] } : undefined;
  });
  const namedBy = graph.first(naming, ({ keys }, id) => keys.map((key) => [key, id]), LISTED);
  const uses = graph.distinct(naming, ({ keys, ancestors }) =>
    keys.flatMap((key) => ancestors.map((one) => [`${key} ${idOf(one)}`, { key, ancestor: one }] as const)),
  );
  const namedUnder = graph.group(uses, ({ key, ancestor }) => [[key, ancestor]]);

  return graph.map(policies, (read, policy, key) => {
    const { object, readyMode, isLoading } = policy;
    const checked = policy.targetRefs.map((ref, index) => checkTarget(policy, ref, index, read, found));
    const targets = [
      ...checked.flatMap(({ target }) => target ?? []),
      ...(read(namedBy, key) ?? []).map((id) => ({ object: id, isExtensionRef: true })),
    ];
    const ancestors = [...checked.flatMap((one) => one.ancestors ?? []), ...(read(namedUnder, key) ?? [])];
    // As Gateway API has it, a policy is accepted while one of its targets exists.
    const ofTargets = checked.flatMap(({ problem, isUnprotected }) => {
      if (!problem) return [];
      return targets.length === 0 || isUnprotected
        ? problem
        : warning(problem.code, problem.at, problem.message);
    });
    if (targets.length + ofTargets.length === 0) ofTargets.push(UNUSED);
    return {
      object,
      readyMode,
      isLoading,
      targets,
      ancestors: [...new Map(ancestors.map((one) => [idOf(one), one])).values()].sort((a, b) =>
        compareText(idOf(a), idOf(b)),
      ),
      notAccepted: [...ofTargets.filter(({ severity }) => severity === "error"), ...policy.notAccepted],
      problems: [...ofTargets, ...policy.problems],
      missingEndpoints: upstreamsOf(policy.content.layer).flatMap(({ upstream, isRequired }) =>
        isRequired && !read(hasEndpoints, upstream.endpoints) ? describeNoEndpoints(upstream) : [],
      ),
    };
  });
}

const UNUSED = error(
  "GatewayError/TargetNotFound",
  ["spec", "targetRefs"],
  "is empty, and no route names this policy in an ExtensionRef filter",
);

function namedIn({ rules }: GatewayRouteSpec): string[] {
  const names = rules
    .flatMap((rule) => [rule, ...rule.backendRefs].flatMap(({ filters = [] }) => filters))
    .flatMap(({ extensionRef }) => (extensionRef && namesRoutePolicy(extensionRef) ? extensionRef.name : []));
  return [...new Set(names)];
}

interface CheckedTarget {
  readonly target?: PolicyTarget;
  readonly ancestors?: readonly PolicyAncestor[];
  readonly problem?: Problem;
  /** The object exists, and the access control that is meant for a part of it applies to none. */
  readonly isUnprotected?: boolean;
}

function checkTarget(
  { object, content }: CompiledRoutePolicy,
  ref: PolicyTargetRef,
  index: number,
  read: Reader,
  found: Source<Found>,
): CheckedTarget {
  const { kind, name, sectionName, group = "" } = ref;
  const at = ["spec", "targetRefs", index];
  if (!typeOfTarget(ref)) {
    const meant = TARGET_TYPES.find((type) => type.kind === kind);
    const remedy = meant
      ? `its group is ${meant.group}`
      : "name a Gateway, a ListenerSet, an HTTPRoute, a GRPCRoute, an Ingress or an HTTPProxy";
    const message = `${describeKind({ group, kind })} cannot be a target; ${remedy}`;
    return { problem: error("GatewayError/Invalid", at, message), isUnprotected: controlsAccess(content) };
  }
  const id = objectId(kind, object.namespace, name);
  const { sectionNames, ancestors } = read(found, id) ?? {};
  const notFound = (fault: string): Problem =>
    error("GatewayError/TargetNotFound", at, `${kind} ${quote(name)} ${fault}`);
  if (!sectionNames) return { problem: notFound("does not exist") };
  if (sectionName === undefined || sectionNames.includes(sectionName))
    return { target: { object: id, sectionName }, ancestors };
  const isUnprotected = controlsAccess(content);
  const fault =
    kind === "Gateway" || kind === "ListenerSet"
      ? `has no listener named ${quote(sectionName)}, so the policy applies to none of its listeners`
      : `has no rule named ${quote(sectionName)}${isUnprotected ? ", so all its routes answer 5xx" : ""}`;
  return { problem: notFound(fault), ancestors, isUnprotected };
}

function findTarget(id: string, read: Reader, inputs: Inputs, reports: TargetReports): Found | undefined {
  const { kind, namespace, name } = splitObjectId(id);
  const key = objectKey(namespace, name);
  const itself = (report: unknown): PolicyAncestor[] => (report ? [{ kind, namespace, name }] : []);
  const namesOf = (sections: readonly { readonly name?: string | undefined }[]): Found["sectionNames"] =>
    sections.map((section) => section.name);
  const gatewayOfSet = (setKey: string): PolicyAncestor[] => {
    const set = read(inputs.listenerSets, setKey);
    const [ofNamespace = "", ofName = ""] = (set && parentOfSet(set))?.split("/") ?? [];
    return read(reports.listenerSets, setKey)
      ? [{ kind: "Gateway", namespace: ofNamespace, name: ofName }]
      : [];
  };
  if (kind === "HTTPProxy" || kind === "Ingress") {
    const row = kind === "Ingress" ? "ingresses" : "httpProxies";
    if (!read<unknown>(inputs[row], key)) return undefined;
    return { sectionNames: [], ancestors: itself(read(reports[row], key)) };
  }
  if (kind === "Gateway") {
    const listeners = read(inputs.gateways, key)?.spec.listeners;
    return listeners && { sectionNames: namesOf(listeners), ancestors: itself(read(reports.gateways, key)) };
  }
  if (kind === "ListenerSet") {
    const listeners = read(inputs.listenerSets, key)?.spec.listeners;
    return listeners && { sectionNames: namesOf(listeners), ancestors: gatewayOfSet(key) };
  }
  const rules = read(inputs.gatewayRoutes, id)?.spec.rules;
  const ancestors = (read(reports.gatewayRoutes, id)?.parents ?? []).flatMap(({ ref }) => {
    const parent = { kind: ref.kind, namespace: ref.namespace ?? namespace, name: ref.name };
    return ref.kind === "ListenerSet" ? gatewayOfSet(objectKey(parent.namespace, parent.name)) : parent;
  });
  return rules && { sectionNames: namesOf(rules), ancestors };
}
