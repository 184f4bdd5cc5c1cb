import { type Fields, fieldsOf, itemsOf, textOf } from "./lenient.ts";
import { type Port, readPort } from "./service.ts";

export interface EndpointSlice {
  readonly namespace: string;
  /** The Service that the slice belongs to, if it has the label. */
  readonly service: string | undefined;
  /** Set for a Service of a Gateway's own Pods. A slice has the labels of its Service. */
  readonly isOfGateway?: true;
  readonly addressType: string;
  readonly ports: readonly Port[];
  /** One address for each ready endpoint. Sorted, because the order in a slice changes and means nothing. */
  readonly addresses: readonly string[];
  /** Likewise for the endpoints that are terminating and still serving. Absent if there are none. */
  readonly terminating?: readonly string[];
  /** Of the endpoints that have one, ready or not. Sorted by address. */
  readonly topology?: readonly EndpointTopology[];
}

/** Where an endpoint is, and whose traffic its hints ask for. */
export interface EndpointTopology {
  readonly address: string;
  readonly pod: string | undefined;
  readonly zone: string | undefined;
  readonly node: string | undefined;
  readonly forZones: readonly string[] | undefined;
  readonly forNodes: readonly string[] | undefined;
}

export function readEndpointSlice(raw: unknown): EndpointSlice {
  const slice = fieldsOf(raw);
  const metadata = fieldsOf(slice.metadata);
  const terminating = addressesOf(slice.endpoints, isTerminating);
  const topology = itemsOf(slice.endpoints)
    .flatMap(topologyOf)
    .sort((a, b) => Number(a.address > b.address) - Number(a.address < b.address));
  return {
    namespace: textOf(metadata.namespace) ?? "",
    service: textOf(fieldsOf(metadata.labels)["kubernetes.io/service-name"]),
    ...("gateway.networking.k8s.io/gateway-name" in fieldsOf(metadata.labels) && { isOfGateway: true }),
    addressType: textOf(slice.addressType) ?? "",
    ports: itemsOf(slice.ports).flatMap((port) => readPort(port) ?? []),
    addresses: addressesOf(slice.endpoints, isReady),
    ...(terminating.length > 0 && { terminating }),
    ...(topology.length > 0 && { topology }),
  };
}

/** Kubernetes specifies that an absent `ready` or `serving` is true, and an absent `terminating` false. */
function isReady({ ready }: Fields): boolean {
  return ready !== false;
}

function isTerminating({ ready, serving, terminating }: Fields): boolean {
  return ready === false && serving !== false && terminating === true;
}

/** Only an endpoint's first address has a meaning. */
function addressesOf(endpoints: unknown, isWanted: (conditions: Fields) => boolean): string[] {
  return itemsOf(endpoints)
    .map(fieldsOf)
    .flatMap(
      ({ conditions, addresses }) => (isWanted(fieldsOf(conditions)) && textOf(itemsOf(addresses)[0])) || [],
    )
    .sort();
}

function topologyOf(endpoint: unknown): EndpointTopology[] {
  const { addresses, targetRef, zone, nodeName, hints } = fieldsOf(endpoint);
  if (!zone && !nodeName && !hints) return [];
  const namesIn = (list: unknown): string[] | undefined => {
    const names = itemsOf(list).flatMap((hint) => textOf(fieldsOf(hint).name) ?? []);
    return names.length > 0 ? names : undefined;
  };
  return [
    {
      address: textOf(itemsOf(addresses)[0]) ?? "",
      pod: textOf(fieldsOf(targetRef).name),
      zone: textOf(zone),
      node: textOf(nodeName),
      forZones: namesIn(fieldsOf(hints).forZones),
      forNodes: namesIn(fieldsOf(hints).forNodes),
    },
  ];
}
