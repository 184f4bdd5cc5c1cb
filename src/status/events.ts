import { createHash } from "node:crypto";
import { type ResourceType, resources, type SubCondition } from "../api/index.ts";
import type { Fields } from "../api/lenient.ts";
import { hasStatus, type KubeContext, pathOf } from "../kube/index.ts";
import { isError, type ObjectRef, type Problem } from "../model/index.ts";
import { errorMessage } from "../telemetry/index.ts";
import { subCondition } from "./conditions.ts";

/** Status lists every problem, so a few Events are enough. An Ingress has no conditions, and gets more. */
const MAX_EVENTS = 5;
const MAX_INGRESS_EVENTS = 50;
const MAX_NAME_PREFIX = 200;

/** The errors that the new status shows and the previous one did not. */
export function newlyShown(problems: readonly Problem[], before: Fields, after: Fields): SubCondition[] {
  const faults = problems.filter(isError).map(subCondition);
  if (faults.length === 0) return [];
  const [old, current] = [JSON.stringify(before), JSON.stringify(after)];
  return faults.filter(({ message }) => {
    const text = JSON.stringify(message).slice(1, -1);
    return current.includes(text) && !old.includes(text);
  });
}

/** Records a Warning Event for each fault. Calls with the same `occurrence` record a fault only once. */
export async function recordEvents(
  { client, logger, signal }: KubeContext,
  type: ResourceType,
  object: ObjectRef,
  faults: readonly Pick<SubCondition, "reason" | "message">[],
  occurrence: string,
): Promise<void> {
  const { kind, namespace, name, uid } = object;
  const now = new Date().toISOString();
  for (const { reason, message } of faults.slice(0, kind === "Ingress" ? MAX_INGRESS_EVENTS : MAX_EVENTS)) {
    const id = createHash("sha256").update(`${uid} ${occurrence} ${message}`).digest("hex").slice(0, 16);
    const body = {
      metadata: { name: `${name.slice(0, MAX_NAME_PREFIX).replace(/[-.]+$/, "")}.${id}` },
      involvedObject: { apiVersion: `${type.group}/${type.version}`, kind, namespace, name, uid },
      type: "Warning",
      reason,
      message,
      source: { component: "bulkhead" },
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    };
    try {
      await client.call({
        method: "POST",
        path: pathOf(resources.event, namespace || "default"),
        body,
        signal,
      });
    } catch (cause) {
      if (hasStatus(cause, 409) || signal.aborted) continue;
      logger.warn({ object: `${namespace}/${name}`, error: errorMessage(cause) }, "cannot record an Event");
      return;
    }
  }
}
