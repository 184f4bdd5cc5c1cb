import { createHash } from "node:crypto";
import type { Upstream, UpstreamTls } from "../../model/index.ts";
import { any, encode, type Message, wrap } from "../../proto/index.ts";
import { createResource, type Resource, type ResourceName, resourceMessages } from "../../proto/resource.ts";
import { lookupFamilies } from "../bootstrap.ts";
import { http1Options, http2Options } from "../codecs.ts";
import { type EnvoySettings, fromAds, timeout, wrapIfSet } from "../common.ts";
import { secretsOfUpstream } from "../secret.ts";
import { upstreamTls } from "../tls.ts";
import { circuitBreakers } from "./circuit-breakers.ts";
import { loadAssignment } from "./endpoints.ts";
import { extAuthSpellingFilters } from "./ext-auth-spellings.ts";
import { forwardAuthFilters } from "./forward-auth.ts";
import { FEW_HOPS } from "./hop-limit.ts";
import { jwksCacheFilters } from "./jwks-cache.ts";
import { balancing } from "./load-balancing.ts";
import { SENDING_PROXY_PROTOCOL } from "./proxy-protocol.ts";
import { slowWarming } from "./warming.ts";

type Cluster = Message<typeof resourceMessages.cluster>;

export const PROTOCOL_OPTIONS = "envoy.extensions.upstreams.http.v3.HttpProtocolOptions";
const CONNECT_TIMEOUT = 2000;

/** In seconds. It ends a quiet stream whose Pod has vanished, and keeps a NAT from forgetting an idle connection. */
const KEEPALIVE = { keepalive_time: wrap(45), keepalive_interval: wrap(5), keepalive_probes: wrap(9) };

/**
 * Routes that talk to one Service port in the same way share a cluster. The hash covers the names of the
 * model's fields, so renaming one renames clusters, and drains each listener that names such a cluster.
 */
export function clusterName(upstream: Upstream): string {
  const { namespace, service, port, http2, tls, idleTimeout, balancing: choice, dns, extension } = upstream;
  if (extension) return extension.cluster;
  const extras = choice || dns ? [choice, dns, upstream.endpoints] : [];
  if (upstream.revision) extras.push(upstream.revision);
  if (upstream.connectTimeout) extras.push(`connect ${upstream.connectTimeout}`);
  if (upstream.sendsProxyProtocol) extras.push("proxy protocol");
  if (upstream.forwardAuth) extras.push("forwardAuth");
  const isDefault = !http2 && !tls && idleTimeout === undefined && extras.length === 0;
  const options = isDefault ? "" : JSON.stringify([http2, asHashed(tls), String(idleTimeout), ...extras]);
  return `${namespace}/${service}/${port}/${createHash("sha1").update(options).digest("hex").slice(0, 10)}`;
}

/** The released names hash the CA under the key `authority`. A new content of the CA keeps the name. */
function asHashed(tls: UpstreamTls | undefined): object | undefined {
  if (!tls?.validation) return tls;
  const { ca, caVersion: _, ...subjects } = tls.validation;
  return { ...tls, validation: { authority: ca, ...subjects } };
}

export function cluster(upstream: Upstream, settings: EnvoySettings): Resource {
  const name = clusterName(upstream);
  const body = encode(resourceMessages.cluster, {
    name,
    alt_stat_name: upstream.extension ? name.split("/", 3).join("_") : statName(upstream),
    ...discovery(name, upstream, settings),
    ...balancing(upstream),
    connect_timeout: timeout(upstream.connectTimeout ?? connectTimeout(upstream, settings)),
    per_connection_buffer_limit_bytes: wrapIfSet(settings.clusters.bufferBytes),
    circuit_breakers: circuitBreakers(upstream, settings),
    upstream_connection_options: { tcp_keepalive: KEEPALIVE },
    transport_socket: upstream.sendsProxyProtocol
      ? SENDING_PROXY_PROTOCOL
      : upstream.tls && upstreamTls(upstream.tls, upstream.http2, settings),
    typed_extension_protocol_options: protocolOptions(upstream, settings),
  });
  return {
    companions: companionsOf(upstream),
    warming: slowWarming(upstream),
    ...createResource("cluster", name, body),
  };
}

