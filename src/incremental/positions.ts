/** After this many items that are gone or have moved, the rest of a list is taken to be new. Each costs a scan. */
const MAX_SEARCHES = 64;

export const NEW = -1;

/**
 * For each item of `after`, where the very same object is in `before`, or NEW. The positions ascend, so an item that has moved
 * may count as new. It only compares references, which is many times faster than looking each item up.
 */
export function positionsIn(before: readonly unknown[], after: readonly unknown[]): Int32Array {
  const positions = new Int32Array(after.length).fill(NEW);
  let [next, searches] = [0, 0];
  for (let index = 0; index < before.length && searches < MAX_SEARCHES; index++) {
    let found = next;
    if (after[next] !== before[index]) {
      found = after.indexOf(before[index], next);
      searches++;
    }
    if (found < 0) continue;
    positions[found] = index;
    next = found + 1;
  }
  return positions;
}

/** The items of `before` that `positions` does not keep. */
export function itemsGone<Item>(before: readonly Item[], positions: Int32Array): Item[] {
  const gone: Item[] = [];
  let next = 0;
  for (let index = 0; index < positions.length; index++) {
    const position = positions[index] as number;
    if (position === NEW) continue;
    while (next < position) gone.push(before[next++] as Item);
    next++;
  }
  return gone.concat(before.slice(next));
}

export function itemsNew<Item>(after: readonly Item[], positions: Int32Array): Item[] {
  const added: Item[] = [];
  for (let index = positions.indexOf(NEW); index >= 0; index = positions.indexOf(NEW, index + 1))
    added.push(after[index] as Item);
  return added;
}

/** A list, and what was made of it. */
interface Pass<Item, Result> {
  items: readonly Item[];
  result: Result;
}

export interface EarlierPass<Item, Result> extends Readonly<Pass<Item, Result>> {
  /** Those of the current items in `items`. */
  readonly positions: Int32Array;
}

/** Remembers the last result for each list, such as a host's routes. It knows a list again by its first item, or one near its middle. */
export class ListMemo<Item extends object, Result> {
  private readonly passes = new WeakMap<Item, Pass<Item, Result>>();

  /** `compute` gets the last pass over mostly the same items, if there was one. Its result must be equal either way. */
  update(
    items: readonly Item[],
    compute: (earlier: EarlierPass<Item, Result> | undefined) => Result,
  ): Result {
    return this.remember(items, compute(this.earlierPass(items)));
  }

  earlierPass(items: readonly Item[]): EarlierPass<Item, Result> | undefined {
    const known = this.passOf(items);
    const positions = known && positionsIn(known.items, items);
    const isAlike = known && positions && itemsNew(items, positions).length * 2 < items.length;
    return isAlike ? { ...known, positions } : undefined;
  }

  remember(items: readonly Item[], result: Result): Result {
    const [first, middle] = [items[0], items[items.length >> 1]];
    if (!first || !middle) return result;
    // Changed in place, so that an item that was once the first keeps no old list alive.
    const pass = Object.assign(this.passOf(items) ?? {}, { items, result });
    this.passes.set(first, pass).set(middle, pass);
    return result;
  }

  private passOf(items: readonly Item[]): Pass<Item, Result> | undefined {
    const middle = items.length >> 1;
    // Each item that comes or goes on one side shifts the middle.
    const near = (): Item[] => items.slice(Math.max(0, middle - MAX_SEARCHES), middle + MAX_SEARCHES);
    const isKnown = (item: Item): boolean => this.passes.has(item);
    const known = items.slice(0, 1).find(isKnown) ?? near().find(isKnown);
    return known && this.passes.get(known);
  }
}
