import type { Ledger } from "./cell.ts";
import { Table } from "./table.ts";

/** Names the keys that an entry is filed under, each with what is filed there. It must be pure. */
export type Filing<S, Item> = (value: S, key: string) => Iterable<readonly [string, Item]>;

/** Items by the key they were filed under, in the order of their origin's keys: never of arrival. */
export class Grouped<S, Item> extends Table<readonly Item[]> {
  /** The origin's keys, for each group in the order of its items. */
  private readonly members = new Map<string, readonly string[]>();
  /** Since each group's last refresh. A member without an item has left. */
  private readonly changes = new Map<string, Map<string, Item | undefined>>();

  constructor(ledger: Ledger, rank: number, origin: Table<S>, filing: Filing<S, Item>) {
    super(ledger, rank);
    origin.listen((member, value, previous) => {
      if (previous !== undefined) {
        for (const [key] of filing(previous, member)) this.touch(key).set(member, undefined);
      }
      if (value !== undefined) {
        for (const [key, item] of filing(value, member)) this.touch(key).set(member, item);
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

/**
 * Each key that any entry files, once. All who file a key must file equal items under it; in return
 * a key that thousands share costs no more than one that is filed once.
 */
export class Distinct<S, Item> extends Table<Item> {
  private readonly filed = new Map<string, { count: number; item: Item }>();

  constructor(ledger: Ledger, rank: number, origin: Table<S>, filing: Filing<S, Item>) {
    super(ledger, rank);
    origin.listen((member, value, previous) => {
      if (previous !== undefined) {
        for (const [key] of filing(previous, member)) this.withdraw(key);
      }
      if (value !== undefined) {
        for (const [key, item] of filing(value, member)) this.file(key, item);
      }
    });
  }

  protected refresh(key: string): void {
    this.publish(key, this.filed.get(key)?.item);
  }

  private file(key: string, item: Item): void {
    this.filed.set(key, { count: (this.filed.get(key)?.count ?? 0) + 1, item });
    this.stale.add(key);
  }

  private withdraw(key: string): void {
    const entry = this.filed.get(key);
    if (entry && --entry.count === 0) this.filed.delete(key);
    this.stale.add(key);
  }
}

/** How many entries file each key. Unlike a group's length, it costs the same however many they are. */
export class Counted<S> extends Table<number> {
  private readonly counts = new Map<string, number>();

  constructor(ledger: Ledger, rank: number, origin: Table<S>, keysOf: (value: S) => Iterable<string>) {
    super(ledger, rank);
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

/** The entries of several tables. Where two have a key, the first one's stands. */
export class Merged<V> extends Table<V> {
  constructor(
    ledger: Ledger,
    rank: number,
    private readonly origins: readonly Table<V>[],
  ) {
    super(ledger, rank);
    for (const origin of origins) origin.listen((key) => this.stale.add(key));
  }

  protected refresh(key: string): void {
    this.publish(key, this.origins.find((origin) => origin.get(key) !== undefined)?.get(key));
  }
}
