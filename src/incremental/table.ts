import { type Cell, Source } from "./cell.ts";

export type Listener<V> = (key: string, value: V | undefined, previous: V | undefined) => void;

/** A source whose keys are all present, whether or not anyone reads them. */
export abstract class Table<V> extends Source<V> {
  // Typed as `never` so that a table of a narrow type still is a table of a wider one.
  private readonly listeners: Listener<never>[] = [];

  get(key: string): V | undefined {
    return this.cells.get(key)?.value;
  }

  *entries(): Generator<[string, V]> {
    for (const [key, { value }] of this.cells) {
      if (value !== undefined) yield [key, value];
    }
  }

  /** Calls the listener for every current entry and every later change. It runs during a rebuild, so it should only record keys. */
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

  protected publish(key: string, value: V | undefined): void {
    const cell = this.cellAt(key);
    const previous = cell.value;
    if (!this.store(cell, value)) return;
    for (const listener of this.listeners as Listener<V>[]) listener(key, value, previous);
  }

  protected isDisposable(cell: Cell<V>): boolean {
    return cell.value === undefined && cell.dependencies === undefined;
  }
}

/** Values that come from outside. */
export class Input<V> extends Table<V> {
  /** Sets a key, or removes it with `undefined`. What derives from it follows when the graph settles. */
  set(key: string, value: V | undefined): void {
    this.publish(key, value);
  }

  protected refresh(): void {
    // An input depends on nothing, so it is never stale.
  }
}
