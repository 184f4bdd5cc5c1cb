import { Cell } from "./cell.ts";
import type { Steps } from "./steps.ts";
import type { Transaction } from "./transaction.ts";

/** Reads one key of a source, and makes the running derivation depend on it. A miss is a dependency too. */
export type Reader = <V>(source: Source<V>, key: string) => V | undefined;

/** What the sources of one graph share. */
export interface GraphState {
  /** How many derivations have run. */
  runs: number;
  /** In the order of their definition. */
  readonly sources: Source<unknown>[];
  /** Cells that may have lost their last reader. */
  readonly unread: Set<Cell<unknown>>;
  /** The transactions that have stopped for now, and must follow every commit. */
  readonly paused: Set<Transaction>;
  readonly onCrash: (key: string, cause: unknown) => void;
  /** Takes what is set outside any other transaction, and commits it cell by cell. */
  readonly direct: Transaction;
}

/** A value that is still to be computed. */
export class InSteps<V> {
  constructor(readonly steps: Steps<V | undefined>) {}
}

export type Outcome<V> = V | undefined | InSteps<V>;

const NO_DEPENDENCIES: readonly Cell<unknown>[] = [];

/**
 * Values by key. A source may only read sources that were defined before it, so settling
 * them in that order runs each derivation at most once, and never on a stale value.
 */
export abstract class Source<V> {
  protected readonly cells = new Map<string, Cell<V>>();

  constructor(
    protected readonly state: GraphState,
    readonly rank: number,
  ) {}

  /** Brings one stale cell up to date in the transaction. */
  abstract refresh(transaction: Transaction, cell: Cell<V>): void;

  /** The committed value, for callers outside a derivation. */
  abstract peek(key: string): V | undefined;

  /** The value in a transaction that has no stale cells left, for callers outside a derivation. */
  peekIn(transaction: Transaction, key: string): V | undefined {
    return this.valueIn(transaction, this.cellAt(key));
  }

  /** The cell's value in a transaction was `previous`, beside the committed `committed`. One of the two has changed. */
  changedIn(
    _transaction: Transaction,
    _cell: Cell<V>,
    _committed: V | undefined,
    _previous: V | undefined,
  ): void {}

  /** The cell's committed value has changed. */
  committed(_cell: Cell<V>, _previous: V | undefined): void {}

  /** Whether a cell that nobody reads may be forgotten. */
  abstract isDisposable(cell: Cell<V>): boolean;

  get cellCount(): number {
    return this.cells.size;
  }

  cellAt(key: string): Cell<V> {
    let cell = this.cells.get(key);
    if (!cell) {
      cell = new Cell(this, key);
      this.cells.set(key, cell);
      this.state.unread.add(cell);
    }
    return cell;
  }

  forget(cell: Cell<V>): void {
    if (this.cells.get(cell.key) !== cell) return;
    this.cells.delete(cell.key);
    this.depend(cell, undefined);
  }

  /** Replaces the committed dependencies of a cell. */
  depend(cell: Cell<V>, dependencies: ReadonlySet<Cell<unknown>> | undefined): void {
    for (const old of cell.dependencies ?? NO_DEPENDENCIES) {
      if (dependencies?.has(old)) continue;
      old.removeReader(cell);
      this.state.unread.add(old);
    }
    for (const dependency of dependencies ?? NO_DEPENDENCIES) dependency.addReader(cell);
    cell.dependencies = dependencies && (dependencies.size > 0 ? [...dependencies] : NO_DEPENDENCIES);
  }

  protected valueIn(transaction: Transaction, cell: Cell<V>): V | undefined {
    return transaction.valueOf(cell);
  }

  /** Starts a derivation: returns its reader, which adds to `dependencies` each cell that it reads. */
  private readerIn(transaction: Transaction, dependencies: Set<Cell<unknown>>): Reader {
    this.state.runs++;
    return (source, key) => {
      if (source.rank >= this.rank) throw new Error("A derivation read a source defined after it");
      const dependency = source.cellAt(key);
      dependencies.add(dependency);
      return source.valueIn(transaction, dependency);
    };
  }

  /** Runs a derivation for a cell and stores the result, now or over several turns. What it read becomes the cell's dependencies. */
  protected run(transaction: Transaction, cell: Cell<V>, derivation: (read: Reader) => Outcome<V>): void {
    const dependencies = new Set<Cell<unknown>>();
    let outcome: Outcome<V>;
    try {
      outcome = derivation(this.readerIn(transaction, dependencies));
    } finally {
      transaction.depend(cell, dependencies);
    }
    if (outcome instanceof InSteps) transaction.advance(cell, { steps: outcome.steps, dependencies });
    else transaction.store(cell, outcome);
  }
}
