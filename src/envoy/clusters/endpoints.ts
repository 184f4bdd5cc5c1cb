import type { Endpoint } from "../../model/index.ts";
import { encode, type Message, wrap } from "../../proto/index.ts";
import { createResource, type Resource, resourceMessages } from "../../proto/resource.ts";
import { socketAddress } from "../common.ts";

const TOTAL_WEIGHT = 1e6;

export function loadAssignment(
  name: string,
  ...byPriority: (readonly Endpoint[])[]
): Message<typeof resourceMessages.endpoints> {
  const endpoints = byPriority
    .filter((group) => group.length > 0)
    .map((group, priority) => ({ lb_endpoints: lbEndpoints(group), priority: priority || undefined }));
  return { cluster_name: name, endpoints };
}

function lbEndpoints(endpoints: readonly Endpoint[]): Message<"envoy.config.endpoint.v3.LbEndpoint">[] {
  return endpoints.map(({ address, port, healthPort, share }) => ({
    endpoint: {
      address: socketAddress(address, port),
      health_check_config: healthPort ? { port_value: healthPort } : undefined,
    },
    load_balancing_weight: share ? wrap(Math.ceil(share * TOTAL_WEIGHT)) : undefined,
  }));
}

export function endpointSet(name: string, endpoints: readonly Endpoint[]): Resource {
  const plain = encodeSet(name, endpoints);
  // Weights hold only within one priority.
  const hasHints = endpoints.some(({ forZones, forNodes, share }) => (forZones || forNodes) && !share);
  return hasHints ? { seenFrom: nearestFirst(name, endpoints), ...plain } : plain;
}

function encodeSet(name: string, ...byPriority: (readonly Endpoint[])[]): Resource {
  return createResource(
    "endpoints",
    name,
    encode(resourceMessages.endpoints, loadAssignment(name, ...byPriority)),
  );
}

/** Envoy moves on to the next priority when the endpoints of one fail their health checks, or are ejected. */
function nearestFirst(name: string, endpoints: readonly Endpoint[]): NonNullable<Resource["seenFrom"]> {
  const nodes = new Set(endpoints.flatMap(({ forNodes = [] }) => forNodes));
  const encoded = new Map<string, Resource>();
  return (zone = "", node = "") => {
    const distanceOf = ({ forNodes, forZones }: Endpoint): number =>
      forNodes?.includes(node) ? 0 : forZones?.includes(zone) ? 1 : 2;
    const key = `${zone} ${nodes.has(node) ? node : ""}`;
    const resource =
      encoded.get(key) ??
      encodeSet(
        name,
        ...[0, 1, 2].map((distance) => endpoints.filter((one) => distanceOf(one) === distance)),
      );
    encoded.set(key, resource);
    return resource;
  };
}
