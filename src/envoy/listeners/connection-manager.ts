import type { Scheme } from "../../model/index.ts";
import { any, type Message, wrap } from "../../proto/index.ts";
import { type EnvoySettings, earlyMutation, timeout, wrapIfSet } from "../common.ts";
import type { ChainContext } from "../filters/filter.ts";
import { keepForwardedFor, setsServerByHost } from "../filters/forwarded-headers.ts";
import { removeSpellingsOfEnvoyHeaders } from "../filters/header-spellings.ts";
import { httpFilters } from "../filters/index.ts";
import { tracingConfig } from "../filters/tracing.ts";
import { accessLogs } from "./access-log.ts";
import { downstreamCodecs } from "./codecs.ts";

export const MANAGER = "envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager";
export const MANAGER_FILTER = "envoy.filters.network.http_connection_manager";

/** `routing` says where its routes come from. */
export function connectionManager(
  listener: { readonly label: string; readonly protocol: Scheme },
  routing: Message<typeof MANAGER>,
  chain: ChainContext,
): Message<"envoy.config.listener.v3.Filter"> {
  const { settings } = chain;
  return {
    name: MANAGER_FILTER,
    typed_config: any(MANAGER, {
      ...routing,
      ...limits(settings),
      ...downstreamCodecs(chain),
      stat_prefix: listener.label,
      early_header_mutation_extensions: [
        ...(routing.early_header_mutation_extensions ?? []),
        ...(settings.headersWithUnderscores === "allow"
          ? [earlyMutation(...removeSpellingsOfEnvoyHeaders)]
          : []),
        ...(settings.servesIngressNginx ? [keepForwardedFor] : []),
      ],
      http_filters: httpFilters(chain),
      server_header_transformation:
        serverHeaders[setsServerByHost(settings) ? "pass_through" : settings.serverHeader],
      tracing: tracingConfig(settings),
      access_log: accessLogs(settings[listener.protocol].accessLog, "Http", settings),
      use_remote_address: wrap(true),
      xff_num_trusted_hops: settings.trustedHops,
      preserve_external_request_id: true,
      normalize_path: wrap(true),
      merge_slashes: settings.mergeSlashes,
      strip_trailing_host_dot: settings.stripTrailingHostDot,
    }),
  };
}

const serverHeaders = {
  overwrite: undefined,
  append_if_absent: "APPEND_IF_ABSENT",
  pass_through: "PASS_THROUGH",
} as const;

const underscoreActions = { allow: undefined, drop: "DROP_HEADER", reject: "REJECT_REQUEST" } as const;

function limits({
  timeouts: configured,
  connections,
  headersWithUnderscores,
}: EnvoySettings): Message<typeof MANAGER> {
  const { maxConnectionDuration: longest } = configured;
  return {
    request_timeout: timeout(configured.request),
    request_headers_timeout: timeout(configured.requestHeaders),
    stream_idle_timeout: timeout(configured.streamIdle),
    delayed_close_timeout: timeout(configured.delayedClose),
    drain_timeout: timeout(configured.shutdownGracePeriod),
    common_http_protocol_options: {
      headers_with_underscores_action: underscoreActions[headersWithUnderscores],
      max_headers_count: wrap(connections.headerCount),
      max_requests_per_connection: wrapIfSet(connections.requestsPerConnection),
      idle_timeout: timeout(configured.connectionIdle),
      // Here zero would mean "at once", and absent means "never".
      max_connection_duration: longest === Infinity ? undefined : timeout(longest),
    },
  };
}
