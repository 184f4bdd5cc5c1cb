import type { HTTPHealthCheckPolicy, SlowStartPolicy, TCPHealthCheckPolicy } from "../../api/index.ts";
import { type HealthCheck, LONGEST_PROBE, type LoadBalancing, type SlowStart } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { boundTimeout, DEFAULT_TIMEOUTS, describeDuration } from "../limits.ts";
import { hasControlCharacter, LARGEST_UINT32 } from "../text.ts";
import { FORWARDING, type PolicyDescriptor } from "./descriptor.ts";
import { withBalancing, withUpstreams } from "./forwarding.ts";
import { allowsSlowStart } from "./load-balancing.ts";
import { readTimeout } from "./timeouts.ts";

const FAULT = "RouteError/HealthCheckPolicyInvalid";

export const healthCheck: PolicyDescriptor<HealthCheck> = {
  name: "health checks",
  fields: ["healthCheckPolicy"],
  ...FORWARDING,
  sharedInSplit: () => undefined,
  read: ({ healthCheckPolicy }, context, findings) => readHealthCheck(healthCheckPolicy, context, findings),
  applyTo: (route, check) =>
    withUpstreams(route, (upstream) =>
      upstream.balancing?.healthCheck === check ? upstream : withBalancing(upstream, { healthCheck: check }),
    ),
  describe: ({ http, interval }) =>
    `each endpoint is probed at ${http?.path} every ${describeDuration(interval)}`,
};

/** `owner` is the route, the RoutePolicy or the TCP proxy. */
export function readHealthCheck(
  policy: HTTPHealthCheckPolicy | TCPHealthCheckPolicy | undefined,
  { limits }: Context,
  owner: Findings,
): HealthCheck | undefined {
  if (!policy) return undefined;
  const findings = owner.at("healthCheckPolicy");
  const count = (field: keyof TCPHealthCheckPolicy): number => {
    const value = policy[field] ?? 0;
    if (value < 0 || value > LARGEST_UINT32)
      findings.at(field).error(FAULT, `must be from 0 to ${LARGEST_UINT32}`);
    return value;
  };
  return {
    interval:
      boundTimeout(
        count("intervalSeconds") * 1000 || undefined,
        "healthCheckInterval",
        limits,
        findings.at("intervalSeconds"),
      ) ?? DEFAULT_TIMEOUTS.healthCheckInterval,
    timeout: readProbeTimeout(count("timeoutSeconds"), limits, findings.at("timeoutSeconds")),
    failures: count("unhealthyThresholdCount") || 3,
    successes: count("healthyThresholdCount") || 2,
    http: "path" in policy ? readProbe(policy, findings) : undefined,
  };
}

function readProbeTimeout(seconds: number, limits: Context["limits"], findings: Findings): number {
  const written = seconds * 1000 || undefined;
  const timeout = boundTimeout(written, "healthCheck", limits, findings) ?? DEFAULT_TIMEOUTS.healthCheck;
  if (written && timeout > LONGEST_PROBE) {
    const longest = describeDuration(LONGEST_PROBE);
    findings.warn(
      "LimitError/ValueClamped",
      `a probe that takes over ${longest} would hold up Envoy, so ${longest} is used`,
    );
  }
  return timeout;
}

function readProbe(
  { path, host, expectedStatuses: statuses = [] }: HTTPHealthCheckPolicy,
  findings: Findings,
): HealthCheck["http"] {
  if (path === "" || hasControlCharacter(path))
    findings.at("path").error(FAULT, "must be a path, such as /healthz");
  if (hasControlCharacter(host ?? "")) findings.at("host").error(FAULT, "holds a control character");
  for (const [index, { start, end }] of statuses.entries()) {
    if (start >= end)
      findings.at("expectedStatuses", index).error(FAULT, "is empty; end is the first status past the range");
  }
  return { path, host: host || "contour-envoy-healthcheck", statuses };
}

export function readSlowStart(
  policy: SlowStartPolicy | undefined,
  strategy: LoadBalancing["strategy"],
  service: Findings,
): SlowStart | undefined {
  if (!policy) return undefined;
  const [findings, code] = [service.at("slowStartPolicy"), "ServiceError/SlowStartInvalid"] as const;
  if (!allowsSlowStart(strategy))
    findings.error(code, "needs the strategy RoundRobin or WeightedLeastRequest");
  const window = readTimeout(policy.window, findings.at("window"), code);
  const aggression = Number(policy.aggression);
  if (!Number.isFinite(aggression)) findings.at("aggression").error(code, "must be a number, such as 1.0");
  return window ? { window, aggression: aggression || 1, leastPercent: policy.minWeightPercent } : undefined;
}
