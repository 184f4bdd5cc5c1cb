import { dequal } from "dequal";
import { resources } from "../api/index.ts";
import { type Fields, fieldsOf, itemsOf } from "../api/lenient.ts";
import type { Demand } from "../delivery/index.ts";
import type { Table } from "../incremental/index.ts";
import { hasStatus, isWorthLogging, type KubeContext, pathOf, retryDelay } from "../kube/index.ts";
import {
  DEFAULT_FLEET,
  inFleet,
  isError,
  objectId,
  type Report,
  splitFleetKey,
  splitObjectId,
} from "../model/index.ts";
import { errorMessage } from "../telemetry/index.ts";
import type { Addresses } from "./addresses.ts";
import { shownCondition, subCondition } from "./conditions.ts";
import { recordFaults } from "./events.ts";
import { ADDED_FIELDS, httpProxyStatus, mayShowRefusal } from "./httpproxy.ts";
import { type Observed, readObserved } from "./observed.ts";
import { type Readiness, type ReadyVerdict, withoutRecord } from "./ready.ts";
import type { RecordKeeper } from "./record-keeper.ts";
import { Workers } from "./workers.ts";

/** HTTPProxies go by `namespace/name`. */
export interface StatusSources {
  readonly reports: Table<Report>;
  readonly demands: Table<Demand>;
  readonly observed: Map<string, Observed>;
  readonly addresses: Addresses;
  /** Brings the tables up to date with all that has been heard. */
  settle(): void;
}

const { kind } = resources.httpProxy;

/** Writes the status of HTTPProxies, for one term of leadership. */
export class StatusWriter {
  private readonly workers = new Workers((key) => this.reconcile(key));
  private readonly failures = new Map<string, number>();
  /** The installed CRD is Contour's. What it drops is left out of the comparison, or writes would repeat. */
  private isPruned = false;

  constructor(
    private readonly context: KubeContext,
    private readonly sources: StatusSources,
    private readonly readiness: Readiness,
    private readonly keeper: RecordKeeper,
  ) {
    // A series that starts at 1 shows no increase, so the first failure would go unnoticed.
    for (const counter of Object.values(context.metrics.statusUpdates)) counter.inc({ kind }, 0);
  }

  get backlog(): number {
    return this.workers.backlog;
  }

  touch(key: string): void {
    this.workers.touch(key);
  }

  touchAll(): void {
    this.workers.touchLater(this.sources.observed.keys());
  }

  /** Takes the keys of demands, of any kind. */
  touchDemands(keys: Iterable<string>): void {
    for (const key of proxiesAmong(keys)) this.workers.touch(key);
  }

  touchUndecided(): void {
    this.workers.touchLater(proxiesAmong(this.readiness.undecided));
  }

  stop(): void {
    this.workers.stop();
  }

  private async reconcile(key: string): Promise<void> {
    try {
      if (await this.bringUpToDate(key)) this.failures.delete(key);
      else this.retry(key);
    } catch (cause) {
      this.noteFailure(key, cause);
    }
  }

  /** Gives false if something is left to try again. */
  private async bringUpToDate(key: string): Promise<boolean> {
    this.sources.settle();
    const [report, observed] = [this.sources.reports.get(key), this.sources.observed.get(key)];
    if (!report || !observed) this.readiness.forget(demandKeyOf(key));
    // If they differ, the tree has yet to see an edit, and its report will bring us back.
    if (!report || report.object.uid !== observed?.uid || report.object.generation !== observed.generation)
      return true;

    const { judgement, isTooEarly } = this.judge(key, report, observed);
    if (isTooEarly) return true;
    // Whoever reads Ready may make a bad edit next, so the record comes first.
    const recordFault = await this.keeper.follow(report);
    const ready =
      recordFault && report.recording === "due" ? withoutRecord(judgement, recordFault) : judgement;

    const status = httpProxyStatus(
      { report, ready, addresses: this.sources.addresses.current },
      observed.status,
    );
    this.context.metrics.statusUpdates.total.inc({ kind });
    if (this.shows(observed.status, status)) {
      this.context.metrics.statusUpdates.noop.inc({ kind });
    } else {
      await this.write(key, report, observed, status);
      const faults = newFaults(report, observed);
      await recordFaults(this.context, resources.httpProxy, report.object, faults, observed.resourceVersion);
    }
    return recordFault === undefined;
  }

