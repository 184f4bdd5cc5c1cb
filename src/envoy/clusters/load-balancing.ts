import {
  type Backend,
  type HealthCheck,
  type OutlierDetection,
  probeTimeout,
  type SlowStart,
  totalWeight,
  type Upstream,
} from "../../model/index.ts";
import { duration, type Message, wrap } from "../../proto/index.ts";

type Cluster = Message<"envoy.config.cluster.v3.Cluster">;

const policies = { "least-request": "LEAST_REQUEST", random: "RANDOM", hash: "RING_HASH" } as const;

export function balancing(upstream: Upstream): Cluster {
  const { strategy, slowStart, healthCheck, outlierDetection } = upstream.balancing ?? {};
  return {
    lb_policy: strategy && policies[strategy],
    // Panic mode would send requests to endpoints that are known to be down.
    common_lb_config: { healthy_panic_threshold: { value: 0 } },
    ...(slowStart &&
      (strategy
        ? { least_request_lb_config: slowStartConfig(slowStart) }
        : { round_robin_lb_config: slowStartConfig(slowStart) })),
    outlier_detection: outlierDetection && outlierConfig(outlierDetection),
    // An endpoint that Kubernetes has removed goes at once, even if it still passes its health check.
    ...(healthCheck && {
      health_checks: [healthCheckConfig(healthCheck, upstream)],
      ignore_health_on_host_removal: true,
    }),
  };
}

function outlierConfig(detection: OutlierDetection): Cluster["outlier_detection"] {
  const { ejectOn, consecutiveErrors, baseEjectionTime, maxEjectionTime, maxEjectionPercent } = detection;
  return {
    consecutive_5xx: wrap(consecutiveErrors),
    consecutive_gateway_failure: wrap(consecutiveErrors),
    enforcing_consecutive_5xx: wrap(ejectOn === "5xx" ? 100 : 0),
    enforcing_consecutive_gateway_failure: wrap(ejectOn === "5xx" ? 0 : 100),
    // Envoy would otherwise also eject by comparing endpoints, which nobody asked for.
    enforcing_success_rate: wrap(0),
    // An ejection ends only at one of these sweeps.
    interval: duration(Math.min(baseEjectionTime, 10_000)),
    base_ejection_time: duration(baseEjectionTime),
    max_ejection_time: duration(Math.max(baseEjectionTime, maxEjectionTime)),
    max_ejection_percent: wrap(maxEjectionPercent),
  };
}

function slowStartConfig({
  window,
  aggression,
  leastPercent,
}: SlowStart): Cluster["round_robin_lb_config"] & object {
  return {
    slow_start_config: {
      slow_start_window: duration(window),
      aggression: { default_value: aggression, runtime_key: "contour.slowstart.aggression" },
      min_weight_percent: { value: leastPercent },
    },
  };
}

function healthCheckConfig(
  check: HealthCheck,
  { http2 }: Upstream,
): Message<"envoy.config.core.v3.HealthCheck"> {
  const { interval, failures, successes, http } = check;
  return {
    interval: duration(interval),
    timeout: duration(probeTimeout(check)),
    unhealthy_threshold: wrap(failures),
    healthy_threshold: wrap(successes),
    // Otherwise Envoy checks an idle cluster once a minute, and its first requests find a stale result.
    no_traffic_interval: duration(interval),
    ...(http
      ? {
          http_health_check: {
            path: http.path,
            host: http.host,
            expected_statuses: [...http.statuses],
            codec_client_type: http2 ? "HTTP2" : undefined,
          },
        }
      : { tcp_health_check: {} }),
  };
}

/** Envoy rejects weights whose sum exceeds 32 bits. Half of that leaves room for rounding up. */
export function weightScale(backends: readonly Pick<Backend, "weight">[]): number {
  const total = totalWeight(backends);
  // Weights may be fractions: a route without weights that splits a match divides 100 among its services.
  const precision = backends.every(({ weight }) => Number.isInteger(weight)) ? 1 : 1000;
  return Math.min(precision, 2 ** 31 / total);
}
