import { MIN_ITEMS_TO_KEEP } from "./memo.ts";
import { itemsGone, itemsNew, ListMemo } from "./positions.ts";

/** With more items that came or went than this, sorting all is as fast. */
const MAX_CHANGED = 64;

/** A stable sort. For a list that it has seen, it only inserts the new items among the others. */
export class Sorter<Item extends object> {
  private readonly lists = new ListMemo<Item, readonly Item[]>();

  constructor(private readonly compare: (a: Item, b: Item) => number) {}

  sorted(items: readonly Item[]): readonly Item[] {
    if (items.length < MIN_ITEMS_TO_KEEP) return items.toSorted(this.compare);
    return this.lists.update(items, (earlier) => {
      const patched =
        earlier &&
        this.patched(
          earlier.result,
          itemsGone(earlier.items, earlier.positions),
          itemsNew(items, earlier.positions),
        );
      return patched ?? items.toSorted(this.compare);
    });
  }

  /** Undefined if a new item ranks equal to another, since their given order decides then. */
  private patched(
    before: readonly Item[],
    gone: readonly Item[],
    added: readonly Item[],
  ): Item[] | undefined {
    if (Math.max(gone.length, added.length) > MAX_CHANGED) return undefined;
    const sorted = before.slice();
    for (const item of gone) {
      const index = sorted.indexOf(item);
      // Which of the two has gone decides the order among their equals.
      if (sorted.includes(item, index + 1)) return undefined;
      sorted.splice(index, 1);
    }
    for (const item of added) {
      const index = this.placeOf(item, sorted);
      if (index === undefined) return undefined;
      sorted.splice(index, 0, item);
    }
    return sorted;
  }

  private placeOf(item: Item, sorted: readonly Item[]): number | undefined {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      const order = this.compare(sorted[middle] as Item, item);
      if (order === 0) return undefined;
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
