import type { GraphState } from "./cell.ts";
import { Table } from "./table.ts";

/** Returns the index keys of an entry, each with the item to store under it. It must be pure. */
export type Indexer<S, Item> = (value: S, key: string) => Iterable<readonly [string, Item]>;

/** Items by index key, ordered by their origin's keys and never by arrival. */
export class Grouped<S, Item> extends Table<readonly Item[]> {
  /** The origin's keys, for each group in the order of its items. */
  private readonly members = new Map<string, readonly string[]>();
  /** Since each group's last refresh. A member without an item has left. */
  private readonly changes = new Map<string, Map<string, Item | undefined>>();

  constructor(state: GraphState, rank: number, origin: Table<S>, indexer: Indexer<S, Item>) {
    super(state, rank);
    origin.listen((member, value, previous) => {
      if (previous !== undefined) {
        for (const [key] of indexer(previous, member)) this.touch(key).set(member, undefined);
      }
      if (value !== undefined) {
        for (const [key, item] of indexer(value, member)) this.touch(key).set(member, item);
      }
    });
  }

  protected refresh(key: string): void {
    const items = this.get(key) ?? [];
    const before = (this.members.get(key) ?? []).map((member, index) => [member, items[index]] as const);
    const after = [...new Map([...before, ...(this.changes.get(key) ?? [])])]
      .filter((entry): entry is [string, Item] => entry[1] !== undefined)
      .sort(([a], [b]) => (a < b ? -1 : 1));
    this.changes.delete(key);
    if (after.length === 0) this.members.delete(key);
    else
      this.members.set(
        key,
        after.map(([member]) => member),
      );
    this.publish(key, after.length > 0 ? after.map(([, item]) => item) : undefined);
  }

  private touch(key: string): Map<string, Item | undefined> {
    this.stale.add(key);
    const changes = this.changes.get(key) ?? new Map<string, Item | undefined>();
    this.changes.set(key, changes);
    return changes;
  }
}

/** One item for each index key. Entries that share a key must give equal items for it, so a key that thousands share costs no more than any other. */
export class Distinct<S, Item> extends Table<Item> {
  private readonly indexed = new Map<string, { count: number; item: Item }>();

  constructor(state: GraphState, rank: number, origin: Table<S>, indexer: Indexer<S, Item>) {
    super(state, rank);
    origin.listen((member, value, previous) => {
      if (previous !== undefined) {
        for (const [key] of indexer(previous, member)) this.remove(key);
      }
      if (value !== undefined) {
        for (const [key, item] of indexer(value, member)) this.add(key, item);
      }
    });
  }

  protected refresh(key: string): void {
    this.publish(key, this.indexed.get(key)?.item);
  }

  private add(key: string, item: Item): void {
    this.indexed.set(key, { count: (this.indexed.get(key)?.count ?? 0) + 1, item });
    this.stale.add(key);
  }

  private remove(key: string): void {
    const entry = this.indexed.get(key);
    if (entry && --entry.count === 0) this.indexed.delete(key);
    this.stale.add(key);
  }
}

/** How many entries have each index key. Unlike a group's length, its cost does not grow with their number. */
export class Counted<S> extends Table<number> {
  private readonly counts = new Map<string, number>();

  constructor(state: GraphState, rank: number, origin: Table<S>, keysOf: (value: S) => Iterable<string>) {
    super(state, rank);
    origin.listen((_member, value, previous) => {
      if (previous !== undefined) this.add(keysOf(previous), -1);
      if (value !== undefined) this.add(keysOf(value), 1);
    });
  }

  protected refresh(key: string): void {
    if (this.counts.get(key) === 0) this.counts.delete(key);
    this.publish(key, this.counts.get(key));
  }

  private add(keys: Iterable<string>, amount: number): void {
    for (const key of keys) {
      this.counts.set(key, (this.counts.get(key) ?? 0) + amount);
      this.stale.add(key);
    }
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
    for (const origin of origins) origin.listen((key) => this.stale.add(key));
  }

  protected refresh(key: string): void {
    this.publish(key, this.origins.find((origin) => origin.get(key) !== undefined)?.get(key));
  }
}
