import type { Graph } from "../incremental/index.ts";
import type { Metrics } from "../telemetry/index.ts";

/** Settles the graph once for all the inputs that change in one turn of the event loop, and publishes the result. */
export class Rebuilder {
  private isStarted = false;
  private isScheduled = false;

  constructor(
    private readonly graph: Graph,
    private readonly publish: () => void,
    private readonly metrics: Metrics["rebuilds"],
  ) {}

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

  /** Runs a scheduled rebuild now, for a reader that must not see tables older than the inputs. */
  finish(): void {
    if (this.isScheduled) this.run();
  }

  private run(): void {
    this.isScheduled = false;
    const built = this.metrics.building.startTimer();
    this.graph.settle();
    built();
    const published = this.metrics.publishing.startTimer();
    this.publish();
    published();
    this.metrics.total.inc();
    this.metrics.last.setToCurrentTime();
  }
}
