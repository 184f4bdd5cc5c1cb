import { limitsIn } from "../../config/index.ts";
import type { CircuitBreakers, Upstream } from "../../model/index.ts";
import type { Message } from "../../proto/index.ts";
import { type EnvoySettings, wrapIfSet } from "../common.ts";
import { RETRY_BUDGET } from "../filters/retry.ts";

/** Each websocket, event stream and TCP connection counts for as long as it is open, so Envoy's 1,024 are soon used up. */
const DEFAULT_THRESHOLD = 100_000;

/** Whoever limits a backend's connections wants the excess refused, and not queued. */
const SHORT_QUEUE = 1024;

/** A threshold comes from the Service or ExtensionService, or else from the configuration, or else is our default. */
export function circuitBreakers(
  { limits: own = {}, namespace }: Upstream,
  settings: EnvoySettings,
): Message<"envoy.config.cluster.v3.CircuitBreakers"> {
  const configured = settings.clusters.limits;
  const written = (name: keyof CircuitBreakers): number | undefined =>
    Math.max(own[name] ?? 0, 0) || configured[name];
  const bound = limitsIn(settings.limits, namespace).bounds.circuitBreakers?.max || Infinity;
  const threshold = (
    name: keyof CircuitBreakers,
    byDefault = DEFAULT_THRESHOLD,
  ): ReturnType<typeof wrapIfSet> => wrapIfSet(written(name) ?? Math.min(byDefault, bound));
  const limitsConnections = written("connections") ?? written("connectionsPerEndpoint");
  const isAnyWritten = [...Object.values(own), ...Object.values(configured)].some(Boolean);
  return {
    thresholds: [
      {
        max_connections: threshold("connections"),
        max_pending_requests: threshold("pendingRequests", limitsConnections ? SHORT_QUEUE : undefined),
        max_requests: threshold("requests"),
        max_retries: wrapIfSet(written("retries")),
        retry_budget: written("retries") ? undefined : RETRY_BUDGET,
        // These gauges cost memory for each cluster.
        track_remaining: isAnyWritten || undefined,
      },
    ],
    per_host_thresholds: isAnyWritten
      ? [{ max_connections: wrapIfSet(written("connectionsPerEndpoint")) }]
      : [],
  };
}
