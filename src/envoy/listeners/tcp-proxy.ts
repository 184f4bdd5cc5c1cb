import type { L4Proxy } from "../../model/index.ts";
import { any, type Message, wrap } from "../../proto/index.ts";
import { clusterName } from "../clusters/cluster.ts";
import { weightScale } from "../clusters/load-balancing.ts";
import { type EnvoySettings, timeout } from "../common.ts";
import { connectAttempts } from "../filters/retry.ts";
import { accessLogs } from "./access-log.ts";

/** No cluster has this name, so Envoy closes the connections that it picks this for. */
const NOWHERE = "unresolved";

export function tcpProxy(
  { backends, lostWeight, transport, member }: L4Proxy,
  label: string,
  settings: EnvoySettings,
): Message<"envoy.config.listener.v3.Filter"> {
  const clusters = [
    ...backends.map(({ upstream, weight }) => ({ name: clusterName(upstream), weight })),
    ...(lostWeight > 0 ? [{ name: NOWHERE, weight: lostWeight }] : []),
  ];
  const scale = weightScale(clusters);
  return {
    name: "envoy.filters.network.tcp_proxy",
    typed_config: any("envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy", {
      stat_prefix: label,
      weighted_clusters: {
        clusters: clusters.map(({ name, weight }) => ({ name, weight: Math.ceil(weight * scale) })),
      },
      hash_policy: backends.some(({ upstream }) => upstream.balancing?.hashesClientIp)
        ? [{ source_ip: {} }]
        : undefined,
      max_connect_attempts: wrap(connectAttempts(settings, member)),
      idle_timeout: timeout(settings.timeouts.tcpIdle),
      access_log: accessLogs(settings[transport === "tls" ? "https" : "http"].accessLog, "Tcp", settings),
    }),
  };
}
