import { MIN_ITEMS_TO_KEEP } from "./memo.ts";
import { itemsGone, itemsNew, positionsIn } from "./positions.ts";

type Entry<Item> = readonly [key: string, Item];

/** Of two versions of some index entries, those under the keys that may have changed. One host can have thousands. */
export function differing<Item>(
  before: Iterable<Entry<Item>>,
  after: Iterable<Entry<Item>>,
): [before: Iterable<Entry<Item>>, after: Iterable<Entry<Item>>] {
  if (!isLong(before) || !isLong(after)) return [before, after];
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && areSame(before[head], after[head])) head++;
  while (head + tail < shorter && areSame(before[before.length - 1 - tail], after[after.length - 1 - tail]))
    tail++;
  const [old, current] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const positions = positionsIn(old, current);
  const keys = new Set([...itemsGone(old, positions), ...itemsNew(current, positions)].map(([key]) => key));
  // A key may be there more than once.
  const isChanged = (entry: Entry<Item>): boolean => keys.has(entry[0]);
  return keys.size > 0 ? [before.filter(isChanged), after.filter(isChanged)] : [[], []];
}

function isLong<Item>(entries: Iterable<Item>): entries is readonly Item[] {
  return Array.isArray(entries) && entries.length >= MIN_ITEMS_TO_KEEP;
}

function areSame<Item>(a: Entry<Item> | undefined, b: Entry<Item> | undefined): boolean {
  return a === b || (a?.[1] === b?.[1] && a?.[0] === b?.[0]);
}
