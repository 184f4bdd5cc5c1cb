import { MIN_ITEMS_TO_KEEP } from "./memo.ts";
import { itemsGone, itemsNew, ListMemo } from "./positions.ts";

/** Counts a list's items by a key. For a list that it has seen, it looks only at the items that came or went. */
export class Tally<Item extends object> {
  private readonly lists = new ListMemo<Item, Map<string, number>>();

  constructor(private readonly keyOf: (item: Item) => string) {}

  /** The result is changed by the next call, and its keys are in no fixed order. */
  of(items: readonly Item[]): ReadonlyMap<string, number> {
    if (items.length < MIN_ITEMS_TO_KEEP) return this.add(new Map(), items, 1);
    return this.lists.update(items, (earlier) => {
      if (!earlier) return this.add(new Map(), items, 1);
      this.add(earlier.result, itemsGone(earlier.items, earlier.positions), -1);
      return this.add(earlier.result, itemsNew(items, earlier.positions), 1);
    });
  }

  private add(counts: Map<string, number>, items: readonly Item[], amount: number): Map<string, number> {
    for (const item of items) {
      const key = this.keyOf(item);
      const count = (counts.get(key) ?? 0) + amount;
      if (count > 0) counts.set(key, count);
      else counts.delete(key);
    }
    return counts;
  }
}
