import type { Endpoint } from "../../model/index.ts";
import { encode, type Message, wrap } from "../../proto/index.ts";
import { createResource, type Resource, resourceMessages } from "../../proto/resource.ts";
import { socketAddress } from "../common.ts";

const TOTAL_WEIGHT = 1e6;

export function loadAssignment(
  name: string,
  endpoints: readonly Endpoint[],
): Message<typeof resourceMessages.endpoints> {
  const lb_endpoints = endpoints.map(({ address, port, healthPort, share }) => ({
    endpoint: {
      address: socketAddress(address, port),
      health_check_config: healthPort ? { port_value: healthPort } : undefined,
    },
    load_balancing_weight: share ? wrap(Math.ceil(share * TOTAL_WEIGHT)) : undefined,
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
