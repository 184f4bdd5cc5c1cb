import { setImmediate as nextTurn } from "node:timers/promises";
import { type Work, WorkQueue } from "./queue.ts";

const WORKERS = 8;
/** The rest stay free for other namespaces, however long one's calls take. */
const SHARE_OF_ONE_NAMESPACE = 3 / 4;
/** Most keys need no write, and a long run of those must not block xDS. */
const KEYS_PER_TURN = 4;

/** Runs a job for each key that is enqueued: a few at a time, namespaces in turn, and never two for one key. The job must not throw. */
export class Workers {
  private readonly queue: WorkQueue;
  /** The keys being processed, and whether each was enqueued again meanwhile. */
  private readonly processing = new Map<string, boolean>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  /** The keys being processed that did not come from the backlog. */
  private readonly urgent = new Set<string>();
  /** How many keys of each namespace are being processed. */
  private readonly busy = new Map<string, number>();
  private running = 0;
  private isStopped = false;

  constructor(
    private readonly job: (key: string) => Promise<void>,
    namespaceOf: (key: string) => string = () => "",
    private readonly count = WORKERS,
  ) {
    this.queue = new WorkQueue(namespaceOf);
  }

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
    while (this.running < this.count && !this.isStopped) {
      this.running++;
      void this.work();
    }
  }

  private async work(): Promise<void> {
    for (let done = 0; ; done++) {
      // The first turn also lets the rebuild that enqueued the key finish.
      if (done % KEYS_PER_TURN === 0) await nextTurn();
      const work = this.isStopped ? undefined : this.queue.take(this.hasWorkerFor);
      if (!work) break;
      if (this.processing.has(work.key)) this.processing.set(work.key, true);
      else await this.run(work);
    }
    this.running--;
  }

  private readonly hasWorkerFor = (namespace: string): boolean =>
    (this.busy.get(namespace) ?? 0) < this.count * SHARE_OF_ONE_NAMESPACE;

  private countBusy(namespace: string, change: number): void {
    const busy = (this.busy.get(namespace) ?? 0) + change;
    if (busy > 0) this.busy.set(namespace, busy);
    else this.busy.delete(namespace);
  }

  private async run({ namespace, key, isRecent }: Work): Promise<void> {
    clearTimeout(this.timers.get(key));
    this.timers.delete(key);
    this.processing.set(key, false);
    if (isRecent) this.urgent.add(key);
    this.countBusy(namespace, 1);
    await this.job(key);
    this.countBusy(namespace, -1);
    this.urgent.delete(key);
    if (this.processing.get(key)) this.queue.add(key);
    this.processing.delete(key);
  }
}

/** Returns a function that makes calls a few at a time, with namespaces taking turns. */
export function limitByNamespace(): <Result>(
  namespace: string,
  call: () => Promise<Result>,
) => Promise<Result> {
  const calls = new Map<string, () => Promise<void>>();
  let lastId = 0;
  const workers = new Workers(async (key) => {
    await calls.get(key)?.();
    calls.delete(key);
  }, namespaceOfKey);
  return (namespace, call) =>
    new Promise((resolve, reject) => {
      const key = `${namespace}/${++lastId}`;
      calls.set(key, () => call().then(resolve, reject));
      workers.enqueue(key);
    });
}

/** Of `namespace/name`. */
export function namespaceOfKey(key: string): string {
  return key.slice(0, key.indexOf("/"));
}
