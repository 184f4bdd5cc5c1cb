/*
 * What a spec grows to in Envoy, in bytes, reckoned before any of it is built. A small object can stand for
 * gigabytes, since a match, a policy or a whole child is copied to each route, backend or place that has it.
 */
import { isWildcard } from "../../model/index.ts";
import { regexCost } from "../text.ts";

export const MAX_SIZE = 16 * 1024 * 1024;
export const TOO_LARGE = `expands to over ${MAX_SIZE / 1024 / 1024} MiB of configuration`;
export const HOW_TO_SHRINK = "use fewer or smaller regexes, and move what is large off what is repeated";

/** A wildcard host is in each of the route tables that hosts share. */
export function copiesOf(hostName = ""): number {
  return isWildcard(hostName) ? 64 : 1;
}

export interface Size {
  readonly bytes: number;
  /** Those of its regexes. */
  readonly instructions: number;
}

/** We compile a regex once, which is slow. Envoy keeps it once for each copy, which is small. */
const [TO_COMPILE, TO_KEEP] = [64, 8];

export function expandedSize({ bytes, instructions }: Size, copies: number): number {
  return bytes * copies + instructions * Math.max(TO_COMPILE, TO_KEEP * copies);
}

export function bytesOf(value: unknown): number {
  return JSON.stringify(value ?? "").length;
}

/** It compiles no more of them once they are too heavy. */
export function instructionsIn(patterns: readonly (string | undefined)[]): number {
  let instructions = 0;
  for (const pattern of patterns) {
    if (pattern) instructions += regexCost(pattern);
    if (instructions * TO_COMPILE > MAX_SIZE) break;
  }
  return instructions;
}

export function sumOf<Item>(items: readonly Item[], weigh: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + weigh(item), 0);
}
