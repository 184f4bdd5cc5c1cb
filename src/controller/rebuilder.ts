import { type Input, Scheduler } from "../incremental/index.ts";
import type { Metrics } from "../telemetry/index.ts";
import { mayOvertake } from "./overtaking.ts";
import type { Pipeline } from "./pipeline.ts";

/** Rebuilds the graph a little in each turn of the event loop, and publishes every commit. A namespace is a lane of the scheduler. */
export class Rebuilder {
  private readonly scheduler: Scheduler;
  private isStarted = false;
  private isScheduled = false;
  /** Since the last commit. */
  private secondsBuilding = 0;

  constructor(
    private readonly pipeline: Pipeline,
    private readonly publish: (lane: string | undefined) => void,
    private readonly metrics: Metrics["rebuilds"],
  ) {
    this.scheduler = new Scheduler(
      pipeline.graph,
      () => performance.now(),
      (overtaking) => mayOvertake(pipeline, overtaking),
    );
  }

  /** Nothing is built from a cluster that is only partly loaded. The first build never pauses: nothing is served yet, and no Lease is held. */
  start(): void {
    this.isStarted = true;
    this.build(() => {
      this.pipeline.graph.settle();
      return [];
    });
  }

  set<Value>(lane: string, input: Input<Value>, key: string, value: Value | undefined): void {
    if (this.isStarted) this.scheduler.set(lane, input, key, value);
    else input.set(key, value);
    this.schedule();
  }

  /** Resolves once every change so far is in the tables. */
  committed(): Promise<void> {
    return this.scheduler.committed();
  }

  /** Gives new changes their first turn now, unless long work is under way. Resolves once this lane has no changes left. */
  async catchUp(lane: string): Promise<void> {
    if (!this.scheduler.isIdle && !this.scheduler.isPaused) this.takeTurn();
    while (this.scheduler.isBusyWith(lane)) await this.scheduler.committed(lane);
  }

  /** Asks for a turn if there is work, such as the cells that a discarded trial has left to be forgotten. */
  schedule(): void {
    if (this.isScheduled || this.scheduler.isIdle) return;
    this.isScheduled = true;
    setImmediate(() => {
      this.isScheduled = false;
      if (!this.scheduler.isIdle) this.takeTurn();
      this.schedule();
    });
  }

  private takeTurn(): void {
    this.build(() => this.scheduler.takeTurn());
  }

  /** `work` returns the lanes that it committed, if it did commit. */
  private build(work: () => readonly string[] | undefined): void {
    const startedAt = performance.now();
    const lanes = work();
    this.secondsBuilding += (performance.now() - startedAt) / 1000;
    if (!lanes) return;
    this.metrics.building.observe(this.secondsBuilding);
    this.secondsBuilding = 0;
    const published = this.metrics.publishing.startTimer();
    this.publish(lanes.length === 1 ? lanes[0] : undefined);
    published();
    this.metrics.total.inc();
    this.metrics.last.setToCurrentTime();
  }
}
