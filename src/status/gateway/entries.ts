/* A route's parents and a policy's ancestors: lists in which each controller has entries of its own. */
import { type Fields, fieldsOf, GATEWAY_GROUP, itemsOf } from "../../api/index.ts";

export interface SharedList {
  /** The field of an entry that refers to the parent or ancestor. */
  readonly refField: string;
  readonly controllerName: string;
  readonly max: number;
}

/** Equal for two references that are the same after the API server's defaulting. */
export function refKey(ref: unknown): string {
  const { group = GATEWAY_GROUP, kind = "Gateway", namespace, name, sectionName, port } = fieldsOf(ref);
  return JSON.stringify([group, kind, namespace, name, sectionName, port]);
}

/** This controller's entries, by `refKey`. */
export function ownEntries(shown: unknown, { refField, controllerName }: SharedList): Map<string, Fields> {
  const entries = itemsOf(shown).map(fieldsOf);
  return new Map(
    entries
      .filter((entry) => entry.controllerName === controllerName)
      .map((entry) => [refKey(entry[refField]), entry]),
  );
}

/** Replaces our entries in the list. Entries keep their order, or two controllers would rewrite each other's status for ever. */
export function withOwnEntries(
  shown: unknown,
  own: readonly { readonly ref: object; readonly conditions: unknown }[],
  list: SharedList,
): unknown[] {
  const { refField, controllerName, max } = list;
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
  return [...kept, ...waiting.values()].slice(0, max);
}
