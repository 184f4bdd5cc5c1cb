import type { Cell } from "./cell.ts";
import type { GraphState, Source } from "./source.ts";
import type { Steps } from "./steps.ts";
import type { Input, Table } from "./table.ts";
import { Transaction } from "./transaction.ts";

/** Reads the graph as it would be at one point of a trial. */
export type Peek = <V>(source: Source<V>, key: string) => V | undefined;

/** Finds out what some changes would do, in a transaction that is never committed. No listener of the graph hears of it. */
export class Trial {
  private readonly transaction: Transaction;
  private baseline: ReadonlyMap<Cell<unknown>, unknown> = new Map();

  constructor(state: GraphState) {
    this.transaction = new Transaction(state, true);
    // From here on it follows other commits, so its user may pause anywhere.
    this.transaction.pause();
  }

  set<V>(input: Input<V>, key: string, value: V | undefined): void {
    input.setIn(this.transaction, key, value);
  }

  /** Computes all that follows from the changes so far. It yields whenever `mayGoOn` returns false. */
  *settle(mayGoOn: () => boolean): Steps<void> {
    while (!this.transaction.run({ mayGoOn })) yield;
  }

  /** Makes the settled state the one that `before` reads. Until then, that is the committed graph. */
  markBaseline(): void {
    this.baseline = new Map(this.transaction.changedValues());
  }

  readonly before: Peek = <V>(source: Source<V>, key: string) => {
    const cell = source.cellAt(key);
    return this.baseline.has(cell) ? (this.baseline.get(cell) as V | undefined) : source.peek(key);
  };

  readonly after: Peek = (source, key) => source.peekIn(this.transaction, key);

  /** The entries that differ from the baseline. */
  changesOf<V>(table: Table<V>): { readonly before: V | undefined; readonly after: V | undefined }[] {
    return this.transaction
      .keysWritten(table)
      .map((key) => ({ before: this.before(table, key), after: this.after(table, key) }))
      .filter(({ before, after }) => before !== after);
  }

  /** The cells that only the trial read are left to `Graph.forgetUnread`. */
  discard(): void {
    this.transaction.release();
  }
}
