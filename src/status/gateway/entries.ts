/* A route's parents and a policy's ancestors: lists in which each controller has entries of its own. */
import { GATEWAY_GROUP } from "../../api/index.ts";
import { type Fields, fieldsOf, itemsOf } from "../../api/lenient.ts";

export interface SharedList {
  /** The field of an entry that says what it is about. */
  readonly refField: string;
  readonly controllerName: string;
  readonly most: number;
}

/** The same for any two references that the API server would not tell apart. */
export function refKey(ref: unknown): string {
  const { group = GATEWAY_GROUP, kind = "Gateway", namespace, name, sectionName, port } = fieldsOf(ref);
  return JSON.stringify([group, kind, namespace, name, sectionName, port]);
}

/** Ours, by `refKey`. */
export function ownEntries(shown: unknown, { refField, controllerName }: SharedList): Map<string, Fields> {
  const entries = itemsOf(shown).map(fieldsOf);
  return new Map(
    entries
      .filter((entry) => entry.controllerName === controllerName)
      .map((entry) => [refKey(entry[refField]), entry]),
  );
}

/** The list with these in place of ours. Every entry that stays keeps its place, or two controllers would take turns for ever. */
export function withOwnEntries(
  shown: unknown,
  own: readonly { readonly ref: object; readonly conditions: unknown }[],
  list: SharedList,
): unknown[] {
  const { refField, controllerName, most } = list;
  const waiting = new Map(
    own.map(({ ref, conditions }) => [refKey(ref), { [refField]: ref, controllerName, conditions }]),
  );
  const kept = itemsOf(shown).flatMap((entry) => {
    if (fieldsOf(entry).controllerName !== controllerName) return [entry];
    const key = refKey(fieldsOf(entry)[refField]);
    const replacement = waiting.get(key);
    waiting.delete(key);
    return replacement ? [replacement] : [];
  });
  return [...kept, ...waiting.values()].slice(0, most);
}
