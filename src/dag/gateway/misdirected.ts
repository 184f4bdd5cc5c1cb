/* The hostnames outside an HTTPS listener's own that get 421 on its connections. A narrower chain adds its name itself. */
import type { Graph, Reader, Table } from "../../incremental/index.ts";
import { ANY_HOST, covers, inFleet } from "../../model/index.ts";
import { type ActiveListener, isOfListenerSet } from "./active-listeners.ts";
import { isShared } from "./ports.ts";

/**
 * With more listeners on a port, one wildcard replaces their names. Otherwise every route table would grow with them, and
 * each team's new ListenerSet would change all the other teams' tables.
 */
const MAX_NAMES = { ofGateway: 64, withListenerSets: 8 };

export function defineMisdirected(
  graph: Graph,
  activeListeners: Table<ActiveListener>,
): (read: Reader, listener: ActiveListener) => readonly string[] {
  const portOf = ({ envoyListener: { fleet, name } }: ActiveListener): string => inFleet(fleet, name);
  const firstOnPort = graph.first(
    activeListeners,
    (listener) =>
      listener.envoyListener.protocol === "https"
        ? [[portOf(listener), { hostname: listener.hostname, isOfSet: isOfListenerSet(listener) }]]
        : [],
    MAX_NAMES.ofGateway + 1,
  );
  const namesByPort = graph.map(firstOnPort, (_read, listeners) => {
    const limit = listeners.some(({ isOfSet }) => isOfSet) ? MAX_NAMES.withListenerSets : MAX_NAMES.ofGateway;
    return listeners.length > limit ? [ANY_HOST] : listeners.map(({ hostname }) => hostname);
  });
  return (read, listener) => {
    const { hostname, envoyListener } = listener;
    if (hostname === ANY_HOST) return [];
    // On the listener that HTTPProxies and Ingresses share, any other name may be theirs.
    if (isShared(envoyListener)) return [ANY_HOST];
    return (read(namesByPort, portOf(listener)) ?? []).filter((name) => !covers(hostname, name));
  };
}
