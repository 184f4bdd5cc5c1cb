import { objectKey, readEndpointSlice, resources } from "../api/index.ts";
import { fieldsOf, itemsOf } from "../api/lenient.ts";
import { informIn, type KubeContext } from "../kube/index.ts";

interface Slice {
  readonly service: string;
  /** Ready or not. */
  readonly hasEndpoints: boolean;
  /** The target ports on which it has a ready endpoint, named as Envoy's listeners are: `tcp-10080`. */
  readonly readyPorts: readonly string[];
}

export interface ServiceEndpoints {
  readonly hasEndpoints: boolean;
  /** By target port: since when it has had a ready endpoint without a break, on the monotonic clock. */
  readonly readySince: ReadonlyMap<string, number>;
}

/** Follows the EndpointSlices of the Services that are in front of Envoys. Services are keyed by `namespace/name`. */
export class EnvoyServices {
  onChange: (service: string) => void = () => undefined;
  private readonly serviceOfSlice = new Map<string, string>();
  private readonly services = new Map<string, ServiceEndpoints & { slices: Map<string, Slice> }>();

  /** The right for this watch is optional. */
  watch(context: KubeContext, namespaces: readonly string[], labelSelector: string): void {
    const selection = { type: resources.endpointSlice, labelSelector, onAccess: (): void => undefined };
    void informIn(context, namespaces, selection, (key, raw) => this.note(key, raw));
  }

  get(service: string): ServiceEndpoints | undefined {
    return this.services.get(service);
  }

  /** Takes an EndpointSlice as the API server returned it, or undefined once it is deleted. */
  note(key: string, raw: unknown): void {
    const [before, slice] = [this.serviceOfSlice.get(key), raw === undefined ? undefined : readSlice(raw)];
    if (slice) this.serviceOfSlice.set(key, slice.service);
    else this.serviceOfSlice.delete(key);
    if (before && before !== slice?.service) this.update(before, key, undefined);
    if (slice) this.update(slice.service, key, slice);
  }

  private update(service: string, key: string, slice: Slice | undefined): void {
    const before = this.services.get(service);
    const slices = before?.slices ?? new Map<string, Slice>();
    if (slice) slices.set(key, slice);
    else slices.delete(key);
    const all = [...slices.values()];
    const readySince = new Map(
      all
        .flatMap(({ readyPorts }) => readyPorts)
        .map((port) => [port, before?.readySince.get(port) ?? performance.now()]),
    );
    const hasEndpoints = all.some((one) => one.hasEndpoints);
    if (slices.size > 0) this.services.set(service, { slices, readySince, hasEndpoints });
    else this.services.delete(service);
    this.onChange(service);
  }
}

function readSlice(raw: unknown): Slice {
  const { namespace, service = "", ports, addresses } = readEndpointSlice(raw);
  return {
    service: objectKey(namespace, service),
    hasEndpoints: itemsOf(fieldsOf(raw).endpoints).length > 0,
    readyPorts:
      addresses.length > 0 ? ports.map(({ protocol, port }) => `${protocol.toLowerCase()}-${port}`) : [],
  };
}
