import { fieldsOf, itemsOf, textOf } from "./lenient.ts";
import { type Port, readPort } from "./service.ts";

export interface EndpointSlice {
  readonly namespace: string;
  /** The Service that the slice belongs to, if it has the label. */
  readonly service: string | undefined;
  readonly addressType: string;
  readonly ports: readonly Port[];
  /** One address for each ready endpoint. Sorted, because the order in a slice changes and means nothing. */
  readonly addresses: readonly string[];
}

export function readEndpointSlice(raw: unknown): EndpointSlice {
  const slice = fieldsOf(raw);
  const metadata = fieldsOf(slice.metadata);
  return {
    namespace: textOf(metadata.namespace) ?? "",
    service: textOf(fieldsOf(metadata.labels)["kubernetes.io/service-name"]),
    addressType: textOf(slice.addressType) ?? "",
    ports: itemsOf(slice.ports).flatMap((port) => readPort(port) ?? []),
    addresses: itemsOf(slice.endpoints)
      .flatMap((endpoint) => readyAddress(endpoint) ?? [])
      .sort(),
  };
}

function readyAddress(raw: unknown): string | undefined {
  const endpoint = fieldsOf(raw);
  // Kubernetes specifies that an unknown state counts as ready, and that only the first address is used.
  const isReady = fieldsOf(endpoint.conditions).ready !== false;
  return isReady ? textOf(itemsOf(endpoint.addresses)[0]) : undefined;
}
