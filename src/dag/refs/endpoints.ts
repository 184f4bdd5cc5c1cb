import { isIP } from "node:net";
import { type EndpointSlice, objectKey } from "../../api/index.ts";
import type { Graph, Reader, Source } from "../../incremental/index.ts";
import { compareText, type Endpoint, totalWeight } from "../../model/index.ts";
import type { Inputs } from "../inputs/index.ts";

export function endpointsKey(namespace: string, service: string, portName: string, protocol = "TCP"): string {
  if (protocol !== "TCP") return `${namespace}/${service}/${portName}/${protocol}`;
  return portName ? `${namespace}/${service}/${portName}` : `${namespace}/${service}`;
}

/** The same endpoints, each with the port of this name for its health checks. */
export function withHealthPort(key: string, portName: string): string {
  return `${key}@${portName}`;
}

/** The key of several Service ports' endpoints together. With no weight above zero, all get an equal share. */
export function weightedKey(parts: readonly { readonly key: string; readonly weight: number }[]): string {
  const isWeighted = parts.length > 1 && parts.some(({ weight }) => weight > 0);
  return parts
    .flatMap(({ key, weight }) => (isWeighted ? (weight > 0 ? `${key}*${weight}` : []) : key))
    .join("+");
}

/** The ready endpoints, by any of those keys. */
export function defineEndpoints(graph: Graph, inputs: Inputs): Source<readonly Endpoint[]> {
  const slicesByService = graph.group(inputs.endpointSlices, (slice) =>
    slice.service ? [[objectKey(slice.namespace, slice.service), slice]] : [],
  );
  const ofPort = (read: Reader, key: string): Endpoint[] => {
    const [main = "", healthPortName] = key.split("@");
    const [namespace = "", service = "", portName = "", protocol = "TCP"] = main.split("/");
    const slices = read(slicesByService, objectKey(namespace, service)) ?? [];
    return uniqueSorted(
      slices.flatMap((slice) => {
        const healthPort = slice.ports.find(
          ({ name, port }) => name === healthPortName && isPort(port),
        )?.port;
        const endpoints = endpointsOf(slice, portName, protocol);
        return healthPort ? endpoints.map((endpoint) => ({ ...endpoint, healthPort })) : endpoints;
      }),
    );
  };
  return graph.derive((read, key) => {
    if (!/[+*]/.test(key)) return ofPort(read, key);
    const parts = key.split("+").map((part) => part.split("*"));
    return weightEndpoints(
      parts.map(([part = "", weight]) => ({ endpoints: ofPort(read, part), weight: Number(weight ?? 0) })),
    );
  });
}

function weightEndpoints(
  parts: readonly { readonly endpoints: readonly Endpoint[]; readonly weight: number }[],
): Endpoint[] {
  const total = totalWeight(parts);
  return uniqueSorted(
    parts.flatMap(({ endpoints, weight }) =>
      total > 0
        ? endpoints.map((endpoint) => ({ ...endpoint, share: weight / total / endpoints.length }))
        : endpoints,
    ),
  );
}

function isPort(port: number): boolean {
  return port > 0 && port <= 65_535;
}

function endpointsOf(slice: EndpointSlice, portName: string, protocol: string): Endpoint[] {
  // A Service's unnamed port is its only one, whatever a hand-written slice calls it.
  const ports = slice.ports.filter(
    (port) => port.protocol === protocol && (!portName || port.name === portName),
  );
  // The API server keeps loopback addresses out of other slices, but takes 127.0.0.1 for a name.
  if (slice.addressType === "FQDN") return [];
  // Envoy rejects a whole endpoint set over one malformed address or port.
  const addresses = slice.addresses.filter((address) => isIP(address) !== 0);
  return ports.flatMap(({ port }) => (isPort(port) ? addresses.map((address) => ({ address, port })) : []));
}

/** A Pod shows in two slices while it moves between them. */
function uniqueSorted(endpoints: readonly Endpoint[]): Endpoint[] {
  const unique = new Map(endpoints.map((endpoint) => [`${endpoint.address} ${endpoint.port}`, endpoint]));
  return [...unique.values()].sort((a, b) => compareText(a.address, b.address) || a.port - b.port);
}
