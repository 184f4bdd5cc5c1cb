import type { Table } from "../incremental/index.ts";
import { splitFleetKey } from "../model/index.ts";
import type { EnvoyStream } from "../xds/index.ts";
import type { Progress } from "./account.ts";
import type { Demand } from "./demands.ts";

interface Opening {
  readonly fleet: string;
  /** Envoy must have accepted each needed resource as it was at this revision, or later. */
  readonly revision: number;
  readonly at: number;
}

const LAGGING_AFTER = 1000;

/** Which objects this replica's own Envoys do not all hold yet. */
export class Ledger {
  private readonly open = new Map<string, Opening>();

  constructor(private readonly demands: Table<Demand>) {}

  progressOf(object: string): Progress | undefined {
    const content = this.demands.get(object)?.content;
    return content === undefined ? undefined : { content, isHeld: !this.open.has(object) };
  }

  reopen(object: string, revision: number): void {
    const at = this.open.get(object)?.at ?? performance.now();
    if (this.demands.get(object)) this.open.set(object, { fleet: splitFleetKey(object).fleet, revision, at });
    else this.open.delete(object);
  }

  /** Closes the objects that all the streams of their fleet hold, and gives them. */
  confirm(fleet: string, streams: readonly EnvoyStream[]): string[] {
    if (streams.length === 0 || !streams.every((stream) => stream.isWarm)) return [];
    const confirmed: string[] = [];
    for (const [object, opening] of this.open) {
      if (opening.fleet !== fleet || !streams.every((stream) => this.holds(stream, object, opening)))
        continue;
      this.open.delete(object);
      confirmed.push(object);
    }
    return confirmed;
  }

  /** Whether some object has waited on this Envoy for a while. */
  isKeptWaitingBy(fleet: string, stream: EnvoyStream): boolean {
    // Objects are in the order in which they were opened.
    for (const [object, opening] of this.open) {
      if (performance.now() - opening.at < LAGGING_AFTER) return false;
      if (opening.fleet === fleet && !(stream.isWarm && this.holds(stream, object, opening))) return true;
    }
    return false;
  }

  private holds(stream: EnvoyStream, object: string, { revision }: Opening): boolean {
    return this.demands.get(object)?.needs.every((name) => stream.holds(name, revision)) ?? true;
  }
}
