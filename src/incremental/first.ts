import type { GraphState } from "./cell.ts";
import type { Indexer } from "./indexes.ts";
import { Table } from "./table.ts";

interface Group<Item> {
  /** By the origin's key. */
  readonly items: Map<string, Item>;
  /** The first keys, in order. Undefined once one of them has left. */
  first: string[] | undefined;
}

/** Like `Grouped`, but only the first few items of each group. A change to any other item costs the same in a group of any size. */
export class First<S, Item> extends Table<readonly Item[]> {
  private readonly groups = new Map<string, Group<Item>>();

  constructor(
    state: GraphState,
    rank: number,
    origin: Table<S>,
    indexer: Indexer<S, Item>,
    private readonly limit: number,
  ) {
    super(state, rank);
    origin.listen((member, value, previous) => {
      if (previous !== undefined) {
        for (const [key] of indexer(previous, member)) this.remove(key, member);
      }
      if (value !== undefined) {
        for (const [key, item] of indexer(value, member)) this.add(key, member, item);
      }
    });
  }

  protected refresh(key: string): void {
    const group = this.groups.get(key);
    if (!group?.items.size) {
      this.groups.delete(key);
      this.publish(key, undefined);
      return;
    }
    group.first ??= [...group.items.keys()].sort().slice(0, this.limit);
    this.publish(
      key,
      group.first.map((member) => group.items.get(member) as Item),
    );
  }

  private add(key: string, member: string, item: Item): void {
    const group = this.groups.get(key) ?? { items: new Map<string, Item>(), first: undefined };
    if (!group.items.has(member)) group.first &&= [...group.first, member].sort().slice(0, this.limit);
    group.items.set(member, item);
    this.groups.set(key, group);
    this.stale.add(key);
  }

  private remove(key: string, member: string): void {
    const group = this.groups.get(key);
    group?.items.delete(member);
    if (group?.first?.includes(member)) group.first = undefined;
    this.stale.add(key);
  }
}
