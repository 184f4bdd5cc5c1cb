import { dequal } from "dequal";

/** Reads one key of a source, and makes the running derivation depend on it. A miss is a dependency too. */
export type Reader = <V>(source: Source<V>, key: string) => V | undefined;

/** One key's value, with the edges that lead to it and from it. */
export class Cell<V> {
  value: V | undefined;
  /** Most cells have one reader, and a Set for each would be a tenth of the heap. */
  private readers: Cell<unknown> | Set<Cell<unknown>> | undefined;
  dependencies: readonly Cell<unknown>[] | undefined;

  constructor(
    readonly source: Source<V>,
    readonly key: string,
  ) {}

  get isRead(): boolean {
    return this.readers !== undefined;
  }

  allReaders(): Iterable<Cell<unknown>> {
    return this.readers instanceof Cell ? [this.readers] : (this.readers ?? []);
  }

  addReader(reader: Cell<unknown>): void {
    if (this.readers instanceof Set) this.readers.add(reader);
    else if (this.readers && this.readers !== reader) this.readers = new Set([this.readers, reader]);
    else this.readers = reader;
  }

  removeReader(reader: Cell<unknown>): void {
    if (this.readers instanceof Set) this.readers.delete(reader);
    if (this.readers === reader || (this.readers instanceof Set && this.readers.size === 0))
      this.readers = undefined;
  }
}

/** What the sources of one graph share. */
export interface GraphState {
  /** How many derivations have run. */
  runs: number;
  /** Cells that may have lost their last reader in this rebuild. */
  readonly unread: Set<Cell<unknown>>;
  readonly onCrash: (key: string, cause: unknown) => void;
}

/**
 * Values by key. A source may only read sources that were defined before it, so settling
 * them in that order runs each derivation at most once, and never on a stale value.
 */
export abstract class Source<V> {
  protected readonly cells = new Map<string, Cell<V>>();
  protected readonly stale = new Set<string>();

  constructor(
    private readonly state: GraphState,
    private readonly rank: number,
  ) {}

  /** Brings one stale key up to date. */
  protected abstract refresh(key: string): void;

  /** Whether a cell that nobody reads may be forgotten. */
  protected abstract isDisposable(cell: Cell<V>): boolean;

  get cellCount(): number {
    return this.cells.size;
  }

  /** The value as of the last rebuild, for callers outside a derivation. */
  peek(key: string): V | undefined {
    return this.cellAt(key).value;
  }

  settle(): void {
    for (const key of this.stale) {
      try {
        this.refresh(key);
      } catch (cause) {
        this.state.onCrash(key, cause);
      }
    }
    this.stale.clear();
  }

  forgetIfUnread(cell: Cell<V>): void {
    if (cell.isRead) return;
    if (this.cells.get(cell.key) !== cell || !this.isDisposable(cell)) return;
    this.depend(cell, undefined);
    this.cells.delete(cell.key);
  }

  protected cellAt(key: string): Cell<V> {
    let cell = this.cells.get(key);
    if (!cell) {
      cell = new Cell(this, key);
      this.cells.set(key, cell);
      this.state.unread.add(cell);
    }
    return cell;
  }

  /** Stores a value and marks its readers stale. An equal value keeps the old one, so no reader runs again. */
  protected store(cell: Cell<V>, value: V | undefined): boolean {
    if (dequal(cell.value, value)) return false;
    cell.value = value;
    for (const reader of cell.allReaders()) reader.source.stale.add(reader.key);
    if (value === undefined) this.state.unread.add(cell);
    return true;
  }

  /** Runs a derivation for a cell, and makes what it read the cell's dependencies. */
  protected run<R>(cell: Cell<V>, derivation: (read: Reader) => R): R {
    const dependencies = new Set<Cell<unknown>>();
    const read: Reader = (source, key) => {
      if (source.rank >= this.rank) throw new Error("A derivation read a source defined after it");
      const dependency = source.cellAt(key);
      dependencies.add(dependency);
      return dependency.value;
    };
    this.state.runs++;
    try {
      return derivation(read);
    } finally {
      this.depend(cell, dependencies);
    }
  }

  protected depend(cell: Cell<V>, dependencies: ReadonlySet<Cell<unknown>> | undefined): void {
    for (const old of cell.dependencies ?? []) {
      if (dependencies?.has(old)) continue;
      old.removeReader(cell);
      this.state.unread.add(old);
    }
    for (const dependency of dependencies ?? []) dependency.addReader(cell);
    cell.dependencies = dependencies?.size ? [...dependencies] : undefined;
  }
}
