/** Sends some items to Envoy together. Returns its NACK message, or undefined if they are valid. */
export type Trial<Item> = (items: readonly Item[]) => Promise<string | undefined>;

export interface Culprit<Item> {
  readonly item: Item;
  readonly message: string;
}

/** Finds every item that Envoy rejects, in about 2 log n trials for each. */
export async function findCulprits<Item>(
  items: readonly Item[],
  trial: Trial<Item>,
  context: readonly Item[] = [],
): Promise<Culprit<Item>[]> {
  const [first] = items;
  if (first === undefined) return [];
  const message = await trial([...context, ...items]);
  if (message === undefined) return [];
  if (items.length === 1) return [{ item: first, message }];

  const left = items.slice(0, items.length >> 1);
  const right = items.slice(left.length);
  const found = [
    ...(await findCulprits(left, trial, context)),
    ...(await findCulprits(right, trial, context)),
  ];
  // Each half is valid alone, so two items conflict. The later one is blamed.
  return found.length > 0 ? found : findCulprits(right, trial, [...context, ...left]);
}