export function statName({ namespace, service, port }: Upstream): string {
  return `${namespace}_${service}_${port}`;
}

/** A cluster stays warming until these arrive. */
export function companionsOf({ endpoints, tls, dns }: Upstream): ResourceName[] {
  return [...(dns ? [] : [{ type: "endpoints", name: endpoints } as const]), ...secretsOfUpstream(tls)];
}

function discovery(name: string, { dns, port, endpoints }: Upstream, settings: EnvoySettings): Cluster {
  if (!dns) return { type: "EDS", eds_cluster_config: { eds_config: fromAds, service_name: endpoints } };
  const family = dns.family ?? settings.clusters.dnsLookupFamily;
  return {
    // Only a LOGICAL_DNS cluster tries both address families for one connection.
    type: family === "all" ? "LOGICAL_DNS" : "STRICT_DNS",
    dns_lookup_family: lookupFamilies[family],
    upstream_bind_config: { socket_options: [FEW_HOPS] },
    load_assignment: loadAssignment(name, [{ address: dns.host, port, healthPort: dns.healthPort }]),
  };
}

/** Enough for a handshake inside a cluster. */
const SHORTEST_CONNECT = 250;

function connectTimeout(
  { extension }: Upstream,
  { timeouts: { connect = CONNECT_TIMEOUT } }: EnvoySettings,
): number {
  // The timeout of a call starts only once it has a connection.
  return Math.min(connect, Math.max(extension?.longestCall ?? Infinity, SHORTEST_CONNECT));
}

function protocolOptions(
  upstream: Upstream,
  settings: EnvoySettings,
): Cluster["typed_extension_protocol_options"] {
  const [{ http2, idleTimeout, extension }, { clusters }] = [upstream, settings];
  const http_filters =
    jwksCacheFilters(upstream) ?? forwardAuthFilters(upstream) ?? extAuthSpellingFilters(upstream);
  const common = {
    idle_timeout: timeout(idleTimeout),
    max_stream_duration: timeout(extension?.longestCall),
    max_requests_per_connection: extension ? undefined : wrapIfSet(clusters.requestsPerConnection),
    max_headers_count: wrap(clusters.headerCount),
    max_response_headers_kb: wrap(clusters.headersKb),
  };
  return {
    [PROTOCOL_OPTIONS]: any(PROTOCOL_OPTIONS, {
      common_http_protocol_options: common,
      http_filters,
      hash_policy: upstream.balancing?.hashesClientIp && [{ connection_properties: { source_ip: true } }],
      explicit_http_config: http2
        ? { http2_protocol_options: { ...http2Options, ...http2Windows(upstream, settings) } }
        : { http_protocol_options: http1Options(settings) },
    }),
  };
}

/** Enough inside a cluster, where a round trip takes about a millisecond. */
const NEARBY_WINDOW = 64 * 1024;
const LARGEST_WINDOW = 2 ** 31 - 1;

function http2Windows(
  { dns, extension }: Upstream,
  { clusters, connections }: EnvoySettings,
): Message<"envoy.config.core.v3.Http2ProtocolOptions"> {
  // Envoy reads an extension service's answers at once, and drops logs and traces that do not fit in the window.
  if (extension) return {};
  return {
    initial_stream_window_size: wrap(
      clusters.streamWindowBytes ?? (dns ? connections.streamWindowBytes : NEARBY_WINDOW),
    ),
    // All clients share this connection. With a smaller window, those that do not read would fill it and stall the others.
    initial_connection_window_size: wrap(LARGEST_WINDOW),
  };
}
