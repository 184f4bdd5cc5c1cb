import type { Settings } from "../config/index.ts";
import type { Translation } from "../envoy/index.ts";
import { splitFleetKey } from "../model/index.ts";
import { splitResourceKey } from "../proto/resource.ts";
import type { Logger } from "../telemetry/index.ts";

/** From this many TLS hosts on a listener, shards pay. The manual has the figures. */
export const HOSTS_FOR_TLS_SHARDS = 200;

/** Logs once for each fleet that has grown past that. */
export function hintAtTlsShards({ pieces }: Translation, { envoy }: Settings, logger: Logger): void {
  if (envoy.tlsShards > 0) return;
  const hinted = new Set<string>();
  pieces.listen((fleetKey, ofHosts) => {
    if (!ofHosts || ofHosts.length < HOSTS_FOR_TLS_SHARDS) return;
    const { fleet, key } = splitFleetKey(fleetKey);
    const { type, name } = splitResourceKey(key);
    if (type !== "listener" || hinted.has(fleet)) return;
    hinted.add(fleet);
    logger.info(
      { fleet, listener: name, hosts: ofHosts.length },
      "Envoy reloads all these TLS hosts whenever one comes or goes; set listener.tls-shards to avoid that",
    );
  });
}
