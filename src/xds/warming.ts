import type { Outbox, Response } from "./outbox.ts";
import type { Item } from "./subscription.ts";

/** An answer that takes longer than this is late. */
export const PROMPT = 1000;

/** A new Envoy takes all its clusters in one response, and needs time for each. */
const ALLOWANCE_PER_CLUSTER = 2;

/**
 * Notices a cluster that never finishes warming. Envoy then answers for no cluster at all, not even
 * with a refusal, while it goes on answering for the other types.
 */
export class WarmingWatch {
  private watchedSince = performance.now();
  private quietSince = performance.now();
  private wasStuckStarting = false;
  /** Until then some cluster may be warming for a good reason. */
  private slowUntil = 0;
  private lastGivenUp: Response | undefined;
  private readonly givenUp = new WeakSet<Response>();

  constructor(
    private readonly outbox: Outbox,
    private readonly timeout: number,
  ) {}

  /** To be told of each cluster that is sent. */
  allowFor({ resource }: Item): void {
    if (resource?.warmsFor)
      this.slowUntil = Math.max(this.slowUntil, performance.now() + resource.warmsFor + this.timeout);
  }

  hasGivenUp(response: Response): boolean {
    return this.givenUp.has(response);
  }

  /** Answers resume with the removal that cures Envoy, so any removed before that may be innocent. */
  isCulprit(response: Response): boolean {
    return response === this.lastGivenUp;
  }

  /** The response that holds a stuck cluster. Each is given once. */
  findStuck(): Response | undefined {
    const now = performance.now();
    // An Envoy that is slow or frozen says nothing about its clusters.
    if (this.outbox.lag((type) => type !== "cluster") > PROMPT) this.watchedSince = now;

    const oldest = this.oldestSuspect();
    if (!oldest) return undefined;
    const waited = now - Math.max(oldest.sentAt, this.watchedSince);
    if (waited < this.timeout + oldest.items.length * ALLOWANCE_PER_CLUSTER || now < this.slowUntil)
      return undefined;
    this.givenUp.add(oldest);
    this.lastGivenUp = oldest;
    this.watchedSince = now;
    return oldest;
  }

  /**
   * A starting Envoy shows a stuck cluster differently: it acknowledges them all, and then never asks
   * for listeners. To be called while it has not asked. Gives true once, when that has lasted too long.
   */
  isStuckStarting(clusters: number): boolean {
    const now = performance.now();
    if (this.outbox.lag(() => true) > 0) this.quietSince = now;
    if (
      this.wasStuckStarting ||
      now < this.slowUntil ||
      now - this.quietSince < this.timeout + clusters * ALLOWANCE_PER_CLUSTER
    )
      return false;
    this.wasStuckStarting = true;
    return true;
  }

  private oldestSuspect(): Response | undefined {
    for (const response of this.outbox.owed()) {
      const addsCluster = response.type === "cluster" && response.items.some((item) => item.resource);
      if (addsCluster && !this.givenUp.has(response)) return response;
    }
    return undefined;
  }
}
