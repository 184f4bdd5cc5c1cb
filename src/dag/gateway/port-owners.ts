/*
 * A port serves one kind of protocol, so one listener can shut out all others on it. Gateway API lets the older ListenerSet
 * win, but an edit does not make an object younger: by that rule alone, a team could take a port from every other team.
 */
import type { PortUse } from "../../api/index.ts";
import type { ObjectRef } from "../../model/index.ts";
import type { CompiledListener, Protocol } from "./listener.ts";
import { checkConflicts, familyOf, refused, reservesPort } from "./listener-conflicts.ts";
import type { Ports } from "./ports.ts";

type Group = readonly CompiledListener[];

/**
 * Refuses the listeners whose port is kept for others: for HTTPProxies, for the Gateway, or for another namespace's
 * ListenerSet that already has it. Returns the groups for `refuseConflicts`.
 */
export function refuseKeptPorts(
  ofGateway: Group,
  ofSets: readonly Group[],
  ports: Ports,
  acceptedPortsOf: (set: ObjectRef) => readonly PortUse[],
): Group[] {
  const own = ofGateway.map((listener) => besideHTTPProxies(listener, ports));
  // The Gateway's listeners keep their port even while they conflict with each other.
  const ownByPort = byTargetPort(own, ports);
  const sets = ofSets.map((group) =>
    group.map((listener) =>
      besideGateway(besideHTTPProxies(listener, ports), ownByPort.get(ports.targetKeyOf(listener)) ?? []),
    ),
  );
  const latecomers = new Map(
    [...byTargetPort(sets.flat(), ports).values()].flatMap((all) => refuseLatecomers(all, acceptedPortsOf)),
  );
  return [own, ...sets.map((group) => group.map((listener) => latecomers.get(listener) ?? listener))];
}

function byTargetPort(listeners: Group, ports: Ports): Map<string, CompiledListener[]> {
  const byPort = new Map<string, CompiledListener[]>();
  for (const listener of listeners.filter(reservesPort)) {
    const key = ports.targetKeyOf(listener);
    const onSamePort = byPort.get(key) ?? [];
    onSamePort.push(listener);
    byPort.set(key, onSamePort);
  }
  return byPort;
}

function besideHTTPProxies(listener: CompiledListener, ports: Ports): CompiledListener {
  const protocol = ports.sharedListenerOf(listener)?.protocol;
  if (!protocol || protocol === familyOf(listener) || !reservesPort(listener)) return listener;
  const message = `is for ${protocol} on the Envoys that HTTPProxies share`;
  return refused(listener, "GatewayError/PortUnavailable", "port", message);
}

function besideGateway(listener: CompiledListener, onSamePort: Group): CompiledListener {
  const [first] = onSamePort;
  if (!first || !reservesPort(listener)) return listener;
  const alike = onSamePort.filter((other) => canSharePort(other, listener));
  return alike.length > 0 ? checkConflicts(listener, alike) : refusedBeside(listener, first);
}

/** Status is read only for a port that listeners cannot share, or each write of one would merge the Gateway again. */
function refuseLatecomers(
  onSamePort: Group,
  acceptedPortsOf: (set: ObjectRef) => readonly PortUse[],
): [CompiledListener, CompiledListener][] {
  const [first] = onSamePort;
  if (!first || onSamePort.every((other) => canSharePort(first, other) && !takesWholePort(other))) return [];
  const hasPort = (listener: CompiledListener): boolean =>
    acceptedPortsOf(listener.owner).some(({ port, protocol }) =>
      canSharePort(listener, { port, protocol: protocol as Protocol }),
    );
  const incumbents = new Set(onSamePort.filter(hasPort));
  const inOrder = [...incumbents];
  return onSamePort.flatMap((listener) => {
    if (incumbents.has(listener)) return [];
    const rival = inOrder.find(
      (other) =>
        (takesWholePort(other) || !canSharePort(other, listener)) &&
        other.owner.namespace !== listener.owner.namespace,
    );
    return rival ? [[listener, refusedBeside(listener, rival)]] : [];
  });
}

type PortAndProtocol = Pick<CompiledListener, "port" | "protocol">;

/** Whether one Envoy listener could serve both, given different hostnames. */
function canSharePort(a: PortAndProtocol, b: PortAndProtocol): boolean {
  return a.port === b.port && familyOf(a) === familyOf(b);
}

export function takesWholePort({ protocol }: CompiledListener): boolean {
  return protocol === "TCP" || protocol === "UDP";
}

function refusedBeside(listener: CompiledListener, other: CompiledListener): CompiledListener {
  if (other.port === listener.port) return checkConflicts(listener, [other]);
  const message = `needs the same port of Envoy as port ${other.port}, which is in use; choose another`;
  return refused(listener, "GatewayError/PortUnavailable", "port", message);
}
