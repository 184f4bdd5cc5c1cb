import type { Table } from "../incremental/index.ts";
import { splitFleetKey } from "../model/index.ts";
import type { EnvoyStream } from "../xds/index.ts";
import type { DesiredConfig } from "./desired-config.ts";
import type { Progress } from "./replica-status.ts";

interface Pending {
  /** Envoy must have accepted each needed resource as it was at this revision, or later. */
  readonly revision: number;
  readonly at: number;
}

const LAGGING_AFTER = 1000;

/** The objects that this replica's Envoys have not all acknowledged yet. */
export class PendingAcks {
  /** By fleet, then by object. */
  private readonly pending = new Map<string, Map<string, Pending>>();

  constructor(private readonly desiredConfigs: Table<DesiredConfig>) {}

  progressOf(object: string): Progress | undefined {
    const content = this.desiredConfigs.get(object)?.content;
    return content === undefined
      ? undefined
      : { content, isAcked: !this.pending.get(splitFleetKey(object).fleet)?.has(object) };
  }

  objectsOf(fleet: string): string[] {
    return [...(this.pending.get(fleet)?.keys() ?? [])];
  }

  markPending(object: string, revision: number): void {
    const { fleet } = splitFleetKey(object);
    const pending = this.pending.get(fleet) ?? new Map<string, Pending>();
    if (this.desiredConfigs.get(object))
      pending.set(object, { revision, at: pending.get(object)?.at ?? performance.now() });
    else pending.delete(object);
    if (pending.size > 0) this.pending.set(fleet, pending);
    else this.pending.delete(fleet);
  }

  /** Removes and returns the objects that every stream of the fleet has acknowledged. */
  confirm(fleet: string, streams: readonly EnvoyStream[]): string[] {
    const pending = this.pending.get(fleet);
    if (!pending || streams.length === 0 || !streams.every((stream) => stream.isWarm)) return [];
    const confirmed: string[] = [];
    for (const [object, entry] of pending) {
      if (!streams.every((stream) => this.hasAcked(stream, object, entry))) continue;
      pending.delete(object);
      confirmed.push(object);
    }
    if (pending.size === 0) this.pending.delete(fleet);
    return confirmed;
  }

  /** Whether some object has waited on this Envoy for a while. */
  isKeptWaitingBy(fleet: string, stream: EnvoyStream): boolean {
    // Objects are in the order in which they became pending.
    for (const [object, entry] of this.pending.get(fleet) ?? []) {
      if (performance.now() - entry.at < LAGGING_AFTER) return false;
      if (!(stream.isWarm && this.hasAcked(stream, object, entry))) return true;
    }
    return false;
  }

  private hasAcked(stream: EnvoyStream, object: string, { revision }: Pending): boolean {
    return this.desiredConfigs.get(object)?.needs.every((name) => stream.hasAcked(name, revision)) ?? true;
  }
}
