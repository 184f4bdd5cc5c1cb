/* Whether an installation has a leader, by the Lease that a leader renews beside its settings. */
import { setTimeout as sleep } from "node:timers/promises";
import { resources } from "../../api/index.ts";
import { HAS_SHARED_ENVOYS, RENEWALS_PER_LEASE, settingsName } from "../../config/published.ts";
import { type Lease, readLease } from "../../kube/lease.ts";
import { FORBIDDEN, type ObjectSource } from "../object-reader.ts";

export interface Leader {
  /** Undefined if we may not read the Lease. */
  readonly isRunning: boolean | undefined;
  readonly hasSharedEnvoys?: boolean;
  readonly lastSeen?: string;
  /** The Lease is held but looks expired, so a leader would renew it within this many milliseconds. */
  readonly mayRenewWithin?: number;
}

const POLL_PERIOD = 500;
const LONGEST_WAIT = 10_000;

export class Leaders {
  /** By the Lease's `namespace/name`. `changedAt` is on the monotonic clock. */
  private readonly seen = new Map<string, { readonly renewTime: string; readonly changedAt: number }>();

  constructor(private readonly source: ObjectSource) {}

  async read(installation: string): Promise<Leader> {
    const leader = await this.readLease(settingsName(installation));
    if (leader.isRunning !== false) return leader;
    // After a rollback, a release that publishes nothing leads. It holds the election's Lease.
    return (await this.readLease(installation)).isRunning
      ? { isRunning: true, hasSharedEnvoys: true }
      : leader;
  }

  /** Like `read`, but watches a Lease that looks expired for one renewal, since this machine's clock may be ahead. */
  async confirm(installation: string): Promise<Leader> {
    const start = performance.now();
    for (;;) {
      const leader = await this.read(installation);
      if (performance.now() - start >= Math.min(leader.mayRenewWithin ?? 0, LONGEST_WAIT)) return leader;
      await sleep(POLL_PERIOD);
    }
  }

  private async readLease(key: string): Promise<Leader> {
    const [namespace, name = ""] = key.split("/");
    const raw = await this.source.get(resources.lease, namespace, name);
    if (raw === FORBIDDEN) return { isRunning: undefined };
    const lease = readLease(raw);
    const isRunning = this.ageOf(key, lease) < lease.duration && lease.holder !== undefined;
    return {
      isRunning,
      hasSharedEnvoys: lease.annotations[HAS_SHARED_ENVOYS] === "true",
      lastSeen: lease.renewTime.replace(/\.\d+/, ""),
      mayRenewWithin: !isRunning && lease.holder ? lease.duration / RENEWALS_PER_LEASE + POLL_PERIOD : 0,
    };
  }

  /** By our own clock once we have seen a renewal, and until then by the time that is written in it. */
  private ageOf(key: string, { renewTime }: Lease): number {
    const before = this.seen.get(key);
    const firstAge = before ? 0 : Math.max(0, Date.now() - Date.parse(renewTime));
    const current =
      before?.renewTime === renewTime ? before : { renewTime, changedAt: performance.now() - firstAge };
    this.seen.set(key, current);
    return performance.now() - current.changedAt;
  }
}
