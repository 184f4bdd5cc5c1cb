import { type Changes, Index, type Indexer, type Update } from "./indexes.ts";
import type { GraphState } from "./source.ts";
import type { Table } from "./table.ts";

interface Group<Item> {
  /** By the origin's key. */
  readonly items: Map<string, Item>;
  /** The first keys, in order. */
  readonly first: readonly string[];
}

/** Like `Grouped`, but only the first few items of each group. A change to any other item costs the same in a group of any size. */
export class First<S, Item> extends Index<S, Item, readonly Item[]> {
  private readonly groups = new Map<string, Group<Item>>();

  constructor(
    state: GraphState,
    rank: number,
    origin: Table<S>,
    indexer: Indexer<S, Item>,
    private readonly limit: number,
  ) {
    super(state, rank, origin, indexer);
  }

  protected update(key: string, changes: Changes<Item>): Update<readonly Item[]> {
    const { items, first: before } = this.groups.get(key) ?? { items: new Map<string, Item>(), first: [] };
    const itemOf = (member: string): Item | undefined =>
      changes.has(member) ? changes.get(member)?.item : items.get(member);
    const isPresent = (member: string): boolean => itemOf(member) !== undefined;
    const candidates = new Set([...(before.every(isPresent) ? before : items.keys()), ...changes.keys()]);
    const first = [...candidates].filter(isPresent).sort().slice(0, this.limit);
    if (first.length === 0) return { value: undefined, commit: () => this.groups.delete(key) };
    return {
      value: first.map((member) => itemOf(member) as Item),
      commit: () => {
        for (const [member, { item }] of changes) {
          if (item === undefined) items.delete(member);
          else items.set(member, item);
        }
        this.groups.set(key, { items, first });
      },
    };
  }
}
