import { objectKey, type Service } from "../api/index.ts";
import type { Reader } from "../incremental/index.ts";
import { type Code, type ConnectionLimits, quote } from "../model/index.ts";
import { endpointsKey } from "./endpoints.ts";
import type { Findings } from "./findings.ts";
import type { Inputs } from "./inputs.ts";
import { LARGEST_UINT32 } from "./text.ts";

export type Protocol = "h2" | "h2c" | "tls";

/** What a Service says about one of its ports. */
export interface ServicePort {
  /** Empty if it has none. */
  readonly name: string;
  readonly endpoints: string;
  readonly protocol: Protocol | undefined;
  readonly limits: ConnectionLimits | undefined;
}

interface Target {
  readonly namespace: string;
  readonly name: string;
  readonly port: number;
  /** TCP, unless given. */
  readonly transport?: string;
}

type Port = Service["ports"][number];

/** A miss is read too, so creating the Service later mends whoever named it. */
export function resolveServicePort(
  read: Reader,
  inputs: Inputs,
  target: Target,
  findings: Findings,
  code: Code = "ServiceError/ServiceUnresolvedReference",
): ServicePort | undefined {
  const unresolved = (field: string, message: string): undefined => findings.at(field).error(code, message);

  const key = objectKey(target.namespace, target.name);
  const service = read(inputs.services, key);
  if (!service) return unresolved("name", `Service ${quote(key)} does not exist; create it or mend the name`);
  if (service.type === "ExternalName") {
    return unresolved("name", `Service ${quote(key)} is of type ExternalName, which is not supported yet`);
  }
  const { transport = "TCP" } = target;
  const ports = service.ports.filter((port) => port.protocol === transport);
  const port = ports.find((candidate) => candidate.port === target.port);
  if (!port) {
    const known = ports.map((candidate) => candidate.port).join(", ") || "none";
    return unresolved(
      "port",
      `Service ${quote(key)} has no ${transport} port ${target.port}; it has ${known}`,
    );
  }
  return {
    name: port.name,
    endpoints: endpointsKey(target.namespace, target.name, port.name, transport),
    protocol: protocolOf(service, port),
    limits: limitsOf(service),
  };
}

const appProtocols = new Map<string, Protocol>([
  ["kubernetes.io/h2c", "h2c"],
  ["https", "tls"],
]);

function protocolOf(service: Service, port: Port): Protocol | undefined {
  if (port.appProtocol !== undefined) return appProtocols.get(port.appProtocol);
  const listing = (portId: string): Protocol | undefined =>
    (["tls", "h2c", "h2"] as const).find((protocol) => {
      const listed = service.annotations[`projectcontour.io/upstream-protocol.${protocol}`] ?? "";
      return portId !== "" && listed.split(",").some((entry) => entry.trim() === portId);
    });
  return listing(port.name) ?? listing(String(port.port));
}

const limitAnnotations: readonly (readonly [keyof ConnectionLimits, string])[] = [
  ["connections", "max-connections"],
  ["connectionsPerEndpoint", "per-host-max-connections"],
  ["pendingRequests", "max-pending-requests"],
  ["requests", "max-requests"],
  ["retries", "max-retries"],
];

function limitsOf(service: Service): ConnectionLimits | undefined {
  const limits = limitAnnotations.flatMap(([limit, annotation]) => {
    const text = service.annotations[`projectcontour.io/${annotation}`] ?? "";
    const value = /^\d+$/.test(text) ? Number(text) : 0;
    return value > 0 && value <= LARGEST_UINT32 ? [[limit, value] as const] : [];
  });
  return limits.length > 0 ? Object.fromEntries(limits) : undefined;
}
