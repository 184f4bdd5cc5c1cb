import { dequal } from "dequal";
import type { Cell } from "./cell.ts";
import type { GraphState, Source } from "./source.ts";

/** What a transaction has computed for one cell. */
interface Write {
  value: unknown;
  dependencies: ReadonlySet<Cell<unknown>> | undefined;
  /** Updates what the cell's source keeps beside the value. */
  onCommit: (() => void) | undefined;
}

/** A committed cell, with the value that it had before. */
type Commit = readonly [cell: Cell<unknown>, previous: unknown];

/**
 * Changes to inputs and all that follows from them, kept beside the graph until they are committed together. So a transaction can
 * pause for as long as it likes, and nobody sees half of it. If another commits meanwhile, it runs again only what that affects.
 */
export class Transaction {
  private readonly writes = new Map<Cell<unknown>, Write>();
  /** Keys, by their source's rank. */
  private readonly stale: (Set<string> | undefined)[] = [];
  private firstStaleRank = Infinity;
  /** The reverse of the writes' dependencies. Only a transaction that has paused needs them. */
  private readers: Map<Cell<unknown>, Set<Cell<unknown>>> | undefined;
  /** Cells that only this transaction keeps from being forgotten. */
  private readonly kept: Cell<unknown>[] = [];

  constructor(private readonly state: Omit<GraphState, "direct">) {}

  has(cell: Cell<unknown>): boolean {
    return this.writes.has(cell);
  }

  uses(cell: Cell<unknown>): boolean {
    return this.writes.has(cell) || Boolean(this.readers?.has(cell));
  }

  valueOf<V>(cell: Cell<V>): V | undefined {
    return (this.writes.get(cell) ?? cell).value as V | undefined;
  }

  markStale({ rank }: Source<unknown>, key: string): void {
    this.stale[rank] ??= new Set();
    this.stale[rank].add(key);
    if (rank < this.firstStaleRank) this.firstStaleRank = rank;
  }

  /** Stores a value and marks its readers stale. An equal value keeps the old one, so no reader runs again. */
  store<V>(cell: Cell<V>, value: V | undefined, onCommit?: () => void): void {
    const write = this.writeOf(cell);
    const previous = write.value as V | undefined;
    write.onCommit = onCommit;
    if (dequal(previous, value)) return;
    write.value = value;
    for (const reader of cell.allReaders()) this.markStale(reader.source, reader.key);
    this.markOwnReadersStale(cell);
    cell.source.changedIn(this, cell, cell.value, previous);
  }

  depend(cell: Cell<unknown>, dependencies: ReadonlySet<Cell<unknown>> | undefined): void {
    const write = this.writeOf(cell);
    if (this.readers) for (const old of write.dependencies ?? []) this.readers.get(old)?.delete(cell);
    write.dependencies = dependencies;
    if (this.readers) this.addReader(this.readers, cell, write);
  }

  /** Takes back a first computation that failed. */
  erase(cell: Cell<unknown>): void {
    this.depend(cell, undefined);
    this.writes.delete(cell);
  }

  /**
   * Refreshes stale cells until none is left, and then returns true. After each it calls `mayGoOn`, with whether it had refreshed
   * that cell before.
   */
  run(mayGoOn: (wasRepeated: boolean) => boolean): boolean {
    for (const { sources } = this.state; this.firstStaleRank < sources.length; this.firstStaleRank++) {
      const [source, keys] = [sources[this.firstStaleRank], this.stale[this.firstStaleRank]];
      if (!source || !keys) continue;
      for (const key of keys) {
        const cell = source.cellAt(key);
        const wasRepeated = this.writes.has(cell);
        this.refresh(cell);
        keys.delete(key);
        if (!mayGoOn(wasRepeated)) return false;
      }
    }
    this.firstStaleRank = Infinity;
    return true;
  }

  /** Call before anything else touches the graph, unless the transaction is committed or abandoned first. */
  pause(): void {
    if (this.readers) return;
    this.readers = new Map();
    for (const [cell, write] of this.writes) this.addReader(this.readers, cell, write);
    this.state.paused.add(this);
  }

  /** Whether this one would have to repeat some work after the other's commit. */
  conflictsWith(other: Transaction): boolean {
    for (const [cell, { value }] of other.writes) {
      if (this.writes.has(cell) || (value !== cell.value && this.readers?.get(cell)?.size)) return true;
    }
    return false;
  }

  /** Makes the writes so far the graph's values. */
  commit(): void {
    const { paused, unread } = this.state;
    this.release();
    const commits: Commit[] = [];
    for (const [cell, { value, dependencies, onCommit }] of this.writes) {
      commits.push([cell, cell.value]);
      onCommit?.();
      cell.value = value;
      cell.source.depend(cell, dependencies);
      if (value === undefined) unread.add(cell);
    }
    this.writes.clear();
    for (const other of paused) for (const commit of commits) other.follow(commit);
    for (const [cell, previous] of commits)
      if (cell.value !== previous) cell.source.committed(cell, previous);
  }

  /** Stops following other commits. Without a commit of its own, that abandons it. */
  release(): void {
    if (!this.state.paused.delete(this)) return;
    for (const cell of this.kept) this.state.unread.add(cell);
  }

  keep(cell: Cell<unknown>): void {
    this.kept.push(cell);
  }

  private refresh(cell: Cell<unknown>): void {
    try {
      cell.source.refresh(this, cell);
    } catch (cause) {
      this.state.onCrash(cell.key, cause);
    }
  }

  /** Marks as stale whatever another transaction's commit of this cell may have outdated here. */
  private follow([cell, previous]: Commit): void {
    const write = this.writes.get(cell);
    const hasChanged = cell.value !== previous;
    if (write || cell.dependencies?.some((dependency) => this.valueOf(dependency) !== dependency.value))
      this.markStale(cell.source, cell.key);
    if (hasChanged && write) cell.source.changedIn(this, cell, previous, write.value);
    else if (hasChanged) this.markOwnReadersStale(cell);
  }

  private markOwnReadersStale(cell: Cell<unknown>): void {
    const readers = this.readers?.get(cell);
    if (readers) for (const reader of readers) this.markStale(reader.source, reader.key);
  }

  private addReader(
    readers: Map<Cell<unknown>, Set<Cell<unknown>>>,
    cell: Cell<unknown>,
    { dependencies }: Write,
  ): void {
    for (const dependency of dependencies ?? [])
      readers.set(dependency, (readers.get(dependency) ?? new Set<Cell<unknown>>()).add(cell));
  }

  private writeOf(cell: Cell<unknown>): Write {
    let write = this.writes.get(cell);
    if (!write) {
      write = { value: cell.value, dependencies: undefined, onCommit: undefined };
      this.writes.set(cell, write);
    }
    return write;
  }
}
