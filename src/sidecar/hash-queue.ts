/** A namespace uses one at a time, so the other is free however much one team's users or guessers ask for. */
const THREADS = 2;
/** The work that one namespace may have queued: 128 hashes of bcrypt's cost 10, which take about ten seconds. */
const MAX_WORK = 128 * 2 ** 10;

interface Backlog {
  readonly jobs: (() => Promise<void>)[];
  work: number;
}

/** Runs hashes a few at a time. Namespaces take turns, and each has a bounded queue of its own. */
export class HashQueue {
  /** Of each namespace that has a hash waiting or running. */
  private readonly backlogs = new Map<string, Backlog>();
  /** Those with none running, in the order of their turns. */
  private readonly turns: string[] = [];
  private running = 0;

  /** Returns undefined if the namespace's queue is full. `cost` is bcrypt's: the work doubles with each step. */
  add(namespace: string, cost: number, hash: () => Promise<boolean>): Promise<boolean> | undefined {
    const work = 2 ** cost;
    const known = this.backlogs.get(namespace);
    const backlog = known ?? { jobs: [], work: 0 };
    if (backlog.work + work > MAX_WORK) return undefined;
    backlog.work += work;
    return new Promise((resolve, reject) => {
      backlog.jobs.push(async () => {
        await hash().then(resolve, reject);
        backlog.work -= work;
      });
      if (known) return;
      this.backlogs.set(namespace, backlog);
      this.turns.push(namespace);
      if (this.running < THREADS) void this.runTurns();
    });
  }

  private async runTurns(): Promise<void> {
    this.running++;
    for (let namespace = this.turns.shift(); namespace !== undefined; namespace = this.turns.shift()) {
      const jobs = this.backlogs.get(namespace)?.jobs ?? [];
      await jobs.shift()?.();
      if (jobs.length > 0) this.turns.push(namespace);
      else this.backlogs.delete(namespace);
    }
    this.running--;
  }
}
