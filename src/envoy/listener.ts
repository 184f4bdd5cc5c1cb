import type { Https, Listener } from "../model/index.ts";
import { any, embed, encode, fieldNumber, type Message } from "../proto/index.ts";
import { awaitedFromAds, type EnvoySettings, socketAddress } from "./common.ts";
import { connectionManager } from "./connection-manager.ts";
import { httpsTableName } from "./route-table.ts";
import { shardedRouting } from "./shards.ts";
import { downstreamTls } from "./tls.ts";

const LISTENER = "envoy.config.listener.v3.Listener";
type FilterChain = Message<"envoy.config.listener.v3.FilterChain">;
type ListenerFilter = Message<"envoy.config.listener.v3.ListenerFilter">;

/** A listener without hosts. Appending a `listenerPiece` to these bytes adds a filter chain. */
export function listenerHead(listener: Listener, settings: EnvoySettings): Buffer {
  const isTls = listener.protocol === "https";
  return encode(LISTENER, {
    name: listener.name,
    address: socketAddress(listener.address, listener.port),
    socket_options: tcpKeepalive(),
    listener_filters: [
      ...(settings.useProxyProtocol ? [proxyProtocol()] : []),
      ...(isTls ? [tlsInspector()] : []),
    ],
    // A chain without filters closes the connection, which is what an unknown SNI should get.
    filter_chains: [
      isTls
        ? { name: "unknown" }
        : { filters: [connectionManager(listener, shardedRouting(listener.name), settings)] },
    ],
  });
}

export function listenerPiece(chain: FilterChain): Buffer {
  return embed(fieldNumber(LISTENER, "filter_chains"), encode("envoy.config.listener.v3.FilterChain", chain));
}

/** A held host keeps a chain, with no filters. Otherwise a wildcard would answer for it. */
export function tlsChain(
  hostName: string,
  { listener, termination }: Pick<Https, "listener" | "termination">,
  settings: EnvoySettings,
): FilterChain {
  const chain = { name: hostName, filter_chain_match: { server_names: [hostName] } };
  if (!termination) return chain;
  const rds = { route_config_name: httpsTableName(hostName), config_source: awaitedFromAds };
  return {
    ...chain,
    transport_socket: downstreamTls(termination, settings),
    filters: [connectionManager({ name: listener, protocol: "https" }, { rds }, settings)],
  };
}

function tlsInspector(): ListenerFilter {
  return {
    name: "envoy.filters.listener.tls_inspector",
    typed_config: any("envoy.extensions.filters.listener.tls_inspector.v3.TlsInspector", {}),
  };
}

function proxyProtocol(): ListenerFilter {
  return {
    name: "envoy.filters.listener.proxy_protocol",
    typed_config: any("envoy.extensions.filters.listener.proxy_protocol.v3.ProxyProtocol", {}),
  };
}

/** Keeps load balancers from forgetting an idle connection. The numbers are Linux's. */
function tcpKeepalive(): Message<"envoy.config.core.v3.SocketOption">[] {
  const [SOL_SOCKET, IPPROTO_TCP] = [1, 6];
  const options = [
    { description: "SO_KEEPALIVE", level: SOL_SOCKET, name: 9, int_value: 1 },
    { description: "TCP_KEEPIDLE", level: IPPROTO_TCP, name: 4, int_value: 45 },
    { description: "TCP_KEEPINTVL", level: IPPROTO_TCP, name: 5, int_value: 5 },
    { description: "TCP_KEEPCNT", level: IPPROTO_TCP, name: 6, int_value: 9 },
  ];
  return options.map((option) => ({ ...option, state: "STATE_LISTENING" }));
}
