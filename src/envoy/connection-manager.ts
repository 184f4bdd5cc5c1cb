import { any, type Message, wrap } from "../proto/index.ts";
import { accessLogs } from "./access-log.ts";
import { type EnvoySettings, timeout } from "./common.ts";
import { httpFilters } from "./filters/index.ts";

export const MANAGER = "envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager";
export const MANAGER_FILTER = "envoy.filters.network.http_connection_manager";

/** `routing` says where its routes come from. */
export function connectionManager(
  listener: { readonly label: string; readonly protocol: "http" | "https" },
  routing: Message<typeof MANAGER>,
  settings: EnvoySettings,
): Message<"envoy.config.listener.v3.Filter"> {
  return {
    name: MANAGER_FILTER,
    typed_config: any(MANAGER, {
      ...routing,
      ...timeouts(settings.timeouts),
      stat_prefix: listener.label,
      http_filters: httpFilters(),
      access_log: accessLogs(settings[listener.protocol].accessLog, settings),
      http_protocol_options: { accept_http_10: true, allow_chunked_length: settings.allowChunkedLength },
      use_remote_address: wrap(true),
      xff_num_trusted_hops: settings.trustedHops,
      preserve_external_request_id: true,
      normalize_path: wrap(true),
      merge_slashes: settings.mergeSlashes,
      strip_trailing_host_dot: settings.stripTrailingHostDot,
    }),
  };
}

function timeouts(configured: EnvoySettings["timeouts"]): Message<typeof MANAGER> {
  const { maxConnectionDuration: longest } = configured;
  return {
    request_timeout: timeout(configured.request),
    stream_idle_timeout: timeout(configured.streamIdle),
    delayed_close_timeout: timeout(configured.delayedClose),
    drain_timeout: timeout(configured.shutdownGracePeriod),
    common_http_protocol_options: {
      idle_timeout: timeout(configured.connectionIdle),
      // Here zero would mean "at once", and absent means "never".
      max_connection_duration: longest === Infinity ? undefined : timeout(longest),
    },
  };
}
