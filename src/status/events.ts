import { createHash } from "node:crypto";
import { type ResourceType, resources, type SubCondition } from "../api/index.ts";
import type { Fields } from "../api/lenient.ts";
import { hasStatus, type KubeContext, pathOf, Workers } from "../kube/index.ts";
import { idOf, isError, type ObjectId, type ObjectRef, type Problem, splitObjectId } from "../model/index.ts";
import { errorMessage } from "../telemetry/index.ts";
import { subCondition } from "./conditions.ts";

/** Status lists every problem, so a few Events are enough. An Ingress has no conditions, and gets more. */
const MAX_EVENTS = 5;
const MAX_INGRESS_EVENTS = 50;
const MAX_PENDING = 2 * MAX_INGRESS_EVENTS;
const MAX_NAME_PREFIX = 200;
const WORKERS = 4;
/** A status has room for only its first errors, and searching it for each of thousands would stop the event loop. */
const MAX_SEARCHED = 250;

/** A Warning, unless it is Normal. */
type Fault = Pick<SubCondition, "reason" | "message"> & { readonly isNormal?: boolean };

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

  constructor(private readonly context: KubeContext) {}

  /** Queues an Event for each fault. Calls with the same `occurrence` record a fault only once. */
  record(type: ResourceType, object: ObjectRef, faults: readonly Fault[], occurrence: string): void {
    if (faults.length === 0) return;
    const [id, max] = [idOf(object), object.kind === "Ingress" ? MAX_INGRESS_EVENTS : MAX_EVENTS];
    const events = faults.slice(0, max).map((fault) => eventOf(type, object, fault, occurrence));
    // An object that is edited faster than its Events are written loses the oldest.
    this.pending.set(id, [...(this.pending.get(id) ?? []), ...events].slice(-MAX_PENDING));
    this.workers.enqueue(id);
  }

  /** The object is gone. */
  forget(id: ObjectId): void {
    this.pending.delete(id);
  }

  stop(): void {
    this.workers.stop();
  }

  private async writeNext(id: ObjectId): Promise<void> {
    const { client, logger, signal } = this.context;
    const { namespace, name } = splitObjectId(id);
    const events = this.pending.get(id) ?? [];
    const body = events.shift();
    if (events.length > 0) this.workers.enqueue(id);
    else this.pending.delete(id);
    if (!body) return;
    try {
      await client.call({
        method: "POST",
        path: pathOf(resources.event, namespace || "default"),
        body,
        signal,
      });
    } catch (cause) {
      if (hasStatus(cause, 409) || signal.aborted) return;
      logger.warn({ object: `${namespace}/${name}`, error: errorMessage(cause) }, "cannot record an Event");
      this.forget(id);
    }
  }
}

function eventOf(
  type: ResourceType,
  { kind, namespace, name, uid }: ObjectRef,
  { reason, message, isNormal }: Fault,
  occurrence: string,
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
