import { setTimeout as sleep } from "node:timers/promises";

const DEFAULT_BURST = 10;

/** A token bucket. */
export class Throttle {
  private readonly interval: number;
  /** When the bucket will be full again. */
  private fullAt = 0;

  constructor(
    perSecond: number,
    private readonly burst = DEFAULT_BURST,
  ) {
    this.interval = 1000 / perSecond;
  }

  async turn(): Promise<void> {
    const now = performance.now();
    this.fullAt = Math.max(this.fullAt, now) + this.interval;
    const wait = this.fullAt - this.burst * this.interval - now;
    if (wait > 0) await sleep(wait);
  }
}
