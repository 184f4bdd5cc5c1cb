/* Host names as Gateway API has them: a wildcard spans any number of labels, and `ANY_HOST` stands for none given. */
import { ANY_HOST, isWildcard } from "./tree.ts";

export function covers(outer: string, inner: string): boolean {
  return outer === inner || (isWildcard(outer) && inner.endsWith(outer.slice(1)));
}

/** Returns the narrower hostname, or undefined if the two do not overlap. */
export function intersect(a: string, b: string): string | undefined {
  if (covers(a, b)) return b;
  return covers(b, a) ? a : undefined;
}

/** The name, and every wildcard that covers it, narrowest first. */
export function coveringNames(name: string): string[] {
  const labels = name.split(".");
  const wildcards = labels.map((_, index) => [ANY_HOST, ...labels.slice(index + 1)].join("."));
  return isWildcard(name) ? wildcards : [name, ...wildcards];
}

const MAX_NAME_LENGTH = 253;

/** Greater for an exact name than for any wildcard, and otherwise for the longer one. */
export function specificity(name: string): number {
  return name.length + (isWildcard(name) ? 0 : MAX_NAME_LENGTH);
}

/** The wildcards that cover the name, narrowest first, without the name itself. */
export function broaderNames(name: string): string[] {
  return coveringNames(name).slice(1);
}
