/* A Gateway with its ListenerSets: every listener judged among the others, and given its place in Envoy. */

import type { NamespaceChoice, RouteKind } from "../../api/index.ts";
import type { Settings } from "../../config/settings.ts";
import {
  ANY_HOST,
  compareText,
  idOf,
  inFleet,
  type Listener,
  type ObjectId,
  type PublishedPort,
} from "../../model/index.ts";
import { byAge } from "../hosts/age.ts";
import type { WrittenGateway, WrittenSet } from "./gateway.ts";
import type { WrittenListener } from "./listener.ts";
import { holdsGround, refuseConflicts, refused } from "./listener-conflicts.ts";
import { isShared, Ports } from "./ports.ts";

export interface PlacedListener extends WrittenListener {
  /** Absent if it holds no ground. */
  readonly socket: Listener | undefined;
}

export interface MergedGateway {
  readonly gateway: WrittenGateway;
  readonly sets: readonly WrittenSet[];
  /** By the id of the Gateway or the ListenerSet that has them. */
  readonly listeners: ReadonlyMap<ObjectId, readonly PlacedListener[]>;
}

/** What a route needs to know of a listener. It leaves out all else, so that few edits wake the routes. */
export interface ParentListener {
  readonly name: string;
  readonly port: number;
  readonly hostname: string;
  readonly kinds: readonly RouteKind[];
  readonly namespaces: NamespaceChoice;
  readonly terminates: boolean;
  /** The key of its `Section`, if it holds ground. */
  readonly section: string | undefined;
}

/** What a `parentRef` leads to. */
export interface Parent {
  readonly fleet: string;
  /** The Gateway's `namespace/name`. */
  readonly gateway: string;
  readonly doors: readonly ParentListener[];
}

/** `proxyHolding` gives the HTTPProxy that has a host, if one does. */
export function layOut(
  gateway: WrittenGateway,
  sets: readonly WrittenSet[],
  settings: Settings,
  proxyHolding: (name: string) => string | undefined,
): MergedGateway {
  const inOrder = sets.toSorted(byAge);
  const ports = new Ports(gateway.fleet, settings.envoy);
  const listeners = new Map(
    [gateway, ...inOrder].map(({ object }) => [idOf(object), [] as PlacedListener[]]),
  );
  for (const listener of refuseConflicts([gateway, ...inOrder].map((owner) => owner.listeners))) {
    listeners.get(idOf(listener.owner))?.push(place(listener, ports, settings, proxyHolding));
  }
  return { gateway, sets: inOrder, listeners };
}

function place(
  listener: WrittenListener,
  ports: Ports,
  { routing }: Settings,
  proxyHolding: (name: string) => string | undefined,
): PlacedListener {
  if (!holdsGround(listener)) return { ...listener, socket: undefined };
  const socket = ports.claim(listener);
  if (typeof socket === "string")
    return { ...refused(listener, "GatewayError/PortUnavailable", "port", socket), socket: undefined };
  const proxy =
    isShared(socket) && listener.hostname !== ANY_HOST ? proxyHolding(listener.hostname) : undefined;
  const takesAllTls = isShared(socket) && socket.protocol === "https" && listener.hostname === ANY_HOST;
  const owner =
    takesAllTls && routing.fallbackCertificate
      ? "the administrator's tls.fallback-certificate"
      : proxy && `HTTPProxy ${proxy}`;
  if (!owner) return { ...listener, socket };
  return {
    ...refused(listener, "GatewayError/HostnameConflict", "hostname", `belongs to ${owner}`),
    socket: undefined,
  };
}

export function sectionKey({ fleet, name }: Pick<Listener, "fleet" | "name">, hostname: string): string {
  return inFleet(fleet, `${name} ${hostname}`);
}

export function allListeners({ listeners }: MergedGateway): PlacedListener[] {
  return [...listeners.values()].flat();
}

export function parentsIn({ gateway: { fleet, object }, listeners }: MergedGateway): [ObjectId, Parent][] {
  const gateway = `${object.namespace}/${object.name}`;
  return [...listeners].map(([id, placed]) => [id, { fleet, gateway, doors: placed.map(doorOf) }]);
}

function doorOf({
  name,
  port,
  hostname,
  kinds,
  namespaces,
  terminates,
  socket,
}: PlacedListener): ParentListener {
  return {
    name,
    port,
    hostname,
    kinds,
    namespaces,
    terminates,
    section: socket && sectionKey(socket, hostname),
  };
}

export function publishedPorts(layout: MergedGateway): PublishedPort[] {
  const ports = allListeners(layout).flatMap(({ port, socket }): [string, PublishedPort][] =>
    socket
      ? [
          [
            socket.name,
            { port, targetPort: socket.port, protocol: socket.protocol === "udp" ? "UDP" : "TCP" },
          ],
        ]
      : [],
  );
  return [...new Map(ports).values()].sort((a, b) => a.port - b.port || compareText(a.protocol, b.protocol));
}
