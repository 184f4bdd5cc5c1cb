/* Decides whether a route's last valid spec protects everything that the new one does. When in doubt, the answer is no. */
import { dequal } from "dequal";
import type { FilterSpec, GatewayRouteSpec, RuleSpec } from "../../api/index.ts";
import { idOf } from "../../model/index.ts";
import { controlsAccess } from "../policy/route-policies.ts";
import type { GatewayContext } from "./context.ts";
import { mayControlAccess } from "./filters.ts";

export function whyUnsafe(
  older: GatewayRouteSpec,
  newer: GatewayRouteSpec,
  { read, routePolicies, object }: GatewayContext,
): string | undefined {
  const [before = [], after = []] = [older, newer].map(({ rules }) => rules.flatMap(accessFiltersOf));
  if (!dequal(before, after))
    return "it adds a filter that may be an access control, and the last valid spec protects less";
  const rulesDiffer =
    after.length > 0 ||
    routePolicies
      .onAnyPartOf(read, idOf(object))
      .some((policy) => policy.source.sectionName && (controlsAccess(policy) || policy.optOut.length > 0));
  // An edit to any rule's match can move requests to a rule that is protected more.
  const layoutOf = ({ rules }: GatewayRouteSpec): unknown[] =>
    rules.map((rule) => [rule.name, rule.matches, accessFiltersOf(rule)]);
  return rulesDiffer && !dequal(layoutOf(older), layoutOf(newer))
    ? "it changes which requests get which access controls, and the last valid spec may protect less"
    : undefined;
}

function accessFiltersOf(rule: RuleSpec): FilterSpec[] {
  return [rule, ...rule.backendRefs].flatMap(({ filters = [] }) => filters).filter(mayControlAccess);
}
