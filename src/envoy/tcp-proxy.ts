import type { Stream } from "../model/index.ts";
import { any, type Message } from "../proto/index.ts";
import { accessLogs } from "./access-log.ts";
import { clusterName } from "./cluster.ts";
import type { EnvoySettings } from "./common.ts";

/** No cluster has this name, so Envoy closes the connections that draw it. */
const NOWHERE = "unresolved";

export function tcpProxy(
  { backends, lostWeight, transport }: Stream,
  label: string,
  settings: EnvoySettings,
): Message<"envoy.config.listener.v3.Filter"> {
  const clusters = [
    ...backends.map(({ upstream, weight }) => ({ name: clusterName(upstream), weight })),
    ...(lostWeight > 0 ? [{ name: NOWHERE, weight: lostWeight }] : []),
  ];
  return {
    name: "envoy.filters.network.tcp_proxy",
    typed_config: any("envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy", {
      stat_prefix: label,
      weighted_clusters: { clusters },
      access_log: accessLogs(settings[transport === "tls" ? "https" : "http"].accessLog, settings),
    }),
  };
}
