import { any, type Message } from "../../proto/index.ts";

export const SENDING_PROXY_PROTOCOL: Message<"envoy.config.core.v3.TransportSocket"> = {
  name: "envoy.transport_sockets.upstream_proxy_protocol",
  typed_config: any("envoy.extensions.transport_sockets.proxy_protocol.v3.ProxyProtocolUpstreamTransport", {
    config: { version: "V1" },
    transport_socket: {
      name: "envoy.transport_sockets.raw_buffer",
      typed_config: any("envoy.extensions.transport_sockets.raw_buffer.v3.RawBuffer", {}),
    },
  }),
};
