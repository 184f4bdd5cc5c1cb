import { isIP } from "node:net";
import { type EndpointSlice, objectKey } from "../api/index.ts";
import type { Graph, Source } from "../incremental/index.ts";
import { compareText, type Endpoint } from "../model/index.ts";
import type { Inputs } from "./inputs.ts";

export function endpointsKey(namespace: string, service: string, portName: string, protocol = "TCP"): string {
  if (protocol !== "TCP") return `${namespace}/${service}/${portName}/${protocol}`;
  return portName ? `${namespace}/${service}/${portName}` : `${namespace}/${service}`;
}

/** The ready endpoints of a Service port, by `endpointsKey`. */
export function defineEndpoints(graph: Graph, inputs: Inputs): Source<readonly Endpoint[]> {
  const slicesByService = graph.group(inputs.endpointSlices, (slice) =>
    slice.service ? [[objectKey(slice.namespace, slice.service), slice]] : [],
  );
  return graph.derive((read, key) => {
    const [namespace = "", service = "", portName = "", protocol = "TCP"] = key.split("/");
    const slices = read(slicesByService, objectKey(namespace, service)) ?? [];
    return inOneOrder(slices.flatMap((slice) => endpointsOf(slice, portName, protocol)));
  });
}

function endpointsOf(slice: EndpointSlice, portName: string, protocol: string): Endpoint[] {
  // A Service's unnamed port is its only one, whatever a hand-written slice calls it.
  const ports = slice.ports.filter(
    (port) => port.protocol === protocol && (!portName || port.name === portName),
  );
  // Envoy refuses a whole endpoint set over one name in place of an address, or one impossible port.
  const addresses = slice.addresses.filter((address) => isIP(address) !== 0);
  return ports.flatMap(({ port }) =>
    port && port > 0 && port <= 65_535 ? addresses.map((address) => ({ address, port })) : [],
  );
}

/** A Pod shows in two slices while it moves between them. */
function inOneOrder(endpoints: readonly Endpoint[]): Endpoint[] {
  const unique = new Map(endpoints.map((endpoint) => [`${endpoint.address} ${endpoint.port}`, endpoint]));
  return [...unique.values()].sort((a, b) => compareText(a.address, b.address) || a.port - b.port);
}
