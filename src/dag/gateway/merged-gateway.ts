/* A Gateway with its ListenerSets: their listeners are checked for conflicts and mapped to Envoy listeners. */

import type { GatewayParametersSpec, PortUse } from "../../api/index.ts";
import type { Settings } from "../../config/settings.ts";
import type { Graph, Table } from "../../incremental/index.ts";
import {
  ANY_HOST,
  compareText,
  idOf,
  inFleet,
  type Listener,
  type ObjectRef,
  type PublishedPort,
} from "../../model/index.ts";
import type { CompiledGateway } from "./gateway.ts";
import { type CompiledListener, isServing } from "./listener.ts";
import { refuseConflicts, refused, reservesPort } from "./listener-conflicts.ts";
import type { ListenerOwner } from "./listener-owners.ts";
import { refuseKeptPorts } from "./port-owners.ts";
import { isShared, Ports } from "./ports.ts";

export interface PlacedListener extends CompiledListener {
  /** Undefined if the listener has reserved no port. */
  readonly envoyListener: Listener | undefined;
}

export interface MergedGateway {
  readonly gateway: CompiledGateway;
  /** Its own. */
  readonly listeners: readonly PlacedListener[];
  /** How many of its ListenerSets have a listener that serves. */
  readonly servingSets: number;
  /** Those of its ListenerSets too. */
  readonly ports: readonly PublishedPort[];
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

export interface PlacementContext {
  readonly fleet: string;
  readonly settings: Settings;
  readonly parameters: GatewayParametersSpec;
  /** The HTTPProxy that has a host, if one does. */
  proxyOwning(name: string): string | undefined;
  acceptedPortsOf(set: ObjectRef): readonly PortUse[];
  /** Envoy's ports that the administrator gave to something else. */
  readonly keptPorts: readonly Pick<CompiledListener, "protocol" | "port">[];
}

/** `ofSets` has the oldest ListenerSet's listeners first. Returns all listeners in the order given. */
export function placeListeners(
  ofGateway: readonly CompiledListener[],
  ofSets: readonly (readonly CompiledListener[])[],
  { fleet, settings, parameters, proxyOwning, acceptedPortsOf, keptPorts }: PlacementContext,
): PlacedListener[] {
  const ports = new Ports(fleet, settings.envoy, parameters, keptPorts);
  return refuseConflicts(refuseKeptPorts(ofGateway, ofSets, ports, acceptedPortsOf)).map((listener) =>
    place(listener, ports, settings, proxyOwning),
  );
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

export function asParent({ fleet, gateway, listeners }: ListenerOwner): Parent {
  return { fleet, gateway, listeners: listeners.map(asParentListener) };
}

function asParentListener(placed: PlacedListener): ParentListener {
  const { name, port, hostname, kinds, namespaces, terminates, envoyListener } = placed;
  const listener = envoyListener && activeListenerKey(envoyListener, hostname);
  return { name, port, hostname, kinds, namespaces, terminates, listener };
}

/** By the Gateway's `namespace/name`. */
export function defineMergedGateways(
  graph: Graph,
  gateways: Table<CompiledGateway>,
  owners: Table<ListenerOwner>,
): Table<MergedGateway> {
  const servingSets = graph.count(owners, ({ id, gateway, listeners }) =>
    id.startsWith("ListenerSet/") && listeners.some(isServing) ? [gateway] : [],
  );
  const portsInUse = graph.distinct(owners, ({ gateway, listeners }) =>
    listeners.flatMap(({ port, envoyListener }) =>
      envoyListener
        ? [
            [
              `${gateway} ${envoyListener.name}`,
              { gateway, port: publishedPort(port, envoyListener) },
            ] as const,
          ]
        : [],
    ),
  );
  const ports = graph.group(portsInUse, ({ gateway, port }) => [[gateway, port]]);
  return graph.map(gateways, (read, gateway, key) => ({
    gateway,
    listeners: read(owners, idOf(gateway.object))?.listeners ?? [],
    servingSets: read(servingSets, key) ?? 0,
    ports: (read(ports, key) ?? []).toSorted(
      (a, b) => a.port - b.port || compareText(a.protocol, b.protocol),
    ),
  }));
}

function publishedPort(port: number, envoyListener: Listener): PublishedPort {
  return { port, targetPort: envoyListener.port, protocol: envoyListener.protocol === "udp" ? "UDP" : "TCP" };
}
