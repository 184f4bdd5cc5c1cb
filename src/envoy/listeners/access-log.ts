import { DEFAULT_LOG_FIELDS, REASON_FORMAT, readLogField } from "../../config/log-fields.ts";
import { extensionCluster } from "../../model/index.ts";
import { any, type Message, textStruct } from "../../proto/index.ts";
import type { EnvoySettings } from "../common.ts";
import { grpcService } from "../common.ts";
import { UNLESS_HINTED } from "../filters/access-log.ts";
import { ROUTE_COLUMNS } from "../routes/metadata.ts";
import { withClientAddresses } from "./client-addresses.ts";

type AccessLog = Message<"envoy.config.accesslog.v3.AccessLog">;
type Traffic = "Http" | "Tcp" | "Udp";

/** Envoy's own format, and then the object, its route, Envoy's cause of the response and ours. Parsers rely on it, so a new column goes last. */
const TEXT_FORMAT = [
  '[%START_TIME%] "%REQ(:METHOD)% %REQ(X-ENVOY-ORIGINAL-PATH?:PATH)% %PROTOCOL%" %RESPONSE_CODE% %RESPONSE_FLAGS%',
  "%BYTES_RECEIVED% %BYTES_SENT% %DURATION% %RESP(X-ENVOY-UPSTREAM-SERVICE-TIME)%",
  '"%REQ(X-FORWARDED-FOR)%" "%REQ(USER-AGENT)%" "%REQ(X-REQUEST-ID)%" "%REQ(:AUTHORITY)%" "%UPSTREAM_HOST%"',
  `${ROUTE_COLUMNS} "%RESPONSE_CODE_DETAILS%" "${REASON_FORMAT}"\n`,
].join(" ");

export function accessLogs(path: string, traffic: "Http" | "Tcp", settings: EnvoySettings): AccessLog[] {
  const logs = [...fileLogs(path, traffic, settings), ...serviceLogs(traffic, settings)];
  if (traffic === "Tcp") return logs;
  return logs.map(({ filter, ...log }) => ({
    ...log,
    filter: filter ? { and_filter: { filters: [filter, UNLESS_HINTED] } } : UNLESS_HINTED,
  }));
}

/** A line for each DNS query would drown the rest, so only sessions that fail are logged. */
export function udpAccessLogs(settings: EnvoySettings): AccessLog[] {
  return fileLogs(settings.http.accessLog, "Udp", settings).map((log) => ({
    ...log,
    filter: { response_flag_filter: {} },
  }));
}

/** Envoy drops the entries that the server does not accept in time, so no request waits for it. */
function serviceLogs(
  traffic: "Http" | "Tcp",
  { extensionServices: { accessLog } }: EnvoySettings,
): AccessLog[] {
  if (!accessLog) return [];
  const typed_config = any(`envoy.extensions.access_loggers.grpc.v3.${traffic}GrpcAccessLogConfig` as const, {
    common_config: {
      log_name: accessLog.logName,
      grpc_service: grpcService(extensionCluster(accessLog.service)),
      transport_api_version: "V3",
    },
  });
  return [{ name: `envoy.access_loggers.${traffic.toLowerCase()}_grpc`, typed_config }];
}

function fileLogs(path: string, traffic: Traffic, settings: EnvoySettings): AccessLog[] {
  // Envoy would format every line and then discard it. A custom format is still sent, so that Envoy validates it.
  const isDiscarded = path === "/dev/null" && !settings.accessLogFormat && !settings.accessLogFields;
  if (isDiscarded || settings.accessLogLevel === "disabled") return [];
  const log = any("envoy.extensions.access_loggers.file.v3.FileAccessLog", {
    path,
    log_format: formatOf(traffic, settings),
  });
  return [
    { name: "envoy.access_loggers.file", typed_config: log, filter: filterOf(settings.accessLogLevel) },
  ];
}

function formatOf(
  traffic: Traffic,
  settings: EnvoySettings,
): Message<"envoy.config.core.v3.SubstitutionFormatString"> {
  const { logsJson, accessLogFields = DEFAULT_LOG_FIELDS, accessLogFormat = TEXT_FORMAT } = settings;
  const adapt = (format: string): string =>
    withClientAddresses(traffic === "Tcp" ? withCloseReason(format) : format, settings);
  if (!logsJson) return { text_format_source: { inline_string: adapt(accessLogFormat) } };
  const fields = accessLogFields.map(readLogField);
  return {
    json_format: textStruct(fields.map(([name, format]) => [name, adapt(format)])),
  };
}

/** A TCP connection has no response, so its line says instead why Envoy closed it. */
function withCloseReason(format: string): string {
  return format.replaceAll("%RESPONSE_CODE_DETAILS%", "%DOWNSTREAM_LOCAL_CLOSE_REASON%");
}

function filterOf(level: EnvoySettings["accessLogLevel"]): AccessLog["filter"] {
  if (level === "info") return undefined;
  const value = {
    default_value: level === "critical" ? 500 : 300,
    runtime_key: "contour.accesslog.filter.status_code",
  };
  // A response flag marks what Envoy itself saw go wrong, whatever the status.
  return {
    or_filter: {
      filters: [{ status_code_filter: { comparison: { op: "GE", value } } }, { response_flag_filter: {} }],
    },
  };
}
