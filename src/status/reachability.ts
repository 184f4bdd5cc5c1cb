import { DEFAULT_FLEET, type ObjectId } from "../model/index.ts";

/** The Service in front of a fleet. */
export interface FleetService {
  /** Its `namespace/name`. */
  readonly key: string;
  /** If it has none and is about to get none, the Envoys are reached in some other way. */
  readonly expectsPods: boolean;
  /** By Envoy listener: since when its port has had a ready endpoint, on the monotonic clock. */
  readonly readySince: ReadonlyMap<string, number>;
  /** Since when it has had an address, if that is known. */
  readonly addressSince?: number | undefined;
}

export interface Unreachable {
  readonly message: string;
  /** When to ask again even if nothing changes. */
  readonly until?: number;
}

/** The listeners of a Gateway's own Envoys that its Service leads to. The others are internal. */
const PUBLISHED_LISTENER = /^(tcp|udp)-\d+$/;

/**
 * Decides whether a fleet's Service leads to its Envoys. An Envoy has its configuration seconds before its readiness probe
 * passes, and kube-proxy follows the EndpointSlice later still. It lives for one term of leadership.
 */
export class Reachability {
  /** By Service. */
  private readonly waiting = new Map<string, Set<ObjectId>>();

  /** With a `kubeProxyWait` of zero, every fleet counts as reachable. */
  constructor(
    private readonly kubeProxyWait: number,
    private readonly serviceOf: (fleet: string) => FleetService,
  ) {}

  /** Without a listener that has a port of its own, any port will do. `id` is the object whose status waits for it. */
  whyUnreachable(id: ObjectId, fleet: string, listeners: readonly string[]): Unreachable | undefined {
    const { key, expectsPods, readySince, addressSince = -Infinity } = this.serviceOf(fleet);
    if (this.kubeProxyWait === 0 || !expectsPods) return undefined;
    // The administrator chooses the ports of the shared Envoys' Service.
    const needed = fleet === DEFAULT_FLEET ? [] : listeners.filter((name) => PUBLISHED_LISTENER.test(name));
    const times =
      needed.length > 0
        ? needed.map((name) => readySince.get(name) ?? Infinity)
        : [Math.min(...readySince.values())];
    const until = Math.max(addressSince, ...times) + this.kubeProxyWait;
    if (performance.now() >= until) return undefined;
    // The same words in both cases, which saves a status write.
    const message = `Service ${key} does not lead to a ready Envoy yet`;
    if (until < Infinity) return { message, until };
    this.waiting.set(key, (this.waiting.get(key) ?? new Set()).add(id));
    return { message };
  }

  /** Returns the objects that were waiting for this Service to change. Each waits again when it asks again. */
  release(service: string): Iterable<ObjectId> {
    const ids = this.waiting.get(service) ?? [];
    this.waiting.delete(service);
    return ids;
  }
}
