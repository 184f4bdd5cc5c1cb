import { type Code, describeObject, error, objectId } from "../../model/index.ts";
import type { WrittenListener } from "./listener.ts";

/**
 * Refuses the listeners that no request could tell apart. `groups` are those of one object each, the
 * senior first. Within an object neither of two wins, and between objects the senior's does.
 */
export function refuseConflicts(groups: readonly (readonly WrittenListener[])[]): WrittenListener[] {
  const standing = new Map<string, WrittenListener[]>();
  return groups.flatMap((group) => {
    const againstSeniors = group.map((listener) => judge(listener, standing.get(socketOf(listener)) ?? []));
    const left = againstSeniors.filter(holdsGround);
    const judged = againstSeniors.map((listener) =>
      judge(
        listener,
        left.filter((other) => other !== listener),
      ),
    );
    for (const listener of judged.filter(holdsGround)) {
      const neighbours = standing.get(socketOf(listener)) ?? [];
      neighbours.push(listener);
      standing.set(socketOf(listener), neighbours);
    }
    return judged;
  });
}

const GROUNDLESS: readonly Code[] = [
  "GatewayError/ProtocolConflict",
  "GatewayError/HostnameConflict",
  "GatewayError/PortUnavailable",
  "GatewayError/UnsupportedProtocol",
];

/** Even a listener that is broken keeps its port and name from the others, unless it never had them. */
export function holdsGround({ refusals }: WrittenListener): boolean {
  return !refusals.some(({ code }) => GROUNDLESS.includes(code));
}

export function refused(
  listener: WrittenListener,
  code: Code,
  field: string,
  message: string,
): WrittenListener {
  const problem = error(code, [...listener.at, field], message);
  return {
    ...listener,
    refusals: [problem, ...listener.refusals],
    problems: [problem, ...listener.problems],
  };
}

export function socketOf({ protocol, port }: Pick<WrittenListener, "protocol" | "port">): string {
  return `${protocol === "UDP" ? "udp" : "tcp"}-${port}`;
}

/** Listeners of one family can share a port. */
export function familyOf({ protocol }: Pick<WrittenListener, "protocol">): "http" | "https" | "tcp" | "udp" {
  return ({ HTTP: "http", HTTPS: "https", TLS: "https", TCP: "tcp", UDP: "udp" } as const)[protocol ?? "TCP"];
}

function judge(listener: WrittenListener, rivals: readonly WrittenListener[]): WrittenListener {
  if (!holdsGround(listener)) return listener;
  const neighbours = rivals.filter((other) => socketOf(other) === socketOf(listener));
  const stranger = neighbours.find((other) => familyOf(other) !== familyOf(listener));
  if (stranger)
    return refused(
      listener,
      "GatewayError/ProtocolConflict",
      "protocol",
      `${describe(stranger)} has ${stranger.protocol} on the same port`,
    );
  const twin = neighbours.find((other) => other.hostname === listener.hostname);
  return twin
    ? refused(
        listener,
        "GatewayError/HostnameConflict",
        "hostname",
        `${describe(twin)} has the same port and host name`,
      )
    : listener;
}

function describe({ name, owner }: WrittenListener): string {
  return `listener ${name} of ${describeObject(objectId(owner.kind, owner.namespace, owner.name))}`;
}
