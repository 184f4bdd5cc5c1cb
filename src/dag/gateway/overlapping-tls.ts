/* A client may reuse a connection for any name that its certificate has, and so reach one listener with the TLS settings of another. */
import type { Graph, Reader, Table } from "../../incremental/index.ts";
import { broaderNames } from "../../model/index.ts";
import type { ActiveListener } from "./active-listeners.ts";
import { activeListenerKey, type PlacedListener } from "./merged-gateway.ts";

/** Whether a TLS or HTTPS listener's hostname overlaps that of another on its port. One without a hostname overlaps all. */
export type TlsOverlaps = (read: Reader, listener: PlacedListener) => boolean;

export function defineTlsOverlaps(graph: Graph, activeListeners: Table<ActiveListener>): TlsOverlaps {
  const broaderKeys = ({
    envoyListener,
    hostname,
  }: Pick<PlacedListener, "envoyListener" | "hostname">): string[] =>
    envoyListener?.protocol === "https"
      ? broaderNames(hostname).map((name) => activeListenerKey(envoyListener, name))
      : [];
  const exists = graph.map(activeListeners, () => true);
  const hasNarrower = graph.distinct(activeListeners, (listener) =>
    broaderKeys(listener).map((key) => [key, true]),
  );
  return (read, listener) => {
    const { envoyListener, hostname } = listener;
    if (!envoyListener) return false;
    const isBroader = read(hasNarrower, activeListenerKey(envoyListener, hostname));
    return Boolean(isBroader) || broaderKeys(listener).some((key) => read(exists, key));
  };
}
