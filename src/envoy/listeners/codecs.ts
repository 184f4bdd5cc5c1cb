/* What a connection manager accepts from clients. */
import { ANY_HOST, isWildcard } from "../../model/index.ts";
import { type Message, wrap } from "../../proto/index.ts";
import { http1Options, http2Options } from "../codecs.ts";
import { wrapIfSet } from "../common.ts";
import type { ChainContext } from "../filters/filter.ts";
import { httpsTableHost } from "../routes/route-table.ts";

type ConnectionManager =
  Message<"envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager">;

/**
 * An upgrade is an offer, which a server may ignore, but Envoy answers 403 to those that it is not told to ignore.
 * RE2 has no negation, so this matches the tokens that differ from `websocket` in their length or their letters.
 */
const NOT_WEBSOCKET = "[ -~]{0,8}|[ -~]{10,}|[ -~]*[^websocktWEBSOCKT][ -~]*";

/** No object can have this name, so only a default backend or a route without a host name answers for it. */
const NO_HOST = "_";

export function downstreamCodecs(chain: ChainContext): ConnectionManager {
  const { settings } = chain;
  const { connections } = settings;
  return {
    codec_type: codecFor(settings.httpVersions),
    max_request_headers_kb: wrap(connections.headersKb),
    proxy_100_continue: settings.forwardsInformational && !authorizesByBody(chain),
    http_protocol_options: {
      ...http1Options(settings),
      accept_http_10: true,
      default_host_for_http_10: defaultHost(chain),
      allow_chunked_length: settings.allowChunkedLength,
      allow_custom_methods: true,
      ignore_http_11_upgrade: [{ safe_regex: { regex: NOT_WEBSOCKET } }],
    },
    http2_protocol_options: {
      ...http2Options,
      max_concurrent_streams: wrapIfSet(connections.concurrentStreams),
      initial_stream_window_size: wrap(connections.streamWindowBytes),
      initial_connection_window_size: wrap(connections.connectionWindowBytes),
    },
  };
}

function codecFor(versions: readonly string[]): ConnectionManager["codec_type"] {
  if (versions.length > 1) return undefined;
  return versions.includes("h2") ? "HTTP2" : "HTTP1";
}

/** Envoy then needs the body before it calls the backend, so it must answer `Expect: 100-continue` itself. */
function authorizesByBody({ extAuthServer, settings }: ChainContext): boolean {
  return Boolean(extAuthServer?.body ?? settings.extensionServices.authorization?.withRequestBody);
}

/** On a host's own filter chain, the SNI has already named the host. */
function defaultHost({ tables }: ChainContext): string {
  const host = tables && httpsTableHost(tables.name);
  return host && host !== ANY_HOST && !isWildcard(host) ? host : NO_HOST;
}
