import { setImmediate as nextTurn } from "node:timers/promises";
import { WorkQueue } from "./queue.ts";

const WORKERS = 8;
/** Most keys need no write, and a long run of those must not keep the process from xDS. */
const KEYS_PER_TURN = 4;

/** Runs a job for each key that is touched: a few at a time, and never two for one key. The job must not throw. */
export class Workers {
  private readonly queue = new WorkQueue();
  /** The keys in hand, and whether each was touched again meanwhile. */
  private readonly inHand = new Map<string, boolean>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  /** The keys in hand that did not come from the backlog. */
  private readonly urgent = new Set<string>();
  private running = 0;
  private isStopped = false;

  constructor(private readonly job: (key: string) => Promise<void>) {}

  get backlog(): number {
    return this.queue.size;
  }

  touch(key: string): void {
    if (this.inHand.has(key)) this.inHand.set(key, true);
    else this.queue.add(key);
    this.hire();
  }

  /** For many keys at once, which should not get ahead of someone's latest edit. */
  touchLater(keys: Iterable<string>): void {
    const all = [...keys];
    for (const key of all) if (this.inHand.has(key)) this.inHand.set(key, true);
    this.queue.addToBacklog(all);
    if (all.length > 0) this.hire();
  }

  /** Replaces the key's timer. Running the job clears it. A job that asks for itself keeps its lead over the backlog. */
  touchAfter(key: string, milliseconds: number): void {
    const touch = this.urgent.has(key) ? (): void => this.touch(key) : (): void => this.touchLater([key]);
    clearTimeout(this.timers.get(key));
    if (!this.isStopped) this.timers.set(key, setTimeout(touch, Math.ceil(milliseconds)));
  }

  stop(): void {
    this.isStopped = true;
    for (const timer of this.timers.values()) clearTimeout(timer);
  }

  private hire(): void {
    while (this.running < WORKERS && !this.isStopped) {
      this.running++;
      void this.work();
    }
  }

  private async work(): Promise<void> {
    for (let done = 0; ; done++) {
      // The first turn also lets the wave that touched the key finish.
      if (done % KEYS_PER_TURN === 0) await nextTurn();
      const isUrgent = this.queue.hasRecent;
      const key = this.isStopped ? undefined : this.queue.take();
      if (key === undefined) break;
      if (this.inHand.has(key)) this.inHand.set(key, true);
      else await this.run(key, isUrgent);
    }
    this.running--;
  }

  private async run(key: string, isUrgent: boolean): Promise<void> {
    clearTimeout(this.timers.get(key));
    this.timers.delete(key);
    this.inHand.set(key, false);
    if (isUrgent) this.urgent.add(key);
    await this.job(key);
    this.urgent.delete(key);
    if (this.inHand.get(key)) this.queue.add(key);
    this.inHand.delete(key);
  }
}
