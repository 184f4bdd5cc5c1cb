import { createHash } from "node:crypto";
import { objectKey, resources } from "../api/index.ts";
import { itemsOf, textOf } from "../api/lenient.ts";
import { errorMessage } from "../telemetry/index.ts";
import { type Call, hasStatus, pathOf } from "./client.ts";
import type { KubeContext } from "./context.ts";
import { inform } from "./informer.ts";
import { microTime, readLease, SHUTDOWN_TIMEOUT } from "./lease.ts";
import { isWorthLogging, pause } from "./retry.ts";

/** A replica, by its own Lease. */
export interface Replica {
  readonly identity: string;
  /** Where its xDS port is. */
  readonly address: string;
  /** The Envoys that it had when it last wrote. */
  readonly envoys: readonly string[];
  /** The fleets in which it had an Envoy that cannot run TLS shards. */
  readonly unshardedFleets: readonly string[];
  readonly hasLeft: boolean;
  /** When we saw it write, on our own monotonic clock. */
  readonly renewedAt: number;
}

export interface MembershipOptions {
  readonly namespace: string;
  /** The name of the leader's Lease. Replicas that compete for the same one are a group. */
  readonly group: string;
  readonly identity: string;
  readonly address: string;
  /** In milliseconds. */
  readonly renewPeriod: number;
}

const GROUP_LABEL = "bulkhead.dev/replica-of";
const IDENTITY = "bulkhead.dev/identity";
const ADDRESS = "bulkhead.dev/address";
const ENVOYS = "bulkhead.dev/envoys";
const UNSHARDED_FLEETS = "bulkhead.dev/unsharded-fleets";

/** When we first see a Lease, only another machine's clock says how old it is. We trust that clock to within this. */
const CLOCK_SKEW = 30_000;

/** Each replica keeps a Lease of its own and watches the others'. */
export class Membership {
  private readonly byLease = new Map<string, Replica & { readonly renewTime: string }>();

  constructor(
    private readonly context: KubeContext,
    private readonly options: MembershipOptions,
    private readonly own: () => Pick<Replica, "envoys" | "unshardedFleets">,
  ) {}

  /** Every other replica that has a Lease, alive or not. */
  get others(): Replica[] {
    return [...this.byLease.values()].filter(({ identity }) => identity !== this.options.identity);
  }

  /** When we last saw our own write come back. While that is recent, what we see of the others is too. */
  get ownRenewedAt(): number {
    return (
      [...this.byLease.values()].find(({ identity }) => identity === this.options.identity)?.renewedAt ??
      -Infinity
    );
  }

  watch(): Promise<void> {
    const { namespace, group } = this.options;
    const selection = {
      type: resources.lease,
      namespace,
      labelSelector: `${GROUP_LABEL}=${shortHash(group)}`,
    };
    return inform(this.context, selection, (key, raw) => this.onEvent(key, raw));
  }

  /** Renews our Lease until the context's signal aborts. The last write lists our Envoys, so that the leader waits for them. */
  async run(): Promise<void> {
    const { signal, logger } = this.context;
    for (let failures = 0; !signal.aborted; await pause(this.options.renewPeriod, signal)) {
      try {
        await this.write(this.options.identity, { signal, timeout: 2 * this.options.renewPeriod });
        failures = 0;
      } catch (cause) {
        if (signal.aborted || !isWorthLogging(failures++)) continue;
        logger.warn({ error: errorMessage(cause) }, "cannot renew this replica's Lease");
      }
    }
    await this.write(null, { timeout: SHUTDOWN_TIMEOUT }).catch(() => undefined);
  }

  /** Deletes the Lease of a replica that is no longer waited for. A live replica creates it again. */
  async forget(identity: string): Promise<void> {
    const { namespace } = this.options;
    const name = this.leaseName(identity);
    const path = pathOf(resources.lease, namespace, name);
    this.byLease.delete(objectKey(namespace, name));
    await this.context.client.call({ method: "DELETE", path }).catch(() => undefined);
  }

  private onEvent(key: string, raw: unknown): void {
    if (raw === undefined) {
      this.byLease.delete(key);
      return;
    }
    const { holder, renewTime, annotations } = readLease(raw);
    const known = this.byLease.get(key);
    if (known?.renewTime === renewTime) return;
    const leastAge = known ? 0 : Math.max(0, Date.now() - Date.parse(renewTime) - CLOCK_SKEW || 0);
    this.byLease.set(key, {
      identity: textOf(annotations[IDENTITY]) ?? key,
      address: textOf(annotations[ADDRESS]) ?? "",
      envoys: parseNames(textOf(annotations[ENVOYS]) ?? "[]"),
      unshardedFleets: parseNames(textOf(annotations[UNSHARDED_FLEETS]) ?? "[]"),
      hasLeft: holder === undefined,
      renewedAt: performance.now() - leastAge,
      renewTime,
    });
  }

  private async write(holder: string | null, limits: Pick<Call, "signal" | "timeout">): Promise<void> {
    const { namespace, group, identity, address } = this.options;
    const name = this.leaseName(identity);
    const { envoys, unshardedFleets } = this.own();
    const annotations = {
      [IDENTITY]: identity,
      [ADDRESS]: address,
      [ENVOYS]: JSON.stringify(envoys),
      [UNSHARDED_FLEETS]: JSON.stringify(unshardedFleets),
    };
    const body = {
      metadata: { name, labels: { [GROUP_LABEL]: shortHash(group) }, annotations },
      spec: { holderIdentity: holder, renewTime: microTime() },
    };
    const { client } = this.context;
    try {
      await client.call({ method: "PATCH", path: pathOf(resources.lease, namespace, name), body, ...limits });
    } catch (cause) {
      if (!hasStatus(cause, 404)) throw cause;
      await client.call({ method: "POST", path: pathOf(resources.lease, namespace), body, ...limits });
    }
  }

  private leaseName(identity: string): string {
    return `${this.options.group}-replica-${shortHash(identity)}`;
  }
}

function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}

function parseNames(json: string): string[] {
  try {
    return itemsOf(JSON.parse(json)).flatMap((name) => textOf(name) ?? []);
  } catch {
    return [];
  }
}