  private judge(key: string, report: Report, { status }: Observed): ReadyVerdict {
    const verdict = this.readiness.judge({
      key: demandKeyOf(key),
      report,
      demand: this.sources.demands.get(demandKeyOf(key)),
      shown: shownCondition(status.conditions, "Ready"),
      mayShowRefusal: mayShowRefusal(status),
    });
    if (verdict.until !== undefined) this.workers.touchAfter(key, verdict.until - performance.now());
    return verdict;
  }

  /** Gives how often it had failed before. */
  private retry(key: string): number {
    const failures = this.failures.get(key) ?? 0;
    this.failures.set(key, failures + 1);
    this.workers.touchAfter(key, retryDelay(failures));
    return failures;
  }

  private shows(shown: Fields, status: Fields): boolean {
    const kept = Object.keys(status).filter((field) => !(this.isPruned && ADDED_FIELDS.includes(field)));
    return kept.every((field) => dequal(shown[field], status[field]));
  }

  private async write(key: string, { object }: Report, observed: Observed, status: Fields): Promise<void> {
    const { client, logger, metrics, signal } = this.context;
    const body = {
      // The status was worked out for this very version, other controllers' conditions included.
      metadata: { resourceVersion: observed.resourceVersion },
      status: Object.fromEntries(Object.entries(status).map(([field, value]) => [field, value ?? null])),
    };
    const path = `${pathOf(resources.httpProxy, object.namespace, object.name)}/status`;
    const stopClock = metrics.statusDuration.startTimer({ kind });
    const answer = client.call({ method: "PATCH", path, body, signal });
    answer.then(
      () => stopClock({ error: "false" }),
      () => stopClock({ error: "true" }),
    );
    const written = readObserved(await answer);
    metrics.statusUpdates.success.inc({ kind });
    logger.debug({ kind, object: key }, "wrote a status");
    if (this.sources.observed.get(key) === observed) this.sources.observed.set(key, written);

    const wasPruned = this.isPruned;
    this.isPruned = written.status.routes === undefined;
    if (wasPruned && !this.isPruned) this.touchAll();
  }

  private noteFailure(key: string, cause: unknown): void {
    const { logger, metrics, signal } = this.context;
    if (signal.aborted) return;
    const failures = this.retry(key);
    // Someone else wrote first, and the watch is about to show us what.
    const isConflict = hasStatus(cause, 404, 409);
    metrics.statusUpdates[isConflict ? "conflict" : "failed"].inc({ kind });
    if (isConflict || !isWorthLogging(failures)) return;
    logger.warn({ kind, object: key, error: errorMessage(cause) }, "cannot write a status; trying again");
  }
}

function demandKeyOf(key: string): string {
  const [namespace = "", name = ""] = key.split("/");
  return inFleet(DEFAULT_FLEET, objectId(kind, namespace, name));
}

function* proxiesAmong(demandKeys: Iterable<string>): Generator<string> {
  for (const demandKey of demandKeys) {
    const object = splitObjectId(splitFleetKey(demandKey).key);
    if (object.kind === kind) yield `${object.namespace}/${object.name}`;
  }
}

function newFaults(report: Report, before: Observed): ReturnType<typeof subCondition>[] {
  const told = itemsOf(shownCondition(before.status.conditions, "Valid").errors).map(
    (error) => fieldsOf(error).message,
  );
  return report.problems
    .filter(isError)
    .map(subCondition)
    .filter(({ message }) => !told.includes(message));
}
