import { type Fields, fieldsOf, itemsOf, textOf } from "./lenient.ts";
import { type Port, readPort } from "./service.ts";

export interface EndpointSlice {
  readonly namespace: string;
  /** The Service that the slice belongs to, if it has the label. */
  readonly service: string | undefined;
  readonly addressType: string;
  readonly ports: readonly Port[];
  /** One address for each ready endpoint. Sorted, because the order in a slice changes and means nothing. */
  readonly addresses: readonly string[];
  /** Likewise for the endpoints that are terminating and still serving. Absent if there are none. */
  readonly terminating?: readonly string[];
}

export function readEndpointSlice(raw: unknown): EndpointSlice {
  const slice = fieldsOf(raw);
  const metadata = fieldsOf(slice.metadata);
  const terminating = addressesOf(slice.endpoints, isTerminating);
  return {
    namespace: textOf(metadata.namespace) ?? "",
    service: textOf(fieldsOf(metadata.labels)["kubernetes.io/service-name"]),
    addressType: textOf(slice.addressType) ?? "",
    ports: itemsOf(slice.ports).flatMap((port) => readPort(port) ?? []),
    addresses: addressesOf(slice.endpoints, isReady),
    ...(terminating.length > 0 && { terminating }),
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
