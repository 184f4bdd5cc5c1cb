/* A Gateway that a BackendTLSPolicy's status has no room for sends nothing to that policy's backends. */
import { MAX_ANCESTORS, objectKey } from "../../api/index.ts";
import type { Graph, Reader, Source, Table } from "../../incremental/index.ts";
import { error, type Problem, type Upstream, warning } from "../../model/index.ts";
import type { Inputs } from "../inputs/index.ts";
import { type Ancestors, TOO_MANY_ANCESTORS } from "../policy/ancestors.ts";
import type { BackendTls } from "../refs/backend-tls.ts";
import type { CompiledRoute } from "./route.ts";
import { type Rule, upstreamsOf } from "./rule.ts";

interface AncestorStages {
  /** By the policy's key. */
  readonly ancestors: Table<Ancestors>;
  /** The keys of the policies that have no room for a Gateway, by that Gateway's key. */
  readonly fullPolicies: Source<readonly string[]>;
  readonly routes: Table<CompiledRoute>;
}

export function defineAncestorLimit(
  graph: Graph,
  written: Table<CompiledRoute>,
  backendTls: BackendTls,
  { services }: Inputs,
): AncestorStages {
  const gatewaysByService = defineGatewaysByService(graph, written);
  const ancestors = backendTls.defineAncestors((read, _kind, key) => read(gatewaysByService, key) ?? []);
  const fullPolicies = graph.group(ancestors, ({ leftOut }, policy) =>
    leftOut.map((gateway) => [gateway, policy]),
  );
  const policyOf = (read: Reader, { namespace, service, port, tls }: Upstream): string | undefined => {
    if (!tls?.validation) return undefined;
    const key = objectKey(namespace, service);
    const portName = read(services, key)?.ports.find(
      (one) => one.port === port && one.protocol === "TCP",
    )?.name;
    const policy = backendTls.policyFor(read, "Service", key, portName);
    return policy && objectKey(namespace, policy.name);
  };
  const routes = graph.map(written, (read, route) => {
    if (!route.rules.some((rule) => upstreamsOf(rule).some(({ tls }) => tls?.validation))) return route;
    const attachments = route.attachments.map((attachment) => {
      const full = read(fullPolicies, attachment.gateway);
      if (!full) return attachment;
      const fullPolicyOf = (upstream: Upstream): string | undefined => {
        const policy = policyOf(read, upstream);
        return full.find((one) => one === policy);
      };
      return { ...attachment, rules: route.rules.map((rule) => withoutBackends(rule, fullPolicyOf)) };
    });
    return { ...route, attachments };
  });
  return { ancestors, fullPolicies, routes };
}

export function warningsOfFullPolicies(policies: readonly string[] = []): Problem[] {
  return policies.map((policy) => warning(TOO_MANY_ANCESTORS, ["spec"], describeFull(policy)));
}

function describeFull(policy: string): string {
  return `BackendTLSPolicy ${policy} already has ${MAX_ANCESTORS} ancestors, so this Gateway cannot use its Service`;
}

function defineGatewaysByService(graph: Graph, routes: Table<CompiledRoute>): Source<readonly string[]> {
  const uses = graph.distinct(routes, ({ services, attachments }) =>
    attachments
      .filter(({ refusal }) => !refusal)
      .flatMap(({ gateway }) =>
        services.map((service) => [`${service} ${gateway}`, { service, gateway }] as const),
      ),
  );
  return graph.group(uses, ({ service, gateway }) => [[service, gateway]]);
}

/** The backends and mirrors for which `fullPolicyOf` returns a policy are treated like those that do not resolve. */
function withoutBackends(rule: Rule, fullPolicyOf: (upstream: Upstream) => string | undefined): Rule {
  const policies = new Set(upstreamsOf(rule).flatMap((upstream) => fullPolicyOf(upstream) ?? []));
  if (policies.size === 0) return rule;
  const targets = rule.targets.map(({ upstream, effects, ...rest }) => {
    const mirrors = effects.policy.mirrors?.filter((mirror) => !fullPolicyOf(mirror.upstream));
    return {
      ...rest,
      upstream: upstream && !fullPolicyOf(upstream) ? upstream : undefined,
      effects: mirrors ? { ...effects, policy: { ...effects.policy, mirrors } } : effects,
    };
  });
  const isHeld = !targets.some(({ upstream, effects }) => upstream || effects.redirect);
  const errors = [...policies].map((policy) => error(TOO_MANY_ANCESTORS, rule.at, describeFull(policy)));
  return {
    ...rule,
    targets: isHeld ? [] : targets,
    verdict: isHeld ? "held" : "degraded",
    problems: [...rule.problems, ...errors],
  };
}
