import type { Settings } from "../../config/settings.ts";
import type { Graph, Table } from "../../incremental/index.ts";
import { DEFAULT_FLEET, inFleet, type Listener } from "../../model/index.ts";

export const HTTP_LISTENER = "ingress_http";
export const HTTPS_LISTENER = "ingress_https";

/** The default fleet's listeners exist whatever the objects say, so no object can add or remove one. */
export function defineListeners(graph: Graph, settings: Settings["envoy"]): Table<Listener> {
  const listeners = graph.input<Listener>();
  for (const [name, protocol] of [
    [HTTP_LISTENER, "http"],
    [HTTPS_LISTENER, "https"],
  ] as const) {
    const { address, port } = settings[protocol];
    listeners.set(inFleet(DEFAULT_FLEET, name), {
      fleet: DEFAULT_FLEET,
      name,
      label: name,
      protocol,
      address,
      port,
    });
  }
  return listeners;
}

const SHUTDOWN_MANAGER_PORT = 8090;

/** The TCP ports that the shared Envoys' Pods use themselves. */
export function ownPortsOf({ http, https, stats, adminPort }: Settings["envoy"]): number[] {
  return [http.port, https.port, stats.port, adminPort, SHUTDOWN_MANAGER_PORT];
}
