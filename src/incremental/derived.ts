import { type Cell, type GraphState, type Reader, Source } from "./cell.ts";
import { Table } from "./table.ts";

export type Derivation<V> = (read: Reader, key: string) => V | undefined;
export type Mapping<S, V> = (read: Reader, value: S, key: string) => V | undefined;

/** Computed for a key when first read, kept fresh while read, and forgotten afterwards. */
export class Derived<V> extends Source<V> {
  constructor(
    state: GraphState,
    rank: number,
    private readonly derivation: Derivation<V>,
  ) {
    super(state, rank);
  }

  protected override cellAt(key: string): Cell<V> {
    const known = this.cells.get(key);
    if (known) return known;
    const cell = super.cellAt(key);
    try {
      cell.value = this.compute(cell);
    } catch (error) {
      // The reader may catch this. A cell left behind would pass for a computed "no value".
      this.depend(cell, undefined);
      this.cells.delete(key);
      throw error;
    }
    return cell;
  }

  protected refresh(key: string): void {
    const cell = this.cells.get(key);
    if (cell) this.store(cell, this.compute(cell));
  }

  protected isDisposable(): boolean {
    return true;
  }

  private compute(cell: Cell<V>): V | undefined {
    return this.run(cell, (read) => this.derivation(read, cell.key));
  }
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
    origin.listen((key) => this.stale.add(key));
  }

  protected refresh(key: string): void {
    const cell = this.cellAt(key);
    const value = this.origin.get(key);
    if (value === undefined) this.depend(cell, undefined);
    const mapped = value === undefined ? undefined : this.run(cell, (read) => this.mapping(read, value, key));
    this.publish(key, mapped);
    if (mapped === undefined) this.forgetIfUnread(cell);
  }
}
