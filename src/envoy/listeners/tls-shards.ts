/*
 * Envoy reloads a listener as a whole, so `listener.tls-shards` spreads a TLS listener's filter chains over internal listeners.
 *
 *   socket ─▶ the listener ─▶ the shard that the SNI hashes to ─▶ the wildcards' listener, if no chain there has the name
 *
 * TLS ends in the host's own filter chain, which is the same in both layouts.
 */
import type { Listener } from "../../model/index.ts";
import { any, encode, type Message, textStruct, wrap } from "../../proto/index.ts";
import { createResource, digest, type Resource, resourceMessages } from "../../proto/resource.ts";
import { asUint32, type EnvoySettings, timeout, wrapIfSet } from "../common.ts";
import { type FilterStateValue, filterState, sharedAddresses } from "./client-addresses.ts";
import { listenerHead, listenerPiece, tlsInspector, UNKNOWN_CHAIN } from "./listener.ts";
import {
  POINTS_PER_SHARD,
  ringName,
  type TlsShards,
  tlsShardNames,
  tlsShardsOf,
  wildcardsName,
} from "./tls-shard-names.ts";

type FilterChain = Message<"envoy.config.listener.v3.FilterChain">;
type Cluster = Message<typeof resourceMessages.cluster>;

const SNI_KEY = "bulkhead.sni";

/**
 * The host's own filter chain decides how long a connection may be idle. But when that closes it, `tcp_proxy` waits for the client
 * to close its half too, and only this timeout ends that wait.
 */
const LONGEST_IDLE = 24 * 3_600_000;

/** A listener without hosts and without its internal listeners, in the configured layout. */
export function ownHead(listener: Listener, settings: EnvoySettings): Buffer {
  const shards = tlsShardsIn(listener, settings);
  if (!shards) return listenerHead(listener, settings);
  const state = [
    filterState(SNI_KEY, "%REQUESTED_SERVER_NAME%", "envoy.hashable_string"),
    ...sharedAddresses("socket", settings),
  ];
  return listenerHead(
    listener,
    settings,
    forwardingChain(ringName(shards), `${listener.label}_shards`, state, settings),
  );
}

function tlsShardsIn({ name, protocol }: Listener, settings: EnvoySettings): TlsShards | undefined {
  return protocol === "https" ? tlsShardsOf(name, settings) : undefined;
}

/** A listener's internal listeners without hosts, by name. */
export function internalHeads(
  listener: Listener,
  settings: EnvoySettings,
): (readonly [name: string, body: Buffer])[] {
  const shards = tlsShardsIn(listener, settings);
  if (!shards) return [];
  const wildcards = wildcardsName(shards);
  const statPrefix = `${listener.label}_wildcards`;
  const toWildcards = forwardingChain(wildcards, statPrefix, sharedAddresses("internal", settings), settings);
  const common = internalListener(listener, settings);
  const head = (name: string, stat_prefix: string, defaultChain: Buffer): [string, Buffer] => [
    name,
    Buffer.concat([encode(resourceMessages.listener, { name, stat_prefix }), common, defaultChain]),
  ];
  const ofShards = listenerPiece(toWildcards);
  return [
    head(wildcards, statPrefix, listenerPiece(UNKNOWN_CHAIN)),
    ...tlsShardNames(shards).map((shard) => head(shard, `${listener.label}_shards`, ofShards)),
  ];
}

function internalListener(owner: Listener, settings: EnvoySettings): Buffer {
  const originalDst = {
    name: "envoy.filters.listener.original_dst",
    typed_config: any("envoy.extensions.filters.listener.original_dst.v3.OriginalDst", {}),
  };
  return encode(resourceMessages.listener, {
    internal_listener: {},
    // Only the host's filter chain can ask a client to reconnect, so it has to drain whenever the listener in front of it does.
    metadata: { filter_metadata: { bulkhead: textStruct([["owner", digest(ownHead(owner, settings))]]) } },
    per_connection_buffer_limit_bytes: wrapIfSet(settings.connections.bufferBytes),
    listener_filters: [originalDst, tlsInspector()],
  });
}

function forwardingChain(
  cluster: string,
  stat_prefix: string,
  values: FilterStateValue[],
  { timeouts }: EnvoySettings,
): FilterChain {
  const proxy = any("envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy", {
    stat_prefix,
    cluster,
    hash_policy: [{ filter_state: { key: SNI_KEY } }],
    idle_timeout: timeout(Math.max(LONGEST_IDLE, timeouts.connectionIdle ?? 0, timeouts.streamIdle ?? 0)),
  });
  const state = any("envoy.extensions.filters.network.set_filter_state.v3.Config", {
    on_new_connection: values,
  });
  return {
    name: "forward",
    filters: [
      { name: "envoy.filters.network.set_filter_state", typed_config: state },
      { name: "envoy.filters.network.tcp_proxy", typed_config: proxy },
    ],
  };
}

/** The clusters that lead to the internal listeners. */
export function tlsShardClusters(listener: Listener, settings: EnvoySettings): Resource[] {
  const shards = tlsShardsIn(listener, settings);
  if (!shards) return [];
  const points = wrap(shards.count * POINTS_PER_SHARD);
  const ring: Cluster = {
    lb_policy: "RING_HASH",
    ring_hash_lb_config: { minimum_ring_size: points, maximum_ring_size: points },
  };
  return [
    internalCluster(ringName(shards), tlsShardNames(shards), ring, settings),
    internalCluster(wildcardsName(shards), [wildcardsName(shards)], {}, settings),
  ];
}

function internalCluster(
  name: string,
  listeners: readonly string[],
  balancing: Cluster,
  { connections }: EnvoySettings,
): Resource {
  const lb_endpoints = listeners.map((server_listener_name, shard) => ({
    endpoint: { address: { envoy_internal_address: { server_listener_name } } },
    metadata: { filter_metadata: { "envoy.lb": textStruct([["hash_key", String(shard)]]) } },
  }));
  const unlimited = wrap(asUint32(Infinity));
  const rawBuffer = {
    name: "envoy.transport_sockets.raw_buffer",
    typed_config: any("envoy.extensions.transport_sockets.raw_buffer.v3.RawBuffer", {}),
  };
  const body = encode(resourceMessages.cluster, {
    ...balancing,
    name,
    type: "STATIC",
    load_assignment: { cluster_name: name, endpoints: [{ lb_endpoints }] },
    per_connection_buffer_limit_bytes: wrapIfSet(connections.bufferBytes),
    // The limits on connections are the listener's.
    circuit_breakers: { thresholds: [{ max_connections: unlimited, max_pending_requests: unlimited }] },
    transport_socket: {
      name: "envoy.transport_sockets.internal_upstream",
      typed_config: any("envoy.extensions.transport_sockets.internal_upstream.v3.InternalUpstreamTransport", {
        transport_socket: rawBuffer,
      }),
    },
  });
  return createResource("cluster", name, body);
}
