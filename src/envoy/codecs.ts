/* The options of Envoy's HTTP codecs that are the same towards clients and towards backends. */
import { any, type Message, wrap } from "../proto/index.ts";
import type { EnvoySettings } from "./common.ts";

export type Http1Options = Message<"envoy.config.core.v3.Http1ProtocolOptions">;
export type Http2Options = Message<"envoy.config.core.v3.Http2ProtocolOptions">;

const PRESERVE_CASE: Http1Options["header_key_format"] = {
  stateful_formatter: {
    name: "preserve_case",
    typed_config: any(
      "envoy.extensions.http.header_formatters.preserve_case.v3.PreserveCaseFormatterConfig",
      {
        forward_reason_phrase: true,
      },
    ),
  },
};

export function http1Options({ headerCase, http1Trailers }: EnvoySettings): Http1Options {
  return {
    enable_trailers: http1Trailers,
    header_key_format: headerCase === "preserve" ? PRESERVE_CASE : undefined,
  };
}

export const http2Options: Http2Options = {
  // A CDN's connection, like ours to a backend, carries many users' requests. One malformed message must not end them all.
  override_stream_error_on_invalid_http_message: wrap(true),
  // Some libraries send a frame for each empty write, and by default Envoy closes the connection at the second.
  max_consecutive_inbound_frames_with_empty_payload: wrap(100),
};
