import { dequal } from "dequal";
import { type ResourceType, typeOfKind } from "../api/index.ts";
import type { Fields } from "../api/lenient.ts";
import { hasStatus, isWorthLogging, type KubeContext, pathOf, retryDelay, Workers } from "../kube/index.ts";
import { type ObjectId, splitObjectId } from "../model/index.ts";
import { errorMessage } from "../telemetry/index.ts";
import { sparingForeignAddresses } from "./address-owner.ts";
import { type DesiredStatus, removalOf, type StatusBuilder } from "./builder.ts";
import { EventSchedule } from "./event-schedule.ts";
import { EventRecorder, newlyShown } from "./events.ts";
import { type Observed, readObserved } from "./observed.ts";
import type { RecordKeeper } from "./record-keeper.ts";

export interface StatusSources {
  readonly observed: Map<ObjectId, Observed>;
  /** By kind. */
  readonly builders: ReadonlyMap<string, StatusBuilder>;
  readonly fieldManager: string;
  /** Resolves when the tables show every NACK, and every watch event that needs no long rebuild. */
  settle(): Promise<void>;
}

/** Writes the status of objects of every kind, for one term of leadership. */
export class StatusWriter {
  private readonly workers = new Workers(
    (id) => this.reconcile(id),
    (id) => splitObjectId(id).namespace,
  );
  private readonly events: EventRecorder;
  private readonly schedule = new EventSchedule();
  /** For an object: those whose status waits for it. */
  private readonly waiting = new Map<ObjectId, Set<ObjectId>>();
  private readonly failures = new Map<ObjectId, number>();
  /** Writes that an older CRD pruned. Repeating one would change nothing. */
  private readonly pruned = new WeakMap<Observed, Fields>();

  constructor(
    private readonly context: KubeContext,
    private readonly sources: StatusSources,
    private readonly keeper: RecordKeeper,
  ) {
    this.events = new EventRecorder(context);
    // A series that starts at 1 shows no increase, so the first failure would go unnoticed.
    for (const kind of sources.builders.keys()) {
      for (const counter of Object.values(context.metrics.statusUpdates)) counter.inc({ kind }, 0);
    }
  }

  get backlog(): number {
    return this.workers.backlog;
  }

  enqueue(id: ObjectId): void {
    this.workers.enqueue(id);
    for (const other of this.waiting.get(id) ?? []) this.workers.enqueue(other);
    this.waiting.delete(id);
  }

  /** Queues objects behind those that were edited recently. */
  enqueueLater(ids: Iterable<ObjectId>): void {
    this.workers.enqueueLater(ids);
  }

  /** Queues every object, the most recently written first. Resource versions promise no order, but have one in practice. */
  enqueueAll(): void {
    const newestFirst = [...this.sources.observed].sort(
      ([, a], [, b]) => Number(b.resourceVersion) - Number(a.resourceVersion),
    );
    this.workers.enqueueLater(newestFirst.map(([id]) => id));
  }

  stop(): void {
    this.workers.stop();
    this.events.stop();
  }

  private async reconcile(id: ObjectId): Promise<void> {
    try {
      if (await this.bringUpToDate(id)) this.failures.delete(id);
      else this.retry(id);
    } catch (cause) {
      this.noteFailure(id, cause);
    }
  }

  /** Returns false if it must be retried. */
  private async bringUpToDate(id: ObjectId): Promise<boolean> {
    await this.sources.settle();
    const { kind } = splitObjectId(id);
    const [builder, observed] = [this.sources.builders.get(kind), this.sources.observed.get(id)];
    if (!observed) {
      builder?.forget?.(id);
      this.events.forget(id);
      this.schedule.forget(id);
    }
    const desired = observed && builder?.build(id, observed);
    if (!builder || !observed || !desired) return true;
    const until = Math.min(desired.until ?? Infinity, this.recordNotices(id, desired));
    if (until < Infinity) this.workers.enqueueAfter(id, until - performance.now());
    for (const other of desired.waitsFor ?? [])
      this.waiting.set(other, (this.waiting.get(other) ?? new Set<ObjectId>()).add(id));
    if (desired.isTooEarly || (desired.isForeign && !desired.annotations)) return true;

    // Whoever reads the status may make a bad edit next, so the record comes first.
    const recordFault = await this.keeper.follow(desired);
    const whole = desired.status(desired.record?.recording === "due" ? recordFault : undefined);
    const status = sparingForeignAddresses(whole, observed, this.sources.fieldManager);
    this.context.metrics.statusUpdates.total.inc({ kind });
    if (!desired.annotations && this.shows(observed, status, builder))
      this.context.metrics.statusUpdates.noop.inc({ kind });
    else await this.publish(id, desired, observed, status);
    return recordFault === undefined;
  }

