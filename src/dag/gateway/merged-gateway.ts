/* A Gateway with its ListenerSets: their listeners are checked for conflicts and mapped to Envoy listeners. */

import type { PortUse } from "../../api/index.ts";
import type { Settings } from "../../config/settings.ts";
import {
  ANY_HOST,
  compareText,
  idOf,
  inFleet,
  type Listener,
  type ObjectId,
  type ObjectRef,
  type PublishedPort,
} from "../../model/index.ts";
import { byAge } from "../hosts/age.ts";
import type { CompiledGateway, CompiledListenerSet } from "./gateway.ts";
import type { CompiledListener } from "./listener.ts";
import { refuseConflicts, refused, reservesPort } from "./listener-conflicts.ts";
import { overlappingAmong } from "./overlapping-tls.ts";
import { refuseKeptPorts } from "./port-owners.ts";
import { isShared, Ports } from "./ports.ts";

export interface PlacedListener extends CompiledListener {
  /** Undefined if the listener has reserved no port. */
  readonly envoyListener: Listener | undefined;
  readonly hasOverlappingTls?: boolean;
}

export interface MergedGateway {
  readonly gateway: CompiledGateway;
  readonly sets: readonly CompiledListenerSet[];
  /** By the id of the Gateway or the ListenerSet that has them. */
  readonly listeners: ReadonlyMap<ObjectId, readonly PlacedListener[]>;
}

/** What a route needs to know of a listener. It leaves out all else, so that few edits recompile the routes. */
export interface ParentListener
  extends Pick<CompiledListener, "name" | "port" | "hostname" | "kinds" | "namespaces" | "terminates"> {
  /** The key of its `ActiveListener`, if it has reserved a port. */
  readonly listener: string | undefined;
}

/** What a `parentRef` leads to. */
export interface Parent {
  readonly fleet: string;
  /** The Gateway's `namespace/name`. */
  readonly gateway: string;
  readonly listeners: readonly ParentListener[];
}

/** `proxyOwning` returns the HTTPProxy that has a host, if one does. */
export function mergeGateway(
  gateway: CompiledGateway,
  sets: readonly CompiledListenerSet[],
  settings: Settings,
  proxyOwning: (name: string) => string | undefined,
  acceptedPortsOf: (set: ObjectRef) => readonly PortUse[],
): MergedGateway {
  const inOrder = sets.toSorted(byAge);
  const ports = new Ports(gateway.fleet, settings.envoy);
  const listeners = new Map(
    [gateway, ...inOrder].map(({ object }) => [idOf(object), [] as PlacedListener[]]),
  );
  const ofSets = inOrder.map((set) => set.listeners);
  const placed = refuseConflicts(refuseKeptPorts(gateway.listeners, ofSets, ports, acceptedPortsOf)).map(
    (listener) => place(listener, ports, settings, proxyOwning),
  );
  const overlapping = overlappingAmong(placed);
  for (const listener of placed) {
    listeners
      .get(idOf(listener.owner))
      ?.push(overlapping.has(listener) ? { ...listener, hasOverlappingTls: true } : listener);
  }
  return { gateway, sets: inOrder, listeners };
}

function place(
  listener: CompiledListener,
  ports: Ports,
  { routing }: Settings,
  proxyOwning: (name: string) => string | undefined,
): PlacedListener {
  if (!reservesPort(listener)) return { ...listener, envoyListener: undefined };
  const envoyListener = ports.allocate(listener);
  if (typeof envoyListener === "string")
    return {
      ...refused(listener, "GatewayError/PortUnavailable", "port", envoyListener),
      envoyListener: undefined,
    };
  const proxy =
    isShared(envoyListener) && listener.hostname !== ANY_HOST ? proxyOwning(listener.hostname) : undefined;
  const takesAllTls =
    isShared(envoyListener) && envoyListener.protocol === "https" && listener.hostname === ANY_HOST;
  const owner =
    takesAllTls && routing.fallbackCertificate
      ? "the administrator's tls.fallback-certificate"
      : proxy && `HTTPProxy ${proxy}`;
  if (!owner) return { ...listener, envoyListener };
  return {
    ...refused(listener, "GatewayError/HostnameConflict", "hostname", `belongs to ${owner}`),
    envoyListener: undefined,
  };
}

export function activeListenerKey(
  { fleet, name }: Pick<Listener, "fleet" | "name">,
  hostname: string,
): string {
  return inFleet(fleet, `${name} ${hostname}`);
}

export function allListeners({ listeners }: MergedGateway): PlacedListener[] {
  return [...listeners.values()].flat();
}

export function parentsIn({ gateway: { fleet, object }, listeners }: MergedGateway): [ObjectId, Parent][] {
  const gateway = `${object.namespace}/${object.name}`;
  return [...listeners].map(([id, placed]) => [
    id,
    { fleet, gateway, listeners: placed.map(asParentListener) },
  ]);
}

function asParentListener(placed: PlacedListener): ParentListener {
  const { name, port, hostname, kinds, namespaces, terminates, envoyListener } = placed;
  const listener = envoyListener && activeListenerKey(envoyListener, hostname);
  return { name, port, hostname, kinds, namespaces, terminates, listener };
}

export function publishedPorts(merged: MergedGateway): PublishedPort[] {
  const ports = allListeners(merged).flatMap(({ port, envoyListener }): [string, PublishedPort][] =>
    envoyListener
      ? [
          [
            envoyListener.name,
            {
              port,
              targetPort: envoyListener.port,
              protocol: envoyListener.protocol === "udp" ? "UDP" : "TCP",
            },
          ],
        ]
      : [],
  );
  return [...new Map(ports).values()].sort((a, b) => a.port - b.port || compareText(a.protocol, b.protocol));
}
