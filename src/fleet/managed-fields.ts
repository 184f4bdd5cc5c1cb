import { type Fields, fieldsOf, itemsOf } from "../api/lenient.ts";
import { APPLY_MANAGER } from "../kube/index.ts";

/** The entries of an object's `managedFields`. */
export function managersOf(raw: unknown): Fields[] {
  return itemsOf(fieldsOf(fieldsOf(raw).metadata).managedFields).map(fieldsOf);
}

/** The fields of the spec that one such entry owns. */
export function specFieldsOf(entry: Fields | undefined): string[] {
  const keys = Object.keys(fieldsOf(fieldsOf(entry?.fieldsV1)["f:spec"]));
  return keys.filter((key) => key.startsWith("f:")).map((key) => key.slice("f:".length));
}

/** The fields of the spec that we own. */
export function appliedFieldsOf(raw: unknown): string[] {
  return specFieldsOf(managersOf(raw).find(({ manager }) => manager === APPLY_MANAGER));
}
