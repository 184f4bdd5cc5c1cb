/* The RoutePolicies of a listener, of a rule and of a rule's backends. */
import type { ObjectReference } from "../../api/index.ts";
import {
  idOf,
  isWorking,
  objectId,
  type Policy,
  quote,
  type Route,
  uniqueProblems,
  type WeightedAction,
} from "../../model/index.ts";
import type { ClusterContext } from "../context.ts";
import type { Findings } from "../findings.ts";
import { type HostPolicy, mergePolicy } from "../policy/merge.ts";
import { absentPolicy, namesRoutePolicy } from "../policy/route-policies.ts";
import type { AppliedPolicy } from "../policy/route-policy.ts";
import { describeKind } from "../refs/reference-grants.ts";
import type { ActiveListener } from "./active-listeners.ts";
import type { GatewayContext } from "./context.ts";

/** A ListenerSet's listeners are under its Gateway's policies too. */
export function policiesOfListener(
  { owner, name, gatewayNamespace, gatewayName }: ActiveListener,
  { read, routePolicies }: ClusterContext,
): AppliedPolicy[] {
  const targets = new Set([objectId("Gateway", gatewayNamespace, gatewayName), owner]);
  return [
    ...[...targets].flatMap((target) => routePolicies.on(read, target)),
    ...routePolicies.on(read, owner, name),
  ];
}

/** A missing policy is an error. It is still listed, so that no other namespace can serve paths below the rule. */
export function resolveExtensionRef(
  ref: ObjectReference,
  { read, routePolicies, object }: GatewayContext,
  findings: Findings,
): AppliedPolicy[] {
  if (!namesRoutePolicy(ref)) {
    findings.error(
      "GatewayError/InvalidKind",
      `${describeKind(ref)} is not a filter that Bulkhead knows; only RoutePolicy.bulkhead.dev is`,
    );
    return [];
  }
  const policy = routePolicies.named(read, idOf(object), ref.name);
  if (!policy) findings.error("GatewayError/PolicyNotFound", `RoutePolicy ${quote(ref.name)} does not exist`);
  return [policy ?? absentPolicy(ref.name, idOf(object), "does not exist")];
}

/** An action with its own filters, and the RoutePolicies below the listener's. */
export interface WithPolicies {
  readonly policy: Policy;
  readonly routePolicies: readonly AppliedPolicy[];
}

/** Each part of a weighted action is merged like a route of its own, so that its filters cannot replace an access control. */
export function mergeWeighted(
  route: Route,
  parts: readonly (WeightedAction["actions"][number] & WithPolicies)[],
  host: HostPolicy,
  ofRule: readonly AppliedPolicy[],
): Route {
  const whole = mergePolicy(route, host, route.policy, ofRule);
  if (!isWorking(whole)) return whole;
  const merged = parts.map((part) => {
    const own = mergePolicy({ ...route, action: part.action }, host, part.policy, part.routePolicies);
    const action = own.action.kind === "weighted" ? part.action : own.action;
    return { own, part: { weight: part.weight, action, policy: own.policy } };
  });
  const routes = merged.map(({ own }) => own);
  const sources = new Map(
    routes
      .flatMap(({ policySources = [] }) => policySources)
      .map((source) => [`${source.policy} ${source.target} ${source.sectionName}`, source]),
  );
  const upstreams = [whole, ...routes].flatMap(({ policyUpstreams = [] }) => policyUpstreams);
  const serving = routes.filter((own) => own.action.kind !== "respond");
  return {
    ...whole,
    verdict: routes.every(isWorking) ? whole.verdict : serving.length > 0 ? "degraded" : "held",
    action: { kind: "weighted", actions: merged.map(({ part }) => part) },
    problems: uniqueProblems([whole, ...routes].flatMap(({ problems }) => problems)),
    requirements: (serving[0] ?? whole).requirements.filter(({ key }) =>
      serving.every(({ requirements }) => requirements.some((other) => other.key === key)),
    ),
    ...(sources.size > 0 && { policySources: [...sources.values()] }),
    ...(upstreams.length > 0 && { policyUpstreams: upstreams }),
  };
}
