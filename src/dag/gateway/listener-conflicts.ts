import type { PortUse } from "../../api/index.ts";
import { type Code, describeObject, error, objectId } from "../../model/index.ts";
import type { CompiledListener } from "./listener.ts";

/**
 * Refuses conflicting listeners. Each group has the listeners of one object, and the oldest object comes first.
 * Within an object both listeners lose. Between objects, the older object's listener wins.
 */
export function refuseConflicts(groups: readonly (readonly CompiledListener[])[]): CompiledListener[] {
  // By port, then by hostname. Those on a port are of one family, so the first stands for all in that respect.
  const reserved = new Map<string, Map<string, CompiledListener>>();
  return groups.flatMap((group) => {
    const againstOlder = group.map((listener) => {
      const onSamePort = reserved.get(portKey(listener));
      const rivals = [onSamePort?.values().next().value, onSamePort?.get(listener.hostname)];
      return checkConflicts(
        listener,
        rivals.filter((rival) => rival !== undefined),
      );
    });
    const left = againstOlder.filter(reservesPort);
    const checked = againstOlder.map((listener) =>
      checkConflicts(
        listener,
        left.filter((other) => other !== listener),
      ),
    );
    for (const listener of checked.filter(reservesPort)) {
      const onSamePort = reserved.get(portKey(listener)) ?? new Map<string, CompiledListener>();
      reserved.set(portKey(listener), onSamePort.set(listener.hostname, listener));
    }
    return checked;
  });
}

const NO_PORT_CODES: readonly Code[] = [
  "GatewayError/ProtocolConflict",
  "GatewayError/HostnameConflict",
  "GatewayError/PortUnavailable",
  "GatewayError/UnsupportedProtocol",
  "VirtualHostError/HostNotGranted",
];

/** A broken listener still reserves its port and hostname, unless the fault is in those or in its protocol. */
export function reservesPort({ notAccepted }: CompiledListener): boolean {
  return !notAccepted.some(({ code }) => NO_PORT_CODES.includes(code));
}

export function refused(
  listener: CompiledListener,
  code: Code,
  field: string,
  message: string,
): CompiledListener {
  const problem = error(code, [...listener.at, field], message);
  return {
    ...listener,
    notAccepted: [problem, ...listener.notAccepted],
    problems: [problem, ...listener.problems],
  };
}

export function portKey({ protocol, port }: PortUse): string {
  return `${protocol === "UDP" ? "udp" : "tcp"}-${port}`;
}

/** Listeners of one family can share a port. */
export function familyOf({ protocol }: Pick<CompiledListener, "protocol">): "http" | "https" | "tcp" | "udp" {
  return ({ HTTP: "http", HTTPS: "https", TLS: "https", TCP: "tcp", UDP: "udp" } as const)[protocol ?? "TCP"];
}

export function checkConflicts(
  listener: CompiledListener,
  others: readonly CompiledListener[],
): CompiledListener {
  if (!reservesPort(listener)) return listener;
  const onSamePort = others.filter((other) => portKey(other) === portKey(listener));
  const otherProtocol = onSamePort.find((other) => familyOf(other) !== familyOf(listener));
  if (otherProtocol)
    return refused(
      listener,
      "GatewayError/ProtocolConflict",
      "protocol",
      `${describe(otherProtocol)} has ${otherProtocol.protocol} on the same port`,
    );
  const duplicate = onSamePort.find((other) => other.hostname === listener.hostname);
  return duplicate
    ? refused(
        listener,
        "GatewayError/HostnameConflict",
        "hostname",
        `${describe(duplicate)} has the same port and host name`,
      )
    : listener;
}

function describe({ name, owner }: CompiledListener): string {
  return `listener ${name} of ${describeObject(objectId(owner.kind, owner.namespace, owner.name))}`;
}
