/*
 * An internal listener's connection comes from Envoy itself, so the client's addresses travel with it as filter state.
 * The `original_dst` listener filter restores the remote and the local address. Nothing restores the direct ones.
 */
import { readLogField } from "../../config/log-fields.ts";
import type { Message } from "../../proto/index.ts";
import type { EnvoySettings } from "../common.ts";

export type FilterStateValue =
  Message<"envoy.extensions.filters.common.set_filter_state.v3.FilterStateValue">;

const PEER = "DOWNSTREAM_DIRECT_REMOTE_ADDRESS_WITHOUT_PORT";

/** The IP address at the other end of the socket, whatever the PROXY protocol says: as an address, and as text. */
export const [PEER_KEY, PEER_TEXT_KEY] = ["bulkhead.peer", keyOf(PEER)];

const DIRECT_OPERATOR = /%(DOWNSTREAM_DIRECT_(?:REMOTE|LOCAL)_(?:ADDRESS|ADDRESS_WITHOUT_PORT|PORT))%/g;

/** What a listener passes on with a connection. An internal one has the direct addresses only from the listener before it. */
export function sharedAddresses(from: "socket" | "internal", settings: EnvoySettings): FilterStateValue[] {
  const direct = (key: string, operator: string): string =>
    from === "socket" ? `%${operator}%` : `%FILTER_STATE(${key}:PLAIN)%`;
  const values = [
    filterState("envoy.filters.listener.original_dst.remote_ip", "%DOWNSTREAM_REMOTE_ADDRESS%"),
    filterState("envoy.filters.listener.original_dst.local_ip", "%DOWNSTREAM_LOCAL_ADDRESS%"),
    filterState(PEER_KEY, direct(PEER_TEXT_KEY, PEER), "envoy.network.ip"),
    ...[...new Set([PEER, ...loggedOperators(settings)])].map((operator) =>
      filterState(keyOf(operator), direct(keyOf(operator), operator), "envoy.string"),
    ),
  ];
  // With TRANSITIVE they would go on to the backends, and give each client a connection pool of its own.
  return values.map((value) => ({ ...value, shared_with_upstream: "ONCE" }));
}

export function filterState(object_key: string, format: string, factory_key?: string): FilterStateValue {
  return { object_key, factory_key, format_string: { text_format_source: { inline_string: format } } };
}

/** An access log's format, changed to print the same direct addresses on an internal listener as on a socket. */
export function withClientAddresses(format: string, { tlsShards }: EnvoySettings): string {
  if (tlsShards === 0) return format;
  return format.replace(DIRECT_OPERATOR, (_match, operator: string) => {
    const operators = [{ command: "FILTER_STATE", param: `${keyOf(operator)}:PLAIN` }, operator];
    return `%COALESCE(${JSON.stringify({ operators })})%`;
  });
}

function loggedOperators({ accessLogFormat = "", accessLogFields = [] }: EnvoySettings): string[] {
  const formats = [accessLogFormat, ...accessLogFields.map((field) => readLogField(field)[1])];
  return formats.flatMap((format) => [...format.matchAll(DIRECT_OPERATOR)].flatMap(([, name]) => name ?? []));
}

function keyOf(operator: string): string {
  return `bulkhead.${operator.toLowerCase()}`;
}
