/* etcd stores an object whole, so a status must stay small however much is wrong. */

const MAX_TEXT_LENGTH = 1000;

export function shorten(text: string, longest = MAX_TEXT_LENGTH): string {
  const short = text.length > longest ? `${text.slice(0, longest - 3)}...` : text;
  // The API server would store half a surrogate pair as U+FFFD, and the status would never look written.
  return Buffer.from(short).toString();
}

/** As many of the first items as fit in this many bytes of JSON. */
export function withinBudget<Item, Shown>(
  items: readonly Item[],
  show: (item: Item) => Shown,
  bytes: number,
): Shown[] {
  const shown: Shown[] = [];
  let left = bytes;
  for (const item of items) {
    const entry = show(item);
    left -= Buffer.byteLength(JSON.stringify(entry));
    if (left < 0) break;
    shown.push(entry);
  }
  return shown;
}

/** `a, b, c and 4 more`. */
export function listSome(names: readonly string[], max: number, separator = ", "): string {
  const rest = names.length - max;
  return `${names.slice(0, max).join(separator)}${rest > 0 ? ` and ${rest} more` : ""}`;
}
