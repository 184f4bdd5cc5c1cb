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
import type { Readiness } from "./ready.ts";
import { Workers } from "./workers.ts";

/** HTTPProxies go by `namespace/name`. */
export interface StatusSources {
  readonly reports: Table<Report>;
  readonly demands: Table<Demand>;
  readonly observed: Map<string, Observed>;
  readonly addresses: Addresses;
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
  ) {}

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
      await this.bringUpToDate(key);
      this.failures.delete(key);
    } catch (cause) {
      this.noteFailure(key, cause);
    }
  }

  private async bringUpToDate(key: string): Promise<void> {
    const [report, observed] = [this.sources.reports.get(key), this.sources.observed.get(key)];
    const demandKey = inFleet(DEFAULT_FLEET, objectId(kind, ...(key.split("/") as [string, string])));
    if (!report || !observed) return this.readiness.forget(demandKey);
    // An edit that the tree has not seen yet. Its report will bring us back.
    if (report.object.uid !== observed.uid || report.object.generation !== observed.generation) return;

    const shown = shownCondition(observed.status.conditions, "Ready");
    const demand = this.sources.demands.get(demandKey);
    const subject = {
      key: demandKey,
      report,
      demand,
      shown,
      mayShowRefusal: mayShowRefusal(observed.status),
    };
    const { judgement, isTooEarly, until } = this.readiness.judge(subject);
    if (until !== undefined) this.workers.touchAfter(key, until - performance.now());
    if (isTooEarly) return;

    const status = httpProxyStatus(
      { report, ready: judgement, addresses: this.sources.addresses.current },
      observed.status,
    );
    if (this.shows(observed.status, status)) return;
    await this.write(key, report, observed, status);
    await recordFaults(
      this.context,
      resources.httpProxy,
      report.object,
      newFaults(report, observed),
      observed.resourceVersion,
    );
  }

  private shows(shown: Fields, status: Fields): boolean {
    const kept = Object.keys(status).filter((field) => !(this.isPruned && ADDED_FIELDS.includes(field)));
    return kept.every((field) => dequal(shown[field], status[field]));
  }

  private async write(key: string, { object }: Report, observed: Observed, status: Fields): Promise<void> {
    const { client, metrics, signal } = this.context;
    const body = {
      // The status was worked out for this very version, other controllers' conditions included.
      metadata: { resourceVersion: observed.resourceVersion },
      status: Object.fromEntries(Object.entries(status).map(([field, value]) => [field, value ?? null])),
    };
    const path = `${pathOf(resources.httpProxy, object.namespace, object.name)}/status`;
    const written = readObserved(await client.call({ method: "PATCH", path, body, signal }));
    metrics.statusWrites.inc({ kind, result: "written" });
    if (this.sources.observed.get(key) === observed) this.sources.observed.set(key, written);

    const wasPruned = this.isPruned;
    this.isPruned = written.status.routes === undefined;
    if (wasPruned && !this.isPruned) this.touchAll();
  }

  private noteFailure(key: string, cause: unknown): void {
    const { logger, metrics, signal } = this.context;
    if (signal.aborted) return;
    const failures = this.failures.get(key) ?? 0;
    this.failures.set(key, failures + 1);
    this.workers.touchAfter(key, retryDelay(failures));
    // Someone else wrote first, and the watch is about to show us what.
    const isConflict = hasStatus(cause, 404, 409);
    metrics.statusWrites.inc({ kind, result: isConflict ? "conflict" : "failed" });
    if (isConflict || !isWorthLogging(failures)) return;
    logger.warn({ kind, object: key, error: errorMessage(cause) }, "cannot write a status; trying again");
  }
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
