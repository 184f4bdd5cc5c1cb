import type { Cell } from "./cell.ts";
import { differing } from "./differing.ts";
import type { GraphState } from "./source.ts";
import { Table } from "./table.ts";
import type { Transaction } from "./transaction.ts";

/** Returns the index keys of an entry, each with the item to store under it. It must be pure. */
export type Indexer<S, Item> = (value: S, key: string) => Iterable<readonly [string, Item]>;

/** How one entry of the origin differs from its committed version, under one index key. */
interface Change<Item> {
  /** Undefined if it has left. */
  item: Item | undefined;
  /** How many more times it has the index key. */
  added: number;
}

/** By the origin's key. */
export type Changes<Item> = ReadonlyMap<string, Change<Item>>;

export interface Update<V> {
  readonly value: V | undefined;
  /** Stores what the index keeps beside the value. Nothing may be stored earlier. */
  commit(): void;
}

/** A table whose keys come from the entries of another. */
export abstract class Index<S, Item, V> extends Table<V> {
  /** For each transaction, by index key. */
  private readonly changes = new WeakMap<Transaction, Map<string, Map<string, Change<Item>>>>();

  constructor(state: GraphState, rank: number, origin: Table<S>, indexer: Indexer<S, Item>) {
    super(state, rank);
    const itemsOf = (value: S | undefined, member: string): Iterable<readonly [string, Item]> =>
      value === undefined ? [] : indexer(value, member);
    origin.addDependent({
      note: (transaction, member, committed, value) => {
        if (value === committed) return;
        const [before, after] = differing(itemsOf(committed, member), itemsOf(value, member));
        for (const [key] of before) this.change(transaction, key, member, undefined, -1);
        for (const [key, item] of after) this.change(transaction, key, member, item, 1);
      },
      retract: (transaction, member, ...versions) => {
        for (const version of versions)
          for (const [key] of itemsOf(version, member)) this.touch(transaction, key).delete(member);
      },
    });
  }

  /** Applies the changes to what is committed under the key. */
  protected abstract update(key: string, changes: Changes<Item>): Update<V>;

  refresh(transaction: Transaction, cell: Cell<V>): void {
    const byKey = this.changes.get(transaction);
    const { value, commit } = this.update(cell.key, byKey?.get(cell.key) ?? new Map());
    transaction.store(cell, value, () => {
      commit();
      byKey?.delete(cell.key);
    });
  }

  private change(
    transaction: Transaction,
    key: string,
    member: string,
    item: Item | undefined,
    added: number,
  ): void {
    const changes = this.touch(transaction, key);
    changes.set(member, { item, added: added + (changes.get(member)?.added ?? 0) });
  }

  private touch(transaction: Transaction, key: string): Map<string, Change<Item>> {
    transaction.markStale(this, key);
    const byKey = this.changes.get(transaction) ?? new Map<string, Map<string, Change<Item>>>();
    if (byKey.size === 0) this.changes.set(transaction, byKey);
    const changes = byKey.get(key) ?? new Map<string, Change<Item>>();
    if (changes.size === 0) byKey.set(key, changes);
    return changes;
  }
}

/** Items by index key, ordered by their origin's keys and never by arrival. */
export class Grouped<S, Item> extends Index<S, Item, readonly Item[]> {
  /** The origin's keys, for each group in the order of its items. */
  private readonly members = new Map<string, readonly string[]>();

  protected update(key: string, changes: Changes<Item>): Update<readonly Item[]> {
    const [oldMembers, oldItems] = [this.members.get(key) ?? [], this.get(key) ?? []];
    const [members, items]: [string[], Item[]] = [[], []];
    let next = 0;
    const keepNext = (): void => {
      members.push(oldMembers[next] as string);
      items.push(oldItems[next++] as Item);
    };
    for (const member of [...changes.keys()].sort()) {
      while (next < oldMembers.length && (oldMembers[next] as string) < member) keepNext();
      if (oldMembers[next] === member) next++;
      const item = changes.get(member)?.item;
      if (item === undefined) continue;
      members.push(member);
      items.push(item);
    }
    while (next < oldMembers.length) keepNext();
    if (items.length === 0) return { value: undefined, commit: () => this.members.delete(key) };
    // An array that grew by `push` keeps room for 16 more, and most groups have one item.
    return { value: items.slice(), commit: () => this.members.set(key, members.slice()) };
  }
}

/** One item for each index key. Entries that share a key must give equal items for it, so a key that thousands share costs no more than any other. */
export class Distinct<S, Item> extends Index<S, Item, Item> {
  private readonly counts = new Map<string, number>();

  protected update(key: string, changes: Changes<Item>): Update<Item> {
    let [count, value] = [this.counts.get(key) ?? 0, this.get(key)];
    for (const { item, added } of changes.values()) {
      count += added;
      value = item ?? value;
    }
    return count > 0
      ? { value, commit: () => this.counts.set(key, count) }
      : { value: undefined, commit: () => this.counts.delete(key) };
  }
}

/** How many entries have each index key. Unlike a group's length, its cost does not grow with their number. */
export class Counted<S> extends Index<S, true, number> {
  constructor(state: GraphState, rank: number, origin: Table<S>, keysOf: (value: S) => Iterable<string>) {
    super(state, rank, origin, (value) => Array.from(keysOf(value), (key) => [key, true] as const));
  }

  protected update(key: string, changes: Changes<true>): Update<number> {
    let count = this.get(key) ?? 0;
    for (const { added } of changes.values()) count += added;
    return { value: count || undefined, commit: () => undefined };
  }
}
