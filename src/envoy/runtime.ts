import type { Listener } from "../model/index.ts";
import { encode } from "../proto/index.ts";
import { createResource, type Resource, resourceMessages } from "../proto/resource.ts";
import { RUNTIME_LAYER } from "./bootstrap.ts";
import type { EnvoySettings } from "./common.ts";

/**
 * Envoy forbids fragments on every UDP listener, as QUIC needs, and so drops an answer that is larger than the MTU.
 * A socket option could allow them, but when one changes, Envoy 1.40 loses half of the datagrams while the old socket drains.
 */
const UDP_FRAGMENTS = { "envoy.reloadable_features.udp_set_do_not_fragment": { boolValue: false } };

/** The settings that Envoy accepts only as runtime values. */
export function runtimeLayer(
  listeners: readonly Listener["name"][],
  { connections }: EnvoySettings,
): Resource {
  const values = [
    ["http.max_requests_per_io_cycle", connections.requestsPerIoCycle] as const,
    ...listeners.map(
      (name) =>
        [
          `envoy.resource_limits.listener.${name}.connection_limit`,
          connections.connectionsPerListener,
        ] as const,
    ),
  ];
  const fields = Object.fromEntries(
    values.flatMap(([key, numberValue]) => (numberValue ? [[key, { numberValue }]] : [])),
  );
  return createResource(
    "runtime",
    RUNTIME_LAYER,
    encode(resourceMessages.runtime, {
      name: RUNTIME_LAYER,
      layer: { fields: { ...fields, ...UDP_FRAGMENTS } },
    }),
  );
}

/** These make Envoy 1.40 behave as earlier versions do. Those log the keys as a bug. */
const AS_BEFORE_1_40 = encode(resourceMessages.runtime, {
  layer: {
    fields: {
      // It would close a replaced filter chain's connections gradually, so one that gets 421 could go on getting it for the
      // whole drain time. This closes each after its next response.
      "envoy.reloadable_features.filter_chain_drain_uses_configured_strategy": { boolValue: false },
      // A TLS shard would reset a connection that it closes, and cut off the end of the last response.
      "envoy.reloadable_features.enable_send_rst_on_user_space_socket": { boolValue: false },
    },
  },
});

/** The layer with the values that only this version of Envoy knows. */
export function runtimeLayerFor(version: string, layer: Resource): Resource {
  if (!version.startsWith("1.40.")) return layer;
  return createResource("runtime", layer.name, Buffer.concat([layer.body, AS_BEFORE_1_40]));
}
