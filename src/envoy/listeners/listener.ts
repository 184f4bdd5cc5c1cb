import {
  ANY_HOST,
  type Host,
  type Listener,
  plainHttp,
  type TableSet,
  type Termination,
} from "../../model/index.ts";
import { any, embed, encode, fieldNumber, type Message, wrap } from "../../proto/index.ts";
import {
  awaitedFromAds,
  type EnvoySettings,
  settingsOf,
  settingsOn,
  socketAddress,
  timeout,
  wrapIfSet,
} from "../common.ts";
import type { ChainContext } from "../filters/filter.ts";
import { httpsTableName } from "../routes/route-table.ts";
import { shardedRouting } from "../routes/shards.ts";
import { downstreamTls } from "../tls.ts";
import { connectionManager } from "./connection-manager.ts";
import {
  chainPolicyMarkers,
  globalMarkers,
  l4Markers,
  markerFilters,
  tlsMarkers,
  trustMarker,
} from "./markers.ts";
import { tcpProxy } from "./tcp-proxy.ts";
import { ANY_DATAGRAM, udpProxy } from "./udp-proxy.ts";

const LISTENER = "envoy.config.listener.v3.Listener";
type FilterChain = Message<"envoy.config.listener.v3.FilterChain">;
type ListenerFilter = Message<"envoy.config.listener.v3.ListenerFilter">;

/** A filter chain without filters closes the connection. */
export const UNKNOWN_CHAIN: FilterChain = { name: "unknown" };

/** A listener without hosts. Appending a `listenerPiece` to these bytes adds a filter chain. */
export function listenerHead(
  listener: Listener,
  general: EnvoySettings,
  defaultChain: FilterChain = UNKNOWN_CHAIN,
): Buffer {
  const { fleet, name, label, protocol, address, port, readsProxyProtocol } = listener;
  const settings = settingsOn(listener, settingsOf(fleet, general));
  const { connections } = settings;
  if (protocol === "udp") {
    return encode(LISTENER, {
      name,
      address: socketAddress(address, port, "UDP"),
      udp_listener_config: { downstream_socket_config: ANY_DATAGRAM },
      listener_filters: [udpProxy(name, label, settings)],
    });
  }
  return encode(LISTENER, {
    name,
    address: socketAddress(address, port),
    socket_options: [...tcpKeepalive(), ...qualityOfService(address, connections)],
    per_connection_buffer_limit_bytes: wrapIfSet(connections.bufferBytes),
    connection_balance_config: connections.exactBalance ? { exact_balance: {} } : undefined,
    listener_filters: [
      ...((readsProxyProtocol ?? settings.useProxyProtocol) ? [proxyProtocol()] : []),
      ...(protocol === "https" ? [tlsInspector()] : []),
    ],
    // This chain gets the connections that match no host.
    filter_chains: [
      protocol === "http"
        ? {
            filters: [
              ...markerFilters(globalMarkers(settings)),
              connectionManager({ label, protocol }, shardedRouting(name), {
                settings,
                tables: plainHttp(name).tables,
              }),
            ],
          }
        : defaultChain,
    ],
  });
}

export function listenerPiece(chain: FilterChain): Buffer {
  return embed(fieldNumber(LISTENER, "filter_chains"), encode("envoy.config.listener.v3.FilterChain", chain));
}

/** A held host keeps a chain, with no filters. Otherwise a wildcard would answer for it. */
export function hostChain(host: Host, label: string, settings: EnvoySettings): FilterChain {
  const { name, https, l4 } = host;
  const closed = { name, filter_chain_match: chainMatch(host) };
  const termination = https?.termination;
  if (https && !termination) return closed;
  if (l4) {
    if (l4.backends.length === 0) return closed;
    return {
      ...closed,
      ...(termination && terminateTls(termination, [], settings)),
      filters: [...markerFilters(l4Markers(l4, termination)), tcpProxy(l4, label, settings)],
    };
  }
  const tables = https?.sharedChain?.tables ?? { name: httpsTableName(name), isSharded: false };
  return termination
    ? { ...closed, ...httpsChain(termination, label, { ...https?.chainPolicy, tables, settings }) }
    : closed;
}

export function httpsChain(
  termination: Termination,
  label: string,
  chain: ChainContext & { readonly tables: TableSet },
): FilterChain {
  const { tables, settings } = chain;
  const routing = tables.isSharded
    ? shardedRouting(tables.name)
    : { rds: { route_config_name: tables.name, config_source: awaitedFromAds } };
  const { forwarded: details, trust } = termination.clientValidation ?? {};
  const forwarding = details && {
    forward_client_cert_details: "SANITIZE_SET" as const,
    set_current_client_cert_details: { ...details, subject: details.subject ? wrap(true) : undefined },
  };
  return {
    ...terminateTls(termination, [...settings.httpVersions], settings),
    filters: [
      ...markerFilters([
        ...tlsMarkers(termination),
        ...(trust ? [trustMarker(trust)] : []),
        ...chainPolicyMarkers(chain),
        ...globalMarkers(settings),
      ]),
      connectionManager({ label, protocol: "https" }, { ...routing, ...forwarding }, chain),
    ],
  };
}

function terminateTls(termination: Termination, alpn: string[], settings: EnvoySettings): FilterChain {
  const { tlsHandshake } = settings.timeouts;
  return {
    transport_socket: downstreamTls(termination, alpn, settings),
    transport_socket_connect_timeout: tlsHandshake === Infinity ? undefined : timeout(tlsHandshake),
  };
}

/** The listener's default chain matches everything, so even the catch-all host needs some condition. */
function chainMatch({ name, l4 }: Host): FilterChain["filter_chain_match"] {
  if (name !== ANY_HOST) return { server_names: [name] };
  return { transport_protocol: l4?.transport === "tcp" ? "raw_buffer" : "tls" };
}

export function tlsInspector(): ListenerFilter {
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

/** Keeps load balancers from dropping an idle connection. The option numbers are Linux's. */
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

/** The kernel refuses an IPv6 option on an IPv4 socket. */
function qualityOfService(
  address: string,
  { typeOfService, trafficClass }: EnvoySettings["connections"],
): Message<"envoy.config.core.v3.SocketOption">[] {
  const options = [
    { description: "IP_TOS", level: 0, name: 1, int_value: typeOfService },
    {
      description: "IPV6_TCLASS",
      level: 41,
      name: 67,
      int_value: address.includes(":") ? trafficClass : undefined,
    },
  ];
  return options.flatMap((option) =>
    option.int_value ? { ...option, state: "STATE_LISTENING" as const } : [],
  );
}
