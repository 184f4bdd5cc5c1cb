import type { Graph } from "../incremental/index.ts";

/** Settles the graph once for all the inputs that arrive in one turn, and tells those who read it. */
export class Waves {
  readonly listeners = new Set<() => void>();
  private isStarted = false;
  private isScheduled = false;

  constructor(private readonly graph: Graph) {}

  /** Nothing is built from a cluster that is only partly loaded. */
  start(): void {
    this.isStarted = true;
    this.run();
  }

  schedule(): void {
    if (!this.isStarted || this.isScheduled) return;
    this.isScheduled = true;
    setImmediate(() => this.finish());
  }

  /** Runs a scheduled wave now, for a reader that must not see tables older than the inputs. */
  finish(): void {
    if (this.isScheduled) this.run();
  }

  private run(): void {
    this.isScheduled = false;
    this.graph.settle();
    for (const listener of this.listeners) listener();
  }
}
