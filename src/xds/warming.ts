import type { Outbox, Response } from "./outbox.ts";

/** An answer that takes longer than this is late. */
export const LATE_AFTER = 1000;

/** A new Envoy takes all its clusters in one response, and needs time for each. */
const ALLOWANCE_PER_CLUSTER = 2;

/** Detects a cluster that never finishes warming. Envoy then neither ACKs nor NACKs any cluster, while it goes on responding for the other types. */
export class WarmingWatch {
  private watchedSince = performance.now();
  private quietSince = performance.now();
  private wasStuckStarting = false;
  private lastGivenUp: Response | undefined;
  private readonly givenUp = new WeakSet<Response>();

  constructor(
    private readonly outbox: Outbox,
    private readonly timeout: number,
  ) {}

  hasGivenUp(response: Response): boolean {
    return this.givenUp.has(response);
  }

  /** ACKs resume when the stuck cluster is removed, so clusters that were removed before it may be healthy. */
  isCulprit(response: Response): boolean {
    return response === this.lastGivenUp;
  }

  /**
   * The response that contains a stuck cluster. Each is returned once. Envoy does not say which cluster is warming, so none is
   * blamed while one waits for a backend or a DNS server: that wait ends by itself, and a wrong guess would remove a healthy cluster.
   */
  findStuck(): Response | undefined {
    const now = performance.now();
    // An Envoy that is slow or frozen says nothing about its clusters.
    if (this.outbox.lag((type) => type !== "cluster") > LATE_AFTER) this.watchedSince = now;

    const oldest = this.oldestSuspect();
    if (!oldest) return undefined;
    const waited = now - Math.max(oldest.sentAt, this.watchedSince);
    if (waited < this.timeout + oldest.items.length * ALLOWANCE_PER_CLUSTER || this.awaitsSlowCluster())
      return undefined;
    this.givenUp.add(oldest);
    this.lastGivenUp = oldest;
    this.watchedSince = now;
    return oldest;
  }

  /**
   * An initializing Envoy shows a stuck cluster differently: it ACKs them all, and then never asks for listeners. Call while it
   * has not asked. Returns true once, when that has lasted too long.
   */
  isStuckStarting(clusters: number): boolean {
    const now = performance.now();
    if (this.outbox.lag(() => true) > 0) this.quietSince = now;
    if (this.wasStuckStarting || now - this.quietSince < this.timeout + clusters * ALLOWANCE_PER_CLUSTER)
      return false;
    this.wasStuckStarting = true;
    return true;
  }

  private awaitsSlowCluster(): boolean {
    return [...this.outbox.pending()].some(({ items }) => items.some(({ resource }) => resource?.warming));
  }

  private oldestSuspect(): Response | undefined {
    for (const response of this.outbox.pending()) {
      const addsCluster = response.type === "cluster" && response.items.some((item) => item.resource);
      if (addsCluster && !this.givenUp.has(response)) return response;
    }
    return undefined;
  }
}
