import { isIP } from "node:net";
import { type EndpointSlice, objectKey } from "../../api/index.ts";
import type { Graph, Reader, Source } from "../../incremental/index.ts";
import { compareText, type Endpoint, totalWeight, type Upstream } from "../../model/index.ts";
import type { Inputs } from "../inputs/index.ts";
import { withHints } from "./topology.ts";

export function endpointsKey(namespace: string, service: string, portName: string, protocol = "TCP"): string {
  if (protocol !== "TCP") return `${namespace}/${service}/${portName}/${protocol}`;
  return portName ? `${namespace}/${service}/${portName}` : `${namespace}/${service}`;
}

/** The same endpoints, each with the port of this name for its health checks. */
export function withHealthPort(key: string, portName: string): string {
  return `${key}@${portName}`;
}

const CLUSTER_IP = "#clusterIP";

/** The same Service port, with its ClusterIP as the only endpoint. */
export function throughClusterIp(upstream: Upstream): Upstream {
  return upstream.dns
    ? upstream
    : { ...upstream, endpoints: upstream.endpoints + CLUSTER_IP, revision: CLUSTER_IP };
}

/** The key of several Service ports' endpoints together. With no weight above zero, all get an equal share. */
export function weightedKey(parts: readonly { readonly key: string; readonly weight: number }[]): string {
  const isWeighted = parts.length > 1 && parts.some(({ weight }) => weight > 0);
  return parts
    .flatMap(({ key, weight }) => (isWeighted ? (weight > 0 ? `${key}*${weight}` : []) : key))
    .join("+");
}

/** The endpoints that kube-proxy would use, by any of those keys. */
export function defineEndpoints(graph: Graph, inputs: Inputs): Source<readonly Endpoint[]> {
  const slicesByService = graph.group(inputs.endpointSlices, (slice) =>
    slice.service ? [[objectKey(slice.namespace, slice.service), slice]] : [],
  );
  const ofPort = (read: Reader, key: string): Endpoint[] => {
    const [main = "", healthPortName] = key.split("@");
    const [namespace = "", service = "", portName = "", protocol = "TCP"] = main.split("/");
    const serviceKey = objectKey(namespace, service);
    const slices = read(slicesByService, serviceKey) ?? [];
    const port = { name: portName, protocol, healthPortName };
    const [v4, v6] = [endpointsOfFamily("IPv4", slices, port), endpointsOfFamily("IPv6", slices, port)];
    // A Pod has an address of each family, and may listen on only one. The ClusterIP is of the Service's first.
    const isV6 = v4.length === 0 || (v6.length > 0 && read(inputs.services, serviceKey)?.prefersIPv6);
    return withHints(isV6 ? v6 : v4, slices, () => read(inputs.services, serviceKey)?.trafficDistribution);
  };
  const ofClusterIp = (read: Reader, key: string): Endpoint[] => {
    const [namespace = "", name = "", portName = ""] = key.split("/");
    const { clusterIP: address = "", ports = [] } = read(inputs.services, objectKey(namespace, name)) ?? {};
    const port = ports.find((one) => one.name === portName)?.port;
    const pods = ofPort(read, key);
    // With no Pod behind it, the route must not count as Ready. A headless Service has only its Pods.
    return pods.length > 0 && port && isIP(address) ? [{ address, port }] : pods;
  };
  return graph.derive((read, key) => {
    if (key.endsWith(CLUSTER_IP)) return ofClusterIp(read, key.slice(0, -CLUSTER_IP.length));
    if (!/[+*]/.test(key)) return ofPort(read, key);
    const parts = key.split("+").map((part) => part.split("*"));
    const all = parts.map(([part = "", weight]) => ({
      endpoints: ofPort(read, part),
      weight: Number(weight ?? 0),
    }));
    const hasReady = all.some(({ endpoints }) => endpoints.some(isReady));
    return weightEndpoints(
      hasReady ? all.map(({ endpoints, weight }) => ({ endpoints: endpoints.filter(isReady), weight })) : all,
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

export function isReady({ isTerminating }: Endpoint): boolean {
  return !isTerminating;
}

export function isPort(port: number): boolean {
  return port > 0 && port <= 65_535;
}

interface WantedPort {
  readonly name: string;
  readonly protocol: string;
  readonly healthPortName: string | undefined;
}

/**
 * The ready endpoints, or else those that are terminating and still serving. A slice of FQDNs is in no family: the API
 * server keeps loopback addresses out of other slices, but takes 127.0.0.1 for a name.
 */
function endpointsOfFamily(
  family: "IPv4" | "IPv6",
  all: readonly EndpointSlice[],
  port: WantedPort,
): Endpoint[] {
  const slices = all.filter(({ addressType }) => addressType === family);
  const ready = slices.flatMap((slice) => endpointsOf(slice, slice.addresses, port));
  if (ready.length > 0) return uniqueSorted(ready);
  const terminating = slices.flatMap((slice) => endpointsOf(slice, slice.terminating ?? [], port));
  return uniqueSorted(terminating).map((endpoint) => ({ isTerminating: true, ...endpoint }));
}

function endpointsOf({ ports }: EndpointSlice, addresses: readonly string[], wanted: WantedPort): Endpoint[] {
  const named = ports.filter(({ name }) => name === wanted.name);
  // A Service's unnamed port is its only one, whatever a hand-written slice calls it.
  const matching = named.length > 0 || wanted.name ? named : ports;
  const healthPort = ports.find(({ name, port }) => name === wanted.healthPortName && isPort(port))?.port;
  // Envoy rejects a whole endpoint set over one malformed address or port.
  const valid = addresses.filter((address) => isIP(address) !== 0);
  return matching
    .filter(({ protocol, port }) => protocol === wanted.protocol && isPort(port))
    .flatMap(({ port }) =>
      valid.map((address) => (healthPort ? { address, port, healthPort } : { address, port })),
    );
}

/** A Pod shows in two slices while it moves between them. */
function uniqueSorted(endpoints: readonly Endpoint[]): Endpoint[] {
  const unique = new Map(endpoints.map((endpoint) => [`${endpoint.address} ${endpoint.port}`, endpoint]));
  return [...unique.values()].sort((a, b) => compareText(a.address, b.address) || a.port - b.port);
}
