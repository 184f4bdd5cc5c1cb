/* The way of a request to a host: the listener, the filter chain, and the route table. */
import { DEFAULT_FLEET, type Host, type L4Proxy, type Listener, type TableSet } from "../../model/index.ts";
import { closeness, hostNameIn } from "./matching.ts";
import type { HttpRequest } from "./request.ts";

export type Arrival =
  | { readonly kind: "routes"; readonly host: Host; readonly side: "plain" | "secure" }
  | { readonly kind: "stream"; readonly host: Host; readonly l4: L4Proxy }
  /** Without a status, the connection is closed. */
  | {
      readonly kind: "refused";
      readonly status?: number;
      readonly reason: string;
      readonly host?: Host;
      readonly chain?: Host;
    };

/** `hosts` and `listeners` are those of one fleet. */
export function arrive(
  request: HttpRequest,
  listeners: readonly Listener[],
  hosts: readonly Host[],
): Arrival {
  const listener = listenerFor(request, listeners);
  if (!listener) return { kind: "refused", reason: `nothing listens on port ${request.port}` };
  if (listener.protocol !== "tcp" && (listener.protocol === "https") !== request.isTls)
    return {
      kind: "refused",
      reason: `port ${request.port} is for ${request.isTls ? "plain HTTP" : "TLS"}`,
    };
  if (listener.protocol === "http")
    return inTables({ name: listener.name, isSharded: true }, [], request, hosts);
  const chained = hosts.filter(({ https, l4 }) => {
    const node = https ?? l4;
    return node?.listener === listener.name && node.verdict !== "dropped" && l4?.verdict !== "dropped";
  });
  const host = closest(chained, request.serverName);
  if (!host)
    return {
      kind: "refused",
      reason: `no host has TLS for the name ${request.serverName}, so the handshake fails`,
    };
  const arrival = throughChain(host, chained, request, hosts);
  return arrival.kind === "refused" ? { ...arrival, chain: host } : arrival;
}

/** What stands in front of the default fleet may publish its two listeners on any port. */
function listenerFor({ port, isTls }: HttpRequest, listeners: readonly Listener[]): Listener | undefined {
  return (
    listeners.find(({ gatewayPort, protocol }) => gatewayPort === port && protocol !== "udp") ??
    listeners.find(
      ({ fleet, gatewayPort, protocol }) =>
        fleet === DEFAULT_FLEET && !gatewayPort && protocol === (isTls ? "https" : "http"),
    )
  );
}

function closest<Named extends { readonly name: string }>(
  candidates: readonly Named[],
  name: string,
): Named | undefined {
  return candidates
    .filter((one) => closeness(one.name, name) >= 0)
    .sort((a, b) => closeness(b.name, name) - closeness(a.name, name))[0];
}

function throughChain(
  host: Host,
  chained: readonly Host[],
  request: HttpRequest,
  hosts: readonly Host[],
): Arrival {
  const { https, l4 } = host;
  if (https && !https.termination)
    return { kind: "refused", host, reason: `the TLS of ${host.name} does not work, so the handshake fails` };
  if (l4) return { kind: "stream", host, l4 };
  if (https?.sharedChain)
    return inTables(https.sharedChain.tables, https.sharedChain.misdirected, request, hosts);
  return closest(chained, hostNameIn(request)) === host
    ? { kind: "routes", host, side: "secure" }
    : misdirected(request);
}

function inTables(
  tables: TableSet,
  sentAway: readonly string[],
  request: HttpRequest,
  hosts: readonly Host[],
): Arrival {
  const members = hosts.filter(
    ({ http, fallback }) => http?.tables.name === tables.name || fallback?.tables.name === tables.name,
  );
  const found = closest<Host | { name: string }>(
    [...members, ...sentAway.map((name) => ({ name }))],
    hostNameIn(request),
  );
  if (!found)
    return {
      kind: "refused",
      status: 404,
      reason: `no host has the name ${hostNameIn(request)} on this listener`,
    };
  if (!("routes" in found)) return misdirected(request);
  return { kind: "routes", host: found, side: found.http?.tables.name === tables.name ? "plain" : "secure" };
}

function misdirected(request: HttpRequest): Arrival {
  return {
    kind: "refused",
    status: 421,
    reason: `the connection was made for ${request.serverName}, and ${hostNameIn(request)} belongs on another`,
  };
}
