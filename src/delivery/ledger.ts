import type { Table } from "../incremental/index.ts";
import { splitFleetKey } from "../model/index.ts";
import type { EnvoyStream } from "../xds/index.ts";
import type { Progress } from "./account.ts";
import type { DesiredConfig } from "./desired-config.ts";

interface Opening {
  /** Envoy must have accepted each needed resource as it was at this revision, or later. */
  readonly revision: number;
  readonly at: number;
}

const LAGGING_AFTER = 1000;

/** Which objects this replica's own Envoys do not all hold yet. */
export class Ledger {
  /** By fleet, and there by object. */
  private readonly open = new Map<string, Map<string, Opening>>();

  constructor(private readonly demands: Table<DesiredConfig>) {}

  progressOf(object: string): Progress | undefined {
    const content = this.demands.get(object)?.content;
    return content === undefined
      ? undefined
      : { content, isHeld: !this.open.get(splitFleetKey(object).fleet)?.has(object) };
  }

  reopen(object: string, revision: number): void {
    const { fleet } = splitFleetKey(object);
    const open = this.open.get(fleet) ?? new Map<string, Opening>();
    if (this.demands.get(object))
      open.set(object, { revision, at: open.get(object)?.at ?? performance.now() });
    else open.delete(object);
    if (open.size > 0) this.open.set(fleet, open);
    else this.open.delete(fleet);
  }

  /** Closes the objects that all the streams of their fleet hold, and gives them. */
  confirm(fleet: string, streams: readonly EnvoyStream[]): string[] {
    const open = this.open.get(fleet);
    if (!open || streams.length === 0 || !streams.every((stream) => stream.isWarm)) return [];
    const confirmed: string[] = [];
    for (const [object, opening] of open) {
      if (!streams.every((stream) => this.holds(stream, object, opening))) continue;
      open.delete(object);
      confirmed.push(object);
    }
    if (open.size === 0) this.open.delete(fleet);
    return confirmed;
  }

  /** Whether some object has waited on this Envoy for a while. */
  isKeptWaitingBy(fleet: string, stream: EnvoyStream): boolean {
    // Objects are in the order in which they were opened.
    for (const [object, opening] of this.open.get(fleet) ?? []) {
      if (performance.now() - opening.at < LAGGING_AFTER) return false;
      if (!(stream.isWarm && this.holds(stream, object, opening))) return true;
    }
    return false;
  }

  private holds(stream: EnvoyStream, object: string, { revision }: Opening): boolean {
    return this.demands.get(object)?.needs.every((name) => stream.holds(name, revision)) ?? true;
  }
}
