/* The fields of a JSON access log, under the names that Contour's configuration has for them. */

export const LOG_METADATA = "envoy.access_loggers.file";

/** In a route's metadata: its name, if Envoy's name for it is taken, and the reason of the fault that it answers 5xx for. */
export const [ROUTE_KEY, REASON_KEY] = ["dev.bulkhead.route", "dev.bulkhead.reason"];

/** Where a route's name is, as operators of Envoy's COALESCE. */
export const ROUTE_SOURCES = [
  { command: "METADATA", param: `ROUTE:${LOG_METADATA}:${ROUTE_KEY}` },
  "ROUTE_NAME",
];

export const REASON_FORMAT = `%METADATA(ROUTE:${LOG_METADATA}:${REASON_KEY})%`;

/** An Envoy format for a part of the name of the object that routed a request. */
function routedBy(part: "kind" | "namespace" | "name"): string {
  return `%METADATA(ROUTE:${LOG_METADATA}:io.projectcontour.${part})%`;
}

const headerFields = ["request_id", "uber_trace_id", "user_agent", "x_forwarded_for", "x_trace_id"] as const;

const aliases = new Map<string, string>([
  ["@timestamp", "%START_TIME%"],
  ["ts", "%START_TIME%"],
  ["authority", "%REQ(:AUTHORITY)%"],
  ["method", "%REQ(:METHOD)%"],
  ["path", "%REQ(X-ENVOY-ORIGINAL-PATH?:PATH)%"],
  ["upstream_service_time", "%RESP(X-ENVOY-UPSTREAM-SERVICE-TIME)%"],
  ["bulkhead_route", `%COALESCE(${JSON.stringify({ operators: ROUTE_SOURCES })})%`],
  ["bulkhead_reason", REASON_FORMAT],
  ...headerFields.map(
    (name) => [name, `%REQ(${name.replace("request_id", "x_request_id").replaceAll("_", "-")})%`] as const,
  ),
  ...(["kind", "namespace", "name"] as const).map(
    (part) => [`contour_config_${part}`, routedBy(part)] as const,
  ),
]);

export const DEFAULT_LOG_FIELDS: readonly string[] = [
  ...["@timestamp", "authority", "method", "path", "protocol", "request_id", "requested_server_name"],
  ...[
    "user_agent",
    "x_forwarded_for",
    "uber_trace_id",
    "downstream_local_address",
    "downstream_remote_address",
  ],
  ...["response_code", "response_code_details", "response_flags", "grpc_status", "grpc_status_number"],
  ...["bytes_received", "bytes_sent", "duration"],
  ...["upstream_cluster", "upstream_host", "upstream_local_address", "upstream_service_time"],
  ...["contour_config_kind", "contour_config_namespace", "contour_config_name"],
  ...["bulkhead_route", "bulkhead_reason"],
];

export function isLogField(written: string): boolean {
  return aliases.has(written) || /^(?:[a-z0-9_]+|[^=]+=.+)$/s.test(written);
}

/** Parses `name=format`, an alias, or one of Envoy's command operators in lower case, into a name and a format. */
export function readLogField(written: string): readonly [string, string] {
  const equals = written.indexOf("=");
  if (equals > 0) return [written.slice(0, equals), written.slice(equals + 1)];
  return [written, aliases.get(written) ?? `%${written.toUpperCase()}%`];
}
