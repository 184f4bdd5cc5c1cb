import type { Source } from "./source.ts";

/** One key's committed value, with the edges that lead to it and from it. */
export class Cell<V> {
  value: V | undefined;
  /** Most cells have one reader, and a Set for each would be a tenth of the heap. */
  private readers: Cell<unknown> | Set<Cell<unknown>> | undefined;
  /** Undefined unless a derivation computed the value. */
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
