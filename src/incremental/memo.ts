import { dequal } from "dequal";
import { itemsNew, ListMemo, NEW } from "./positions.ts";
import { finish, mapInSteps, type Steps } from "./steps.ts";

/**
 * Returns what `compute` returned the last time, if the key and each of the inputs are the very same objects as then.
 * So `compute` may use nothing else but what its pass shares, and must not read the graph.
 */
export type Recall<Key, Value> = (key: Key, inputs: readonly unknown[], compute: () => Value) => Value;

interface Entry<Value> {
  shared: unknown;
  readonly inputs: readonly unknown[];
  readonly value: Value;
}

/** With fewer items, keeping the results costs more than computing them again. */
export const MIN_ITEMS_TO_KEEP = 8;

export const NO_INPUTS: readonly unknown[] = [];

/**
 * For a derivation that does the same for each of many items, such as a host's routes. An item that has not changed gets the
 * same object as its result, so the next step's `Memo` skips it too. A result is kept for as long as its key exists.
 */
export class Memo<Key extends object, Value> {
  private readonly entries = new WeakMap<Key, Entry<Value>>();
  private readonly lists = new ListMemo<
    Key,
    { readonly shared: unknown; readonly values: readonly Value[] }
  >();

  /** Starts a pass over `count` items. `shared` is what all their results depend on, and is compared by structure, once. */
  over(count: number, shared?: unknown): Recall<Key, Value> {
    if (count < MIN_ITEMS_TO_KEEP) return computeAgain;
    let current = shared;
    const verdicts = new Map<unknown, boolean>();
    const isCurrent = (entry: Entry<Value>): boolean => {
      if (entry.shared === current) return true;
      const isEqual = verdicts.get(entry.shared) ?? dequal(entry.shared, current);
      // Most other entries have this very object.
      if (isEqual && verdicts.size === 0) current = entry.shared;
      verdicts.set(entry.shared, isEqual);
      if (isEqual) entry.shared = current;
      return isEqual;
    };
    return (key, inputs, compute) => {
      const known = this.entries.get(key);
      if (known && areIdentical(known.inputs, inputs) && isCurrent(known)) return known.value;
      const value = compute();
      this.entries.set(key, { shared: current, inputs, value });
      return value;
    };
  }

  /** A pass with no inputs but the items. It does not even look up those that are where they were. */
  map(items: readonly Key[], shared: unknown, compute: (item: Key) => Value): readonly Value[] {
    return finish(this.mapInSteps(items, shared, compute));
  }

  *mapInSteps(
    items: readonly Key[],
    shared: unknown,
    compute: (item: Key) => Value,
  ): Steps<readonly Value[]> {
    const recall = this.over(items.length, shared);
    if (recall === computeAgain) return items.map((item) => compute(item));
    const resultOf = (item: Key): Value => recall(item, NO_INPUTS, () => compute(item));
    const earlier = this.lists.earlierPass(items);
    if (!earlier || !dequal(earlier.result.shared, shared))
      return this.lists.remember(items, { shared, values: yield* mapInSteps(items, resultOf) }).values;
    const { positions, result } = earlier;
    const added = yield* mapInSteps(itemsNew(items, positions), resultOf);
    let next = 0;
    const values = items.map((_item, index) => {
      const position = positions[index] ?? NEW;
      return (position === NEW ? added[next++] : result.values[position]) as Value;
    });
    return this.lists.remember(items, { shared, values }).values;
  }
}

function computeAgain<Value>(_key: unknown, _inputs: unknown, compute: () => Value): Value {
  return compute();
}

function areIdentical(these: readonly unknown[], those: readonly unknown[]): boolean {
  if (these.length !== those.length) return false;
  for (let index = 0; index < these.length; index++) if (these[index] !== those[index]) return false;
  return true;
}

/** A function of one immutable object, which runs once for each. */
export function memoize<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const results = new WeakMap<Key, Value>();
  return (key) => {
    const known = results.get(key);
    if (known !== undefined) return known;
    const value = compute(key);
    results.set(key, value);
    return value;
  };
}
