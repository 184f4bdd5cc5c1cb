import type { Listener } from "../model/index.ts";
import { encode } from "../proto/index.ts";
import { createResource, type Resource, resourceMessages } from "../proto/resource.ts";
import { RUNTIME_LAYER } from "./bootstrap.ts";
import type { EnvoySettings } from "./common.ts";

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
    encode(resourceMessages.runtime, { name: RUNTIME_LAYER, layer: { fields } }),
  );
}
