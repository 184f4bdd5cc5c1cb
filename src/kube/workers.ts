import { setImmediate as nextTurn } from "node:timers/promises";
import { WorkQueue } from "./queue.ts";

const WORKERS = 8;
/** Most keys need no write, and a long run of those must not block xDS. */
const KEYS_PER_TURN = 4;

/** Runs a job for each key that is enqueued: a few at a time, and never two for one key. The job must not throw. */
export class Workers {
  private readonly queue = new WorkQueue();
  /** The keys being processed, and whether each was enqueued again meanwhile. */
  private readonly processing = new Map<string, boolean>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  /** The keys being processed that did not come from the backlog. */
  private readonly urgent = new Set<string>();
  private running = 0;
  private isStopped = false;

  constructor(private readonly job: (key: string) => Promise<void>) {}

  get backlog(): number {
    return this.queue.size;
  }

  enqueue(key: string): void {
    if (this.processing.has(key)) this.processing.set(key, true);
    else this.queue.add(key);
    this.startWorkers();
  }

  /** Queues keys behind those that were edited recently. */
  enqueueLater(keys: Iterable<string>): void {
    const all = [...keys];
    for (const key of all) if (this.processing.has(key)) this.processing.set(key, true);
    this.queue.addToBacklog(all);
    if (all.length > 0) this.startWorkers();
  }

  /** Replaces the key's timer, which running the job clears. A job that requeues its own key stays ahead of the backlog. */
  enqueueAfter(key: string, milliseconds: number): void {
    const enqueue = this.urgent.has(key)
      ? (): void => this.enqueue(key)
      : (): void => this.enqueueLater([key]);
    clearTimeout(this.timers.get(key));
    if (!this.isStopped) this.timers.set(key, setTimeout(enqueue, Math.ceil(milliseconds)));
  }

  stop(): void {
    this.isStopped = true;
    for (const timer of this.timers.values()) clearTimeout(timer);
  }

  private startWorkers(): void {
    while (this.running < WORKERS && !this.isStopped) {
      this.running++;
      void this.work();
    }
  }

  private async work(): Promise<void> {
    for (let done = 0; ; done++) {
      // The first turn also lets the rebuild that enqueued the key finish.
      if (done % KEYS_PER_TURN === 0) await nextTurn();
      const isUrgent = this.queue.hasRecent;
      const key = this.isStopped ? undefined : this.queue.take();
      if (key === undefined) break;
      if (this.processing.has(key)) this.processing.set(key, true);
      else await this.run(key, isUrgent);
    }
    this.running--;
  }

  private async run(key: string, isUrgent: boolean): Promise<void> {
    clearTimeout(this.timers.get(key));
    this.timers.delete(key);
    this.processing.set(key, false);
    if (isUrgent) this.urgent.add(key);
    await this.job(key);
    this.urgent.delete(key);
    if (this.processing.get(key)) this.queue.add(key);
    this.processing.delete(key);
  }
}
