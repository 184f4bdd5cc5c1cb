/** Asks Envoy about some items together. Gives its refusal, or nothing if they are fine. */
export type Trial<Item> = (items: readonly Item[]) => Promise<string | undefined>;

export interface Culprit<Item> {
  readonly item: Item;
  readonly message: string;
}

/** Finds every item that is refused, in about two trials for each culprit and halving. */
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
  // Each half is fine alone, so two items clash, and the later one gives way.
  return found.length > 0 ? found : findCulprits(right, trial, [...context, ...left]);
}
