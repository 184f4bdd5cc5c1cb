/*
 * Envoy's UDP proxy has no weighted clusters. So each UDP listener has one cluster of its own, and the backends'
 * weights go on that cluster's endpoints.
 */
import { type Endpoint, type L4Proxy, totalWeight } from "../../model/index.ts";
import { any, encode, type Message, wrap } from "../../proto/index.ts";
import { createResource, type Resource, resourceMessages } from "../../proto/resource.ts";
import { endpointSet } from "../clusters/endpoints.ts";
import { type EnvoySettings, fromAds, timeout } from "../common.ts";
import { udpAccessLogs } from "./access-log.ts";

export type UdpBackends = Pick<L4Proxy, "listener" | "backends" | "lostWeight">;

/** The discard port, for the share of the backends that have no endpoint. */
const NOWHERE: Endpoint = { address: "127.0.0.1", port: 9 };

/** By default Envoy drops a datagram of over 1,500 bytes. */
export const ANY_DATAGRAM = { max_rx_datagram_size: wrap(65_535) };

/** The name of the cluster, and of its endpoints. */
export function udpClusterName(listener: string): string {
  return `datagrams:${listener}`;
}

export function udpProxy(
  listener: string,
  label: string,
  settings: EnvoySettings,
): Message<"envoy.config.listener.v3.ListenerFilter"> {
  const route = any("envoy.extensions.filters.udp.udp_proxy.v3.Route", { cluster: udpClusterName(listener) });
  return {
    name: "envoy.filters.udp_listener.udp_proxy",
    typed_config: any("envoy.extensions.filters.udp.udp_proxy.v3.UdpProxyConfig", {
      stat_prefix: label,
      idle_timeout: timeout(settings.timeouts.udpIdle),
      upstream_socket_config: ANY_DATAGRAM,
      access_log: udpAccessLogs(settings),
      matcher: { on_no_match: { action: { name: "route", typed_config: route } } },
    }),
  };
}

export function udpCluster({ listener }: UdpBackends, { connections }: EnvoySettings): Resource {
  const name = udpClusterName(listener);
  const body = encode(resourceMessages.cluster, {
    name,
    type: "EDS",
    eds_cluster_config: { eds_config: fromAds },
    circuit_breakers: { thresholds: [{ max_connections: wrap(connections.udpSessions) }] },
  });
  return { ...createResource("cluster", name, body), companions: [{ type: "endpoints", name }] };
}

export function udpEndpoints(udp: UdpBackends, endpointsOf: (key: string) => readonly Endpoint[]): Resource {
  return endpointSet(
    udpClusterName(udp.listener),
    sharesOf(udp, endpointsOf).map(({ endpoint, share }) => ({ ...endpoint, share })),
  );
}

interface Share {
  readonly endpoint: Endpoint;
  readonly share: number;
}

function sharesOf(
  { backends, lostWeight }: UdpBackends,
  endpointsOf: (key: string) => readonly Endpoint[],
): Share[] {
  const groups = [
    ...backends.map(({ upstream, weight }) => ({ weight, endpoints: endpointsOf(upstream.endpoints) })),
    ...(lostWeight > 0 ? [{ weight: lostWeight, endpoints: [] }] : []),
  ];
  const total = totalWeight(groups);
  // Envoy keeps only the first of two entries with one address.
  const shares = new Map<string, Share>();
  for (const { weight, endpoints } of groups) {
    const targets = endpoints.length > 0 ? endpoints : [NOWHERE];
    for (const endpoint of targets) {
      const key = `${endpoint.address} ${endpoint.port}`;
      shares.set(key, { endpoint, share: (shares.get(key)?.share ?? 0) + weight / total / targets.length });
    }
  }
  return [...shares.values()];
}
