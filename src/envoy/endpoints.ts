import type { Endpoint } from "../model/index.ts";
import { encode, type Message } from "../proto/index.ts";
import { createResource, type Resource, resourceMessages } from "../proto/resource.ts";
import { socketAddress } from "./common.ts";

export function loadAssignment(
  name: string,
  endpoints: readonly Endpoint[],
): Message<typeof resourceMessages.endpoints> {
  const lb_endpoints = endpoints.map(({ address, port }) => ({
    endpoint: { address: socketAddress(address, port) },
  }));
  return { cluster_name: name, endpoints: lb_endpoints.length > 0 ? [{ lb_endpoints }] : [] };
}

export function endpointSet(name: string, endpoints: readonly Endpoint[]): Resource {
  return createResource(
    "endpoints",
    name,
    encode(resourceMessages.endpoints, loadAssignment(name, endpoints)),
  );
}
