import type { Cell } from "./cell.ts";
import { Source } from "./source.ts";
import type { Transaction } from "./transaction.ts";

export type Listener<V> = (key: string, value: V | undefined, previous: V | undefined) => void;

/** A later table that is made from the entries of this one. */
export interface Dependent<V> {
  /** In the transaction, the entry has `value` in place of `committed`. */
  note(transaction: Transaction, key: string, committed: V | undefined, value: V | undefined): void;
  /** Takes back an earlier `note` with the same arguments. */
  retract?(transaction: Transaction, key: string, committed: V | undefined, value: V | undefined): void;
}

/** A source whose keys are all present, whether or not anyone reads them. */
export abstract class Table<V> extends Source<V> {
  // Typed as `never` so that a table of a narrow type still is a table of a wider one.
  private readonly listeners: Listener<never>[] = [];
  protected readonly dependents: Dependent<V>[] = [];

  get(key: string): V | undefined {
    return this.cells.get(key)?.value;
  }

  peek(key: string): V | undefined {
    return this.get(key);
  }

  getIn(transaction: Transaction, key: string): V | undefined {
    const cell = this.cells.get(key);
    return cell && transaction.valueOf(cell);
  }

  *entries(): Generator<[string, V]> {
    for (const [key, { value }] of this.cells) {
      if (value !== undefined) yield [key, value];
    }
  }

  /** Calls the listener for every current entry and every later change. It runs during a commit, so it should only record keys. */
  listen(listener: Listener<V>): void {
    this.listeners.push(listener);
    for (const [key, value] of this.entries()) listener(key, value, undefined);
  }

  /** Returns a function that returns the keys changed since its last call. */
  trackChanges(): () => ReadonlySet<string> {
    let changed = new Set<string>();
    this.listen((key) => changed.add(key));
    return () => {
      const taken = changed;
      changed = new Set();
      return taken;
    };
  }

  addDependent(dependent: Dependent<V>): void {
    this.dependents.push(dependent);
    for (const [key, value] of this.entries()) dependent.note(this.state.direct, key, undefined, value);
  }

  override changedIn(
    transaction: Transaction,
    cell: Cell<V>,
    committed: V | undefined,
    previous: V | undefined,
  ): void {
    const value = transaction.valueOf(cell);
    for (const dependent of this.dependents) {
      if (previous !== committed) dependent.retract?.(transaction, cell.key, committed, previous);
      dependent.note(transaction, cell.key, cell.value, value);
    }
  }

  override committed({ key, value }: Cell<V>, previous: V | undefined): void {
    for (const listener of this.listeners as Listener<V>[]) listener(key, value, previous);
  }

  isDisposable(cell: Cell<V>): boolean {
    return cell.value === undefined && !cell.dependencies?.length;
  }
}

/** Values that come from outside. */
export class Input<V> extends Table<V> {
  /** Sets a key, or removes it with `undefined`. What derives from it follows when the graph settles. */
  set(key: string, value: V | undefined): void {
    this.setIn(this.state.direct, key, value);
    this.state.direct.commit();
  }

  setIn(transaction: Transaction, key: string, value: V | undefined): void {
    transaction.store(this.cellAt(key), value);
  }

  /** Whether anything derives from this key, in the graph or in a paused transaction. */
  isUsed(key: string): boolean {
    if (this.dependents.length > 0) return true;
    const cell = this.cells.get(key);
    if (!cell) return false;
    return cell.isRead || [...this.state.paused].some((one) => !one.isTrial && one.uses(cell));
  }

  refresh(): void {
    // An input depends on nothing, so it is never stale.
  }
}
