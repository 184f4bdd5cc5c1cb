import type { Cell } from "./cell.ts";
import { type GraphState, type Outcome, type Reader, Source } from "./source.ts";
import { Table } from "./table.ts";
import type { Transaction } from "./transaction.ts";

export type Derivation<V> = (read: Reader, key: string) => Outcome<V>;
export type Mapping<S, V> = (read: Reader, value: S, key: string) => Outcome<V>;

/** Computed for a key when first read, kept fresh while read, and forgotten afterwards. */
export class Derived<V> extends Source<V> {
  constructor(
    state: GraphState,
    rank: number,
    private readonly derivation: Derivation<V>,
  ) {
    super(state, rank);
  }

  peek(key: string): V | undefined {
    const value = this.valueIn(this.state.direct, this.cellAt(key));
    this.state.direct.commit();
    return value;
  }

  refresh(transaction: Transaction, cell: Cell<V>): void {
    if (isComputed(transaction, cell)) this.compute(transaction, cell);
  }

  isDisposable(): boolean {
    return true;
  }

  protected override valueIn(transaction: Transaction, cell: Cell<V>): V | undefined {
    if (isComputed(transaction, cell)) return transaction.valueOf(cell);
    try {
      // If that pauses, the reader gets no value for now, and runs again once there is one.
      this.compute(transaction, cell);
      return transaction.valueOf(cell);
    } catch (error) {
      // The reader may catch this. A write left behind would pass for a computed "no value".
      transaction.erase(cell);
      throw error;
    }
  }

  private compute(transaction: Transaction, cell: Cell<V>): void {
    this.run(transaction, cell, (read) => this.derivation(read, cell.key));
  }
}

function isComputed(transaction: Transaction, cell: Cell<unknown>): boolean {
  return cell.dependencies !== undefined || transaction.has(cell);
}

/** One value for each entry of another table, under the same key. */
export class Mapped<S, V> extends Table<V> {
  constructor(
    state: GraphState,
    rank: number,
    private readonly origin: Table<S>,
    private readonly mapping: Mapping<S, V>,
  ) {
    super(state, rank);
    origin.addDependent({ note: (transaction, key) => transaction.markStale(this, key) });
  }

  refresh(transaction: Transaction, cell: Cell<V>): void {
    const value = this.origin.getIn(transaction, cell.key);
    if (value !== undefined) {
      this.run(transaction, cell, (read) => this.mapping(read, value, cell.key));
      return;
    }
    transaction.depend(cell, undefined);
    transaction.store(cell, undefined);
  }
}

/** The entries of several tables. If two have the same key, the first table wins. */
export class Merged<V> extends Table<V> {
  constructor(
    state: GraphState,
    rank: number,
    private readonly origins: readonly Table<V>[],
  ) {
    super(state, rank);
    for (const origin of origins)
      origin.addDependent({ note: (transaction, key) => transaction.markStale(this, key) });
  }

  refresh(transaction: Transaction, cell: Cell<V>): void {
    const winner = this.origins.find((origin) => origin.getIn(transaction, cell.key) !== undefined);
    transaction.store(cell, winner?.getIn(transaction, cell.key));
  }
}
