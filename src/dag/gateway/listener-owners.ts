/*
 * Places the listeners of Gateways and ListenerSets. Those of ListenerSets are placed in groups that could conflict, so
 * one more ListenerSet costs the same among thousands.
 */

import { objectKey } from "../../api/index.ts";
import type { Graph, Reader, Table } from "../../incremental/index.ts";
import { DEFAULT_FLEET, idOf, type ObjectId, type ObjectRef } from "../../model/index.ts";
import { byAge } from "../hosts/age.ts";
import { streamServicePorts } from "../hosts/stream-services.ts";
import type { GatewayDependencies } from "./context.ts";
import type { CompiledGateway, CompiledListenerSet } from "./gateway.ts";
import type { CompiledListener } from "./listener.ts";
import { familyOf, reservesPort } from "./listener-conflicts.ts";
import { type PlacedListener, placeListeners } from "./merged-gateway.ts";
import { takesWholePort } from "./port-owners.ts";
import { targetKeyOf } from "./ports.ts";

/** A Gateway or a ListenerSet, with its listeners in the order in which they are written. */
export interface ListenerOwner {
  readonly id: ObjectId;
  /** The Gateway's `namespace/name`. */
  readonly gateway: string;
  readonly fleet: string;
  readonly clientKeyPair: string | undefined;
  readonly listeners: readonly PlacedListener[];
}

export interface OwnerSources extends Pick<GatewayDependencies, "inputs" | "settings"> {
  readonly gateways: Table<CompiledGateway>;
  readonly sets: Table<CompiledListenerSet>;
  /** The HTTPProxy that has a host, if one does. */
  proxyOwning(read: Reader, name: string): string | undefined;
}

/** One ListenerSet's listeners in a group. They all need the same port of Envoy. */
interface Contender extends Pick<CompiledListenerSet, "gateway" | "age" | "listeners"> {
  readonly targetKey: string;
}

/** By the owner's id. */
export function defineListenerOwners(graph: Graph, sources: OwnerSources): Table<ListenerOwner> {
  const { gateways, sets } = sources;
  const placed = graph.map(defineContenders(graph, sets), (read, contenders) => {
    const [first] = contenders;
    const gateway = first && read(gateways, first.gateway);
    if (!gateway) return undefined;
    const own = gateway.listeners.filter((one) => targetKeyOf(one, gateway.fleet) === first.targetKey);
    const ofSets = contenders.toSorted(byAge).map(({ listeners }) => listeners);
    return place(gateway, own, ofSets, read, sources).slice(own.length);
  });
  const bySet = graph.group(placed, (listeners) => groupBy(listeners, ({ owner }) => idOf(owner)));
  const ofGateways = graph.map(gateways, (read, gateway) =>
    ownerOf(gateway.object, gateway, place(gateway, gateway.listeners, [], read, sources)),
  );
  const ofSets = graph.map(sets, (read, { object, gateway: key }) => {
    const gateway = read(gateways, key);
    const listeners = read(bySet, idOf(object))?.flat() ?? [];
    return gateway && ownerOf(object, gateway, listeners.sort(asWritten));
  });
  const byId = (owners: Table<ListenerOwner>): Table<ListenerOwner> =>
    graph.distinct(owners, (owner) => [[owner.id, owner]]);
  return graph.merge(byId(ofGateways), byId(ofSets));
}

/** On a port that all use alike, only listeners with the same hostname conflict. On any other, each may conflict with each. */
function defineContenders(graph: Graph, sets: Table<CompiledListenerSet>): Table<readonly Contender[]> {
  const portOf = (listener: CompiledListener, { gateway, fleet }: CompiledListenerSet): string =>
    `${gateway} ${targetKeyOf(listener, fleet)}`;
  const uses = graph.distinct(sets, (set) =>
    set.listeners.filter(reservesPort).map((listener) => {
      const port = portOf(listener, set);
      return [`${port} ${listener.port} ${familyOf(listener)}`, port] as const;
    }),
  );
  const useCounts = graph.count(uses, (port) => [port]);
  const entries = graph.map(sets, (read, set) => {
    const { gateway, age, fleet } = set;
    const groups = groupBy(set.listeners, (listener) => {
      const port = portOf(listener, set);
      const isUsedAlike = (read(useCounts, port) ?? 0) <= 1 && !takesWholePort(listener);
      return isUsedAlike ? `${port} ${listener.hostname}` : port;
    });
    return [...groups].map(
      ([key, listeners]) =>
        [key, { gateway, age, listeners, targetKey: targetKeyOf(listeners[0], fleet) }] as const,
    );
  });
  return graph.group(entries, (all) => all);
}

function place(
  { fleet, settings: parameters }: CompiledGateway,
  ofGateway: readonly CompiledListener[],
  ofSets: readonly (readonly CompiledListener[])[],
  read: Reader,
  { inputs, settings, proxyOwning }: OwnerSources,
): PlacedListener[] {
  return placeListeners(ofGateway, ofSets, {
    fleet,
    settings,
    parameters,
    keptPorts: fleet === DEFAULT_FLEET ? streamServicePorts({ read, inputs, settings }) : [],
    proxyOwning: (name) => proxyOwning(read, name),
    acceptedPortsOf: ({ namespace, name }) =>
      read(inputs.listenerSets, objectKey(namespace, name))?.acceptedPorts ?? [],
  });
}

function ownerOf(
  object: ObjectRef,
  { object: { namespace, name }, fleet, clientKeyPair }: CompiledGateway,
  listeners: readonly PlacedListener[],
): ListenerOwner {
  return { id: idOf(object), gateway: objectKey(namespace, name), fleet, clientKeyPair, listeners };
}

/** A listener's field path ends in its index. */
function asWritten(a: CompiledListener, b: CompiledListener): number {
  return Number(a.at.at(-1)) - Number(b.at.at(-1));
}

function groupBy<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => string,
): Map<string, [Item, ...Item[]]> {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
