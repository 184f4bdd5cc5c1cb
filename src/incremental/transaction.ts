import { dequal } from "dequal";
import type { Cell } from "./cell.ts";
import type { GraphState, Source } from "./source.ts";
import type { Steps } from "./steps.ts";

/** What a transaction has computed for one cell. */
interface Write {
  value: unknown;
  dependencies: ReadonlySet<Cell<unknown>> | undefined;
  /** Updates what the cell's source keeps beside the value. */
  onCommit: (() => void) | undefined;
}

/** One that is written in steps, with what it has read so far. */
interface Derivation<V> {
  readonly steps: Steps<V | undefined>;
  readonly dependencies: ReadonlySet<Cell<unknown>>;
}

export interface Turn {
  /** Called after each cell or step, with whether the transaction had worked on that cell before. */
  mayGoOn(wasRepeated: boolean): boolean;
  refreshed?(): void;
}

/** A committed cell, with the value that it had before. */
type Commit = readonly [cell: Cell<unknown>, previous: unknown];

/**
 * Changes to inputs and all that follows from them, kept beside the graph until they are committed together. So a transaction can
 * pause for as long as it likes, and nobody sees half of it. If another commits meanwhile, it runs again only what that affects.
 */
export class Transaction {
  private writes = new Map<Cell<unknown>, Write>();
  /** Keys, by their source's rank. */
  private readonly stale: (Set<string> | undefined)[] = [];
  private firstStaleRank = Infinity;
  /** The reverse of the writes' dependencies. Only a transaction that has paused needs them. */
  private readers: Map<Cell<unknown>, Set<Cell<unknown>>> | undefined;
  /** The stale cells whose derivations have paused, and can go on. */
  private readonly unfinished = new Map<
    Cell<unknown>,
    Derivation<unknown> & { readonly isRepeat: boolean }
  >();
  private turn: Turn | undefined;
  private isRepeating = false;
  /** Cells that only this transaction keeps from being forgotten. */
  private readonly kept: Cell<unknown>[] = [];

  constructor(
    private readonly state: Omit<GraphState, "direct">,
    /** A trial is never committed, so no other change needs to keep its order with it. */
    readonly isTrial = false,
  ) {}

  has(cell: Cell<unknown>): boolean {
    return this.writes.has(cell);
  }

  uses(cell: Cell<unknown>): boolean {
    return this.writes.has(cell) || Boolean(this.readers?.has(cell));
  }

  valueOf<V>(cell: Cell<V>): V | undefined {
    return (this.writes.get(cell) ?? cell).value as V | undefined;
  }

  /** The values that differ from the committed ones, each with that. */
  changesOf<V>(source: Source<V>): [V | undefined, V | undefined][] {
    const changes: [V | undefined, V | undefined][] = [];
    for (const [cell, { value }] of this.writes) {
      if (cell.source === source && value !== cell.value) changes.push([value, cell.value] as [V, V]);
    }
    return changes;
  }

  *changedValues(): Generator<[Cell<unknown>, unknown]> {
    for (const [cell, { value }] of this.writes) if (value !== cell.value) yield [cell, value];
  }

  keysWritten(source: Source<unknown>): string[] {
    const keys: string[] = [];
    for (const cell of this.writes.keys()) if (cell.source === source) keys.push(cell.key);
    return keys;
  }

  markStale(source: Source<unknown>, key: string): void {
    const { rank } = source;
    if (this.unfinished.size > 0) this.unfinished.delete(source.cellAt(key));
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

  /** Refreshes stale cells for one turn. Returns true if none is left. */
  run(turn: Turn): boolean {
    this.turn = turn;
    try {
      while (this.firstStaleRank < this.state.sources.length) if (!this.runFirstRank(turn)) return false;
    } finally {
      this.turn = undefined;
    }
    this.firstStaleRank = Infinity;
    return true;
  }

  /** Takes a derivation's steps until it ends, and stores its value, or until the turn does. */
  advance<V>(cell: Cell<V>, derivation: Derivation<V>): void {
    let step: IteratorResult<void, V | undefined>;
    try {
      do step = derivation.steps.next();
      while (!step.done && (this.turn?.mayGoOn(this.isRepeating) ?? true));
    } finally {
      this.depend(cell, derivation.dependencies);
    }
    if (step.done) {
      this.store(cell, step.value);
      return;
    }
    this.pause();
    this.markStale(cell.source, cell.key);
    this.unfinished.set(cell, { ...derivation, isRepeat: this.isRepeating });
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
    // `clear` would allocate in the old generation, for each cell of a first build.
    this.writes = new Map();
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

  /** Returns false once the turn is over. */
  private runFirstRank(turn: Turn): boolean {
    const rank = this.firstStaleRank;
    const [source, keys] = [this.state.sources[rank], this.stale[rank]];
    if (source && keys) {
      for (const key of keys) {
        keys.delete(key);
        this.refresh(source.cellAt(key));
        turn.refreshed?.();
        if (!turn.mayGoOn(this.isRepeating) || this.firstStaleRank < rank) return false;
      }
    }
    this.firstStaleRank++;
    return true;
  }

  private refresh(cell: Cell<unknown>): void {
    const unfinished = this.unfinished.get(cell);
    this.unfinished.delete(cell);
    this.isRepeating = unfinished?.isRepeat ?? this.writes.has(cell);
    try {
      if (unfinished) this.advance(cell, unfinished);
      else cell.source.refresh(this, cell);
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
