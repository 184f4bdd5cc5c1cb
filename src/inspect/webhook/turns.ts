/* Trials share the main thread with the changes that Envoy waits for, so they run in short turns, and namespaces take turns. */
import type { Steps } from "../../incremental/index.ts";

/** In milliseconds. */
const TURN = 5;
/** Trials may work this many milliseconds without a rest. From then on they get only their share of the time. */
const BURST = 250;
const SHARE = 1 / 4;

/** Runs steps to their end. It rejects with `TooLate` if they are not done by the deadline. */
export type Run = <Result>(steps: (mayGoOn: () => boolean) => Steps<Result>) => Promise<Result>;

export class TooLate extends Error {}

export class Turns {
  /** The newest job of each namespace. */
  private readonly lastJobs = new Map<string, Promise<unknown>>();
  /** Those that wait for a turn, in order. Each returns whether it needs another. */
  private readonly waiting: (() => boolean)[] = [];
  private isScheduled = false;
  /** When the work so far would have ended, had it got no more than its share. */
  private paidUntil = 0;
  private turnEndsAt = 0;
  private readonly mayGoOn = (): boolean => this.now() < this.turnEndsAt;

  /** `now` is in milliseconds, like each deadline. */
  constructor(private readonly now: () => number) {}

  /** A namespace's jobs run one after the other, so sending many gains it nothing. */
  inLane<Result>(namespace: string, deadline: number, job: (run: Run) => Promise<Result>): Promise<Result> {
    const earlier = this.lastJobs.get(namespace) ?? Promise.resolve();
    const result = earlier.then(() => job((steps) => this.run(steps, deadline)));
    const ended: Promise<unknown> = result
      .catch(() => undefined)
      .then(() => this.lastJobs.get(namespace) === ended && this.lastJobs.delete(namespace));
    this.lastJobs.set(namespace, ended);
    return result;
  }

  private run<Result>(begin: (mayGoOn: () => boolean) => Steps<Result>, deadline: number): Promise<Result> {
    return new Promise((resolve, reject) => {
      const steps = begin(this.mayGoOn);
      this.waiting.push(() => {
        try {
          do {
            const step = this.now() < deadline ? steps.next() : steps.throw(new TooLate());
            if (step.done) {
              resolve(step.value);
              return false;
            }
          } while (this.mayGoOn());
          return true;
        } catch (cause) {
          reject(cause);
          return false;
        }
      });
      this.schedule();
    });
  }

  private schedule(): void {
    if (this.isScheduled || this.waiting.length === 0) return;
    this.isScheduled = true;
    const rest = this.paidUntil - this.now() - BURST / SHARE;
    if (rest > 0) setTimeout(() => this.takeTurn(), rest);
    else setImmediate(() => this.takeTurn());
  }

  private takeTurn(): void {
    const startedAt = this.now();
    this.turnEndsAt = startedAt + TURN;
    const job = this.waiting.shift();
    if (job?.()) this.waiting.push(job);
    this.paidUntil = Math.max(this.paidUntil, startedAt) + (this.now() - startedAt) / SHARE;
    this.isScheduled = false;
    this.schedule();
  }
}
