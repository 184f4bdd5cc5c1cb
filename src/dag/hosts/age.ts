import type { ObjectMeta } from "../../api/index.ts";
import { compareText, type Member } from "../../model/index.ts";

/** A sort key that puts the older object first. Timestamps count whole seconds, so the name breaks ties. */
export function ageOf({ creationTimestamp, namespace, name }: ObjectMeta): string {
  return `${creationTimestamp} ${namespace}/${name}`;
}

export function byAge(a: { readonly age: string }, b: { readonly age: string }): number {
  return compareText(a.age, b.age);
}

export function oldest<T extends { readonly age: string }>(objects: readonly T[]): T | undefined {
  return objects.toSorted(byAge)[0];
}

/** A root and all that it includes come before any attached child. Among attached children, the older comes first. */
export function compareAge({ attachment: a }: Member, { attachment: b }: Member): number {
  if (!a || !b) return Number(Boolean(a)) - Number(Boolean(b));
  return compareText(a.since, b.since) || compareText(a.trail, b.trail);
}
