import { createHash } from "node:crypto";
import { type ResourceType, resources, type SubCondition } from "../api/index.ts";
import type { Fields } from "../api/lenient.ts";
import { hasStatus, isWorthLogging, type KubeContext, pathOf, Workers } from "../kube/index.ts";
import { idOf, isError, type ObjectId, type ObjectRef, type Problem, splitObjectId } from "../model/index.ts";
import { errorMessage } from "../telemetry/index.ts";
import { subCondition } from "./conditions.ts";

/** Status lists every problem, so a few Events are enough. An Ingress has no conditions, and gets more. */
const MAX_EVENTS = 5;
const MAX_INGRESS_EVENTS = 50;
const MAX_PENDING = 2 * MAX_INGRESS_EVENTS;
const MAX_NAME_PREFIX = 200;
const WORKERS = 4;
const FIRST_PAUSE = 250;
/** Long, because without the right to create Events every broken object tries for ever. */
const MAX_PAUSE = 5 * 60_000;
/** A status has room for only its first errors, and searching it for each of thousands would stop the event loop. */
const MAX_SEARCHED = 250;

/** A Warning, unless it is Normal. */
export type Fault = Pick<SubCondition, "reason" | "message"> & { readonly isNormal?: boolean };

/** One time that a fault appeared. An Event is named after it, so that recording it twice leaves one Event. */
export type Occurrence = Fault & { readonly occurrence: string };

/** The errors that the new status shows and the previous one did not. */
export function newlyShown(problems: readonly Problem[], before: Fields, after: Fields): SubCondition[] {
  const faults = problems.filter(isError).slice(0, MAX_SEARCHED).map(subCondition);
  if (faults.length === 0) return [];
  const [old, current] = [JSON.stringify(before), JSON.stringify(after)];
  return faults.filter(({ message }) => {
    const text = JSON.stringify(message).slice(1, -1);
    return current.includes(text) && !old.includes(text);
  });
}

/** Writes Events with workers of its own, so that no status waits for one. It lives for one term of leadership. */
export class EventRecorder {
  private readonly workers = new Workers(
    (id) => this.writeNext(id),
    (id) => splitObjectId(id).namespace,
    WORKERS,
  );
  /** The bodies of each object's Events that are not written yet, oldest first. */
  private readonly pending = new Map<ObjectId, object[]>();
  /** How often in a row each object's next Event could not be written. */
  private readonly failures = new Map<ObjectId, number>();
  private allFailures = 0;

  constructor(private readonly context: KubeContext) {}

  /** Queues an Event for each fault. */
  record(type: ResourceType, object: ObjectRef, faults: readonly Occurrence[]): void {
    if (faults.length === 0) return;
    const [id, max] = [idOf(object), object.kind === "Ingress" ? MAX_INGRESS_EVENTS : MAX_EVENTS];
    const events = faults.slice(0, max).map((fault) => eventOf(type, object, fault));
    // An object that is edited faster than its Events are written loses the oldest.
    this.pending.set(id, [...(this.pending.get(id) ?? []), ...events].slice(-MAX_PENDING));
    this.workers.enqueue(id);
  }

  /** The object is gone. */
  forget(id: ObjectId): void {
    this.pending.delete(id);
    this.failures.delete(id);
  }

  stop(): void {
    this.workers.stop();
  }

  private async writeNext(id: ObjectId): Promise<void> {
    const [body] = this.pending.get(id) ?? [];
    if (!body) return;
    const isDone = await this.write(id, body);
    // The list may have been replaced or forgotten meanwhile.
    const left = (this.pending.get(id) ?? []).filter((event) => !isDone || event !== body);
    if (left.length === 0) return this.forget(id);
    this.pending.set(id, left);
    const failures = isDone ? 0 : (this.failures.get(id) ?? 0) + 1;
    this.failures.set(id, failures);
    if (isDone) this.workers.enqueue(id);
    else this.workers.enqueueAfter(id, Math.min(FIRST_PAUSE * 2 ** (failures - 1), MAX_PAUSE));
  }

  /** Returns false if it is worth trying again. */
  private async write(id: ObjectId, body: object): Promise<boolean> {
    const { client, logger, signal } = this.context;
    const { namespace, name } = splitObjectId(id);
    try {
      const path = pathOf(resources.event, namespace || "default");
      await client.call({ method: "POST", path, body, signal });
      return true;
    } catch (cause) {
      // It is there already, or its namespace is gone.
      if (hasStatus(cause, 404, 409) || signal.aborted) return true;
      if (isWorthLogging(this.allFailures++))
        logger.warn({ object: `${namespace}/${name}`, error: errorMessage(cause) }, "cannot record an Event");
      return hasStatus(cause, 400, 422);
    }
  }
}

function eventOf(
  type: ResourceType,
  { kind, namespace, name, uid }: ObjectRef,
  { reason, message, isNormal, occurrence }: Occurrence,
): object {
  const id = createHash("sha256").update(`${uid} ${occurrence} ${message}`).digest("hex").slice(0, 16);
  const now = new Date().toISOString();
  return {
    metadata: { name: `${name.slice(0, MAX_NAME_PREFIX).replace(/[-.]+$/, "")}.${id}` },
    involvedObject: { apiVersion: `${type.group}/${type.version}`, kind, namespace, name, uid },
    type: isNormal ? "Normal" : "Warning",
    reason,
    message,
    source: { component: "bulkhead" },
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
}
