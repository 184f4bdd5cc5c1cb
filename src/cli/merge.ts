import { isFields } from "../api/lenient.ts";

/**
 * Merges a user's additions into the bootstrap. Objects merge key by key, and null removes a key. A list's entry merges into the
 * one with the same `name`, and is otherwise appended.
 */
export function merge(base: unknown, addition: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(addition)) return mergeLists(base, addition);
  if (!isFields(base) || !isFields(addition)) return addition;
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(addition)) {
    if (value === null) merged.delete(key);
    else merged.set(key, merge(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}

function mergeLists(base: readonly unknown[], additions: readonly unknown[]): unknown[] {
  const merged = [...base];
  for (const addition of additions) {
    const name = isFields(addition) ? addition.name : undefined;
    const index = merged.findIndex((entry) => name !== undefined && isFields(entry) && entry.name === name);
    if (index < 0) merged.push(addition);
    else merged[index] = merge(merged[index], addition);
  }
  return merged;
}
