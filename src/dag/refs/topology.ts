/* Zones and nodes: which Envoys prefer an endpoint, and where each Envoy is. */
import { type EndpointSlice, objectKey } from "../../api/index.ts";
import type { Settings } from "../../config/index.ts";
import type { Graph, Table } from "../../incremental/index.ts";
import type { Endpoint, Location } from "../../model/index.ts";
import type { Inputs } from "../inputs/index.ts";

const PREFERS_ZONE = ["PreferClose", "PreferSameZone", "PreferSameNode"];

/**
 * As for kube-proxy, hints count only if every endpoint has them. Kubernetes writes none into a slice that it does not
 * manage, so there the Service's `trafficDistribution` stands for them.
 */
export function withHints(
  endpoints: Endpoint[],
  slices: readonly EndpointSlice[],
  readDistribution: () => string | undefined,
): Endpoint[] {
  if (!slices.some(({ topology }) => topology) || endpoints.some(({ isTerminating }) => isTerminating))
    return endpoints;
  const distribution = readDistribution() ?? "";
  const byAddress = new Map(slices.flatMap(({ topology = [] }) => topology.map((one) => [one.address, one])));
  const hints = endpoints.map(({ address }) => {
    const { zone, node, forZones, forNodes } = byAddress.get(address) ?? {};
    return {
      forZones: forZones ?? (zone && PREFERS_ZONE.includes(distribution) ? [zone] : undefined),
      forNodes: forNodes ?? (node && distribution === "PreferSameNode" ? [node] : undefined),
    };
  });
  const [byZone, byNode] = [hints.every(({ forZones }) => forZones), hints.every(({ forNodes }) => forNodes)];
  if (!byZone && !byNode) return endpoints;
  return endpoints.map((endpoint, index) => ({
    forZones: byZone ? hints[index]?.forZones : undefined,
    forNodes: byNode ? hints[index]?.forNodes : undefined,
    ...endpoint,
  }));
}

/** The slices of the Envoys' own Services have each Pod's zone and node, before it is ready. So this needs no right to read Nodes. */
export function defineEnvoyLocations(graph: Graph, inputs: Inputs, { status }: Settings): Table<Location> {
  const isOfEnvoys = ({ service, isOfGateway }: EndpointSlice): boolean =>
    isOfGateway || service === status.envoyService.name;
  return graph.distinct(inputs.endpointSlices, (slice) =>
    isOfEnvoys(slice)
      ? (slice.topology ?? []).flatMap(({ pod, zone, node }) =>
          pod ? [[objectKey(slice.namespace, pod), { zone, node }] as const] : [],
        )
      : [],
  );
}
