/* The status that Gateway API objects would get, with no cluster. */
import { defaultSettings } from "../../src/config/index.ts";
import { createStatusBuilders } from "../../src/controller/status-builders.ts";
import { objectId } from "../../src/model/index.ts";
import { readObserved } from "../../src/status/observed.ts";
import { whyNotReady } from "../../src/status/ready.ts";
import type { KubeObject } from "../cluster/api.ts";
import { gatewayClass } from "../cluster/gateway-objects.ts";
import { Offline } from "./offline.ts";

function idOf({ kind, metadata }: KubeObject): string {
  return objectId(kind, metadata.namespace ?? "", metadata.name);
}

/** Each condition as `True/Reason`, by its type. */
export function verdictsIn({ conditions }) {
  return Object.fromEntries(conditions.map(({ type, status, reason }) => [type, `${status}/${reason}`]));
}

export function messageIn({ conditions }, type: string): string {
  return conditions.find((condition) => condition.type === type).message;
}

/** Like an API server, it gives each object an age, and keeps the status that was written. */
export class GatewayStatuses {
  readonly offline: Offline;
  /** What every Gateway's Pods and Service are taken to be like. */
  dataPlane = { addresses: ["192.0.2.1"], isAvailable: true, fault: undefined };
  /** The Envoy listeners that no Service leads to yet. */
  unreachable: string[] = [];
  private readonly stored = new Map<string, KubeObject>();
  private readonly builders;

  constructor(objects: readonly KubeObject[], settings = defaultSettings) {
    this.offline = new Offline([], settings);
    // A route is Ready here if nothing blocks it.
    const evaluate = (_id, subjects) => ({
      conditions: subjects.map(
        ({ report }) =>
          whyNotReady(report, { missingEndpoints: [] }) ?? { type: "Ready", status: "True", reason: "Ready" },
      ),
    });
    this.builders = createStatusBuilders(this.offline.pipeline, {
      readiness: { evaluate, forget: () => undefined },
      fleets: { propagationOf: () => ({ state: "acked" }) },
      reachability: {
        whyUnreachable: (_id, _fleet, listeners) =>
          listeners.some((name) => this.unreachable.includes(name)) ? { message: "not yet" } : undefined,
      },
      addresses: { current: [] },
      provisioner: { stateOf: () => this.dataPlane },
      settings,
    });
    this.apply(gatewayClass("bulkhead"), ...objects);
  }

  apply(...objects: KubeObject[]): this {
    for (const object of objects) {
      const before = this.stored.get(idOf(object));
      const metadata = {
        uid: idOf(object).replaceAll("/", "-"),
        creationTimestamp:
          before?.metadata.creationTimestamp ?? new Date(this.stored.size * 1000).toISOString(),
        ...object.metadata,
        generation: (before?.metadata.generation ?? 0) + 1,
      };
      this.store({ status: before?.status, ...object, metadata });
    }
    return this;
  }

  delete(object: KubeObject): void {
    this.offline.delete(object);
  }

  /** Writes the object's status, and returns it. */
  of(object: KubeObject) {
    const stored = this.stored.get(idOf(object));
    const desired = this.builders.get(object.kind).build(idOf(object), readObserved(stored));
    const status = { ...stored.status, ...desired?.status(undefined) };
    this.store({ ...stored, status });
    return status;
  }

  /** The verdicts of each listener, by its name. */
  listenersOf(object: KubeObject) {
    return Object.fromEntries(this.of(object).listeners.map((entry) => [entry.name, verdictsIn(entry)]));
  }

  private store(object: KubeObject): void {
    this.stored.set(idOf(object), object);
    this.offline.apply(object);
  }
}