  /** Returns when the next Event is due. */
  private recordNotices(id: ObjectId, { object, notices }: DesiredStatus): number {
    const type = typeOfKind(object.kind);
    if (!type || !notices) {
      this.schedule.forget(id);
      return Infinity;
    }
    const { due, until } = this.schedule.take(id, object, notices);
    this.events.record(type, object, due);
    return until;
  }

  /** Returns the number of earlier failures. */
  private retry(id: ObjectId): number {
    const failures = this.failures.get(id) ?? 0;
    this.failures.set(id, failures + 1);
    this.workers.enqueueAfter(id, retryDelay(failures));
    return failures;
  }

  private shows(observed: Observed, status: Fields, { prunedFields = [] }: StatusBuilder): boolean {
    const isShown = (field: string): boolean =>
      prunedFields.includes(field) || dequal(observed.status[field], status[field]);
    return Object.keys(status).every(isShown) || dequal(this.pruned.get(observed), status);
  }

  private async publish(
    id: ObjectId,
    { object, problems, annotations }: DesiredStatus,
    observed: Observed,
    status: Fields,
  ): Promise<void> {
    const [builder, known] = [this.sources.builders.get(object.kind), typeOfKind(object.kind)];
    if (!builder || !known) return;
    const type = { ...known, version: observed.version ?? known.version };
    const written = await this.write(type, id, observed, status, annotations).catch(async (cause) => {
      // The annotations may be too large, or an admission policy may refuse them. The address must not wait for that,
      // and annotations that cannot be corrected are better removed.
      const removal =
        hasStatus(cause, 422) && observed.annotations ? removalOf(observed.annotations) : undefined;
      if (
        annotations &&
        hasStatus(cause, 400, 403, 422) &&
        (removal || !this.shows(observed, status, builder))
      )
        await this.write(type, id, observed, status, removal);
      throw cause;
    });
    if (this.sources.observed.get(id) === observed) this.sources.observed.set(id, written);
    if (builder.learnFrom?.(written)) this.enqueueAll();
    const current = this.sources.observed.get(id);
    if (current?.resourceVersion === written.resourceVersion && !this.shows(current, status, builder))
      this.pruned.set(current, status);
    const faults = newlyShown(problems, observed.status, status);
    this.events.record(
      type,
      object,
      faults.map((fault) => ({ occurrence: observed.resourceVersion, ...fault })),
    );
  }

  private async write(
    type: ResourceType,
    id: ObjectId,
    observed: Observed,
    status: Fields,
    annotations: DesiredStatus["annotations"],
  ): Promise<Observed> {
    const { client, logger, metrics, signal } = this.context;
    const { kind, namespace, name } = splitObjectId(id);
    const body = {
      // The status, with other controllers' entries, was built from this resource version.
      metadata: { resourceVersion: observed.resourceVersion, annotations },
      status: Object.fromEntries(Object.entries(status).map(([field, value]) => [field, value ?? null])),
    };
    const stopClock = metrics.statusDuration.startTimer({ kind });
    const answer = client.call({
      method: "PATCH",
      path: `${pathOf(type, namespace, name)}/status`,
      query: { fieldManager: this.sources.fieldManager },
      body,
      signal,
    });
    answer.then(
      () => stopClock({ error: "false" }),
      () => stopClock({ error: "true" }),
    );
    const written = readObserved(await answer);
    metrics.statusUpdates.success.inc({ kind });
    logger.debug({ kind, object: `${namespace}/${name}` }, "wrote a status");
    return written;
  }

  private noteFailure(id: ObjectId, cause: unknown): void {
    const { logger, metrics, signal } = this.context;
    if (signal.aborted) return;
    const { kind, namespace, name } = splitObjectId(id);
    const failures = this.retry(id);
    // Someone else wrote first, and the watch is about to show us what.
    const isConflict = hasStatus(cause, 404, 409);
    metrics.statusUpdates[isConflict ? "conflict" : "failed"].inc({ kind });
    if (isConflict || !isWorthLogging(failures)) return;
    logger.warn(
      { kind, object: `${namespace}/${name}`, error: errorMessage(cause) },
      "cannot write a status; trying again",
    );
  }
}
