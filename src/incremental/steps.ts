/*
 * Work that can be long for one object, such as compiling its 10,000 routes, is written as a generator.
 * The scheduler may pause it at each `yield`, and starts it again if something that it has read changes meanwhile.
 */

export type Steps<Result> = Generator<void, Result, void>;

/** Few enough that a step is short even with costly items. Most lists are shorter, and never yield. */
const ITEMS_PER_STEP = 32;

/** Runs all the steps without a pause. */
export function finish<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Whether a loop should yield after the item at this index. */
export function endsStep(index: number): boolean {
  return index % ITEMS_PER_STEP === ITEMS_PER_STEP - 1;
}

export function* mapInSteps<Item, Result>(
  items: readonly Item[],
  map: (item: Item, index: number) => Result,
): Steps<Result[]> {
  if (items.length < ITEMS_PER_STEP) return items.map((item, index) => map(item, index));
  const results: Result[] = [];
  for (let index = 0; index < items.length; index++) {
    results.push(map(items[index] as Item, index));
    if (endsStep(index)) yield;
  }
  return results;
}

export function* flatMapInSteps<Item, Result>(
  items: readonly Item[],
  map: (item: Item, index: number) => readonly Result[],
): Steps<Result[]> {
  const results: Result[] = [];
  for (let index = 0; index < items.length; index++) {
    for (const result of map(items[index] as Item, index)) results.push(result);
    if (endsStep(index)) yield;
  }
  return results;
}

/** For a result that is at hand, where steps are expected. */
// biome-ignore lint/correctness/useYield: there is nothing to pause
export function* stepsTo<Result>(result: Result): Steps<Result> {
  return result;
}
