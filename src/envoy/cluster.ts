import { createHash } from "node:crypto";
import type { ConnectionLimits, Upstream } from "../model/index.ts";
import { any, encode, type Message, wrap } from "../proto/index.ts";
import { createResource, type Resource, type ResourceName, resourceMessages } from "../proto/resource.ts";
import { type EnvoySettings, fromAds, timeout } from "./common.ts";
import { secretsOfUpstream } from "./secret.ts";
import { upstreamTls } from "./tls.ts";

type Cluster = Message<typeof resourceMessages.cluster>;

export const PROTOCOL_OPTIONS = "envoy.extensions.upstreams.http.v3.HttpProtocolOptions";
const CONNECT_TIMEOUT = 2000;

/** Routes that talk to one Service port in the same way share a cluster. */
export function clusterName({ namespace, service, port, http2, tls, idleTimeout }: Upstream): string {
  const isPlain = !http2 && !tls && idleTimeout === undefined;
  const manner = isPlain ? "" : JSON.stringify([http2, tls, String(idleTimeout)]);
  return `${namespace}/${service}/${port}/${createHash("sha1").update(manner).digest("hex").slice(0, 10)}`;
}

export function cluster(upstream: Upstream, settings: EnvoySettings): Resource {
  const name = clusterName(upstream);
  const { connect = CONNECT_TIMEOUT } = settings.timeouts;
  const body = encode(resourceMessages.cluster, {
    name,
    alt_stat_name: `${upstream.namespace}_${upstream.service}_${upstream.port}`,
    type: "EDS",
    eds_cluster_config: { eds_config: fromAds, service_name: upstream.endpoints },
    connect_timeout: timeout(connect === Infinity ? CONNECT_TIMEOUT : connect),
    // Panic mode would send requests to endpoints that are known to be down.
    common_lb_config: { healthy_panic_threshold: { value: 0 } },
    circuit_breakers: upstream.limits && circuitBreakers(upstream.limits),
    transport_socket: upstream.tls && upstreamTls(upstream.tls, upstream.http2),
    typed_extension_protocol_options: protocolOptions(upstream),
  });
  return { ...createResource("cluster", name, body), companions: companionsOf(upstream) };
}

/** A cluster stays warming until these arrive. */
export function companionsOf({ endpoints, tls }: Upstream): ResourceName[] {
  return [{ type: "endpoints", name: endpoints }, ...secretsOfUpstream(tls)];
}

function protocolOptions({ http2, idleTimeout }: Upstream): Cluster["typed_extension_protocol_options"] {
  if (!http2 && idleTimeout === undefined) return undefined;
  return {
    [PROTOCOL_OPTIONS]: any(PROTOCOL_OPTIONS, {
      common_http_protocol_options: { idle_timeout: timeout(idleTimeout) },
      explicit_http_config: http2 ? { http2_protocol_options: {} } : { http_protocol_options: {} },
    }),
  };
}

function circuitBreakers(limits: ConnectionLimits): Cluster["circuit_breakers"] {
  const limit = (value: number | undefined): { value: number } | undefined =>
    value ? wrap(value) : undefined;
  return {
    thresholds: [
      {
        max_connections: limit(limits.connections),
        max_pending_requests: limit(limits.pendingRequests),
        max_requests: limit(limits.requests),
        max_retries: limit(limits.retries),
        track_remaining: true,
      },
    ],
    per_host_thresholds: [{ max_connections: limit(limits.connectionsPerEndpoint) }],
  };
}
