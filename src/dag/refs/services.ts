import { objectKey, type Service } from "../../api/index.ts";
import { type Limits, limitsIn } from "../../config/index.ts";
import { type CircuitBreakers, type Code, FOUND_BY_DNS, quote, type Upstream } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { boundCircuitBreakers, deniedBy } from "../limits.ts";
import { LARGEST_UINT32 } from "../text.ts";
import { endpointsKey, isPort } from "./endpoints.ts";
import { isOwnMachine } from "./local-addresses.ts";

export type Protocol = "h2" | "h2c" | "tls";

/** What a Service says about one of its ports. */
export interface ServicePort {
  /** Empty if it has none. */
  readonly name: string;
  readonly protocol: Protocol | undefined;
  /** In lower case. */
  readonly appProtocol: string | undefined;
  /** With plain HTTP/1.1, and nothing else chosen. */
  readonly upstream: Upstream;
}

interface Target {
  readonly namespace: string;
  readonly name: string;
  /** Its number or its name. */
  readonly port: number | string;
  /** TCP, unless given. */
  readonly transport?: string;
  /** The field that names the port, if that is not `port`. */
  readonly portField?: string;
}

type Port = Service["ports"][number];

const CLIENT_IP_AFFINITY: Upstream["balancing"] = { strategy: "hash", hashesClientIp: true };

/** A missing Service is tracked as a dependency too, so creating it later fixes the objects that name it. */
export function resolveServicePort(
  { read, inputs, limits, settings }: Pick<Context, "read" | "inputs" | "limits" | "settings">,
  target: Target,
  findings: Findings,
  code: Code = "ServiceError/ServiceUnresolvedReference",
): ServicePort | undefined {
  const { namespace, name, transport = "TCP", portField = "port" } = target;
  const key = objectKey(namespace, name);
  const unresolved = (field: string, fault: string): undefined =>
    findings.at(field).error(code, `Service ${quote(key)} ${fault}`);
  const service = read(inputs.services, key);
  if (!service) return unresolved("name", "does not exist; create it or fix the name");
  const host = service.type === "ExternalName" ? (service.externalName ?? "").replace(/\.$/, "") : undefined;
  const fault = host === undefined ? undefined : externalFault(host, transport, limits.features.externalName);
  if (fault) return unresolved("name", `is of type ExternalName, ${fault}`);

  const ports = service.ports.filter((port) => port.protocol === transport);
  const port =
    ports.find((candidate) => candidate.port === target.port || candidate.name === target.port) ??
    (host ? unlistedPort(target) : undefined);
  if (!port) {
    const known =
      ports
        .map((candidate) =>
          typeof target.port === "string" ? candidate.name || candidate.port : candidate.port,
        )
        .join(", ") || "none";
    return unresolved(portField, `has no ${transport} port ${target.port}; it has ${known}`);
  }
  const upstream: Upstream = {
    namespace,
    service: name,
    port: port.port,
    endpoints: host ? FOUND_BY_DNS : endpointsKey(namespace, name, port.name, transport),
    dns: host ? { host: service.externalName ?? host } : undefined,
    http2: false,
    tls: undefined,
    idleTimeout: undefined,
    // The Service's namespace counts, because the routes of every namespace share its cluster.
    limits: circuitBreakersOf(service, limitsIn(settings.routing.limits, namespace), findings.at("name")),
    ...(service.hasAffinity && transport === "TCP" && !host && { balancing: CLIENT_IP_AFFINITY }),
    ...(prefersNearby(service) && { prefersNearby: true }),
  };
  return {
    name: port.name,
    protocol: protocolOf(service, port, findings.at("name")),
    appProtocol: port.appProtocol?.toLowerCase(),
    upstream,
  };
}

function prefersNearby({ trafficDistribution, annotations }: Service): boolean {
  const mode =
    annotations["service.kubernetes.io/topology-mode"] ??
    annotations["service.kubernetes.io/topology-aware-hints"];
  return Boolean(trafficDistribution) || mode?.toLowerCase() === "auto";
}

/** An ExternalName is only an alias in DNS, so it works on any port. */
function unlistedPort({ port }: Target): Port | undefined {
  return typeof port === "number" && isPort(port) ? { name: "", port, protocol: "TCP" } : undefined;
}

function externalFault(host: string, transport: string, isAllowed: boolean): string | undefined {
  if (!isAllowed) return `which ${deniedBy("externalName")}, or needs enableExternalNameService`;
  if (transport !== "TCP") return `which cannot take ${transport}`;
  return isOwnMachine(host) ? `and ${quote(host)} would lead to Envoy's own machine` : undefined;
}

const appProtocols = new Map<string, Protocol>([
  ["kubernetes.io/h2c", "h2c"],
  ["kubernetes.io/wss", "tls"],
  ["https", "tls"],
]);

export function isForWebsockets({ appProtocol }: ServicePort): boolean {
  return appProtocol === "kubernetes.io/ws" || appProtocol === "kubernetes.io/wss";
}

function protocolOf(service: Service, port: Port, findings: Findings): Protocol | undefined {
  const annotated = annotatedProtocol(service, port);
  if (port.appProtocol === undefined) return annotated;
  const declared = appProtocols.get(port.appProtocol.toLowerCase());
  if (annotated && annotated !== declared)
    findings.warn(
      "ServiceError/IgnoredField",
      `the Service's annotation projectcontour.io/upstream-protocol.${annotated} has no effect on a port with an appProtocol`,
    );
  return declared;
}

function annotatedProtocol(service: Service, port: Port): Protocol | undefined {
  const listing = (portId: string): Protocol | undefined =>
    (["tls", "h2c", "h2"] as const).find((protocol) => {
      const listed = service.annotations[`projectcontour.io/upstream-protocol.${protocol}`] ?? "";
      return portId !== "" && listed.split(",").some((entry) => entry.trim() === portId);
    });
  return listing(port.name) ?? listing(String(port.port));
}

const limitAnnotations: readonly (readonly [keyof CircuitBreakers, string])[] = [
  ["connections", "max-connections"],
  ["connectionsPerEndpoint", "per-host-max-connections"],
  ["pendingRequests", "max-pending-requests"],
  ["requests", "max-requests"],
  ["retries", "max-retries"],
];

function circuitBreakersOf(
  service: Service,
  bounds: Limits,
  findings: Findings,
): CircuitBreakers | undefined {
  const limits = limitAnnotations.flatMap(([limit, suffix]) => {
    const annotation = `projectcontour.io/${suffix}`;
    const text = service.annotations[annotation] || "0";
    if (/^\d+$/.test(text) && Number(text) <= LARGEST_UINT32)
      return Number(text) > 0 ? [[limit, Number(text)] as const] : [];
    return (
      findings.warn(
        "ServiceError/IgnoredField",
        `the Service's annotation ${annotation} is ${quote(text)}, which is not a count`,
      ) ?? []
    );
  });
  return limits.length > 0 ? boundCircuitBreakers(Object.fromEntries(limits), bounds, findings) : undefined;
}
