/*
 * Estimates how many bytes of Envoy configuration a spec expands to, before any is built. A small object can expand to
 * gigabytes, because a match, a policy or a whole child is copied to each route, backend or include that uses it.
 */
import { finish, type Steps } from "../../incremental/index.ts";
import { isWildcard, sizeOfSpellings } from "../../model/index.ts";
import { regexCost } from "../text.ts";

export const MAX_SIZE = 16 * 1024 * 1024;
export const TOO_LARGE = `expands to over ${MAX_SIZE / 1024 / 1024} MiB of configuration`;
export const HOW_TO_SHRINK = "use fewer or smaller regexes, and move what is large off what is repeated";

/** What one of our own scripts counts for, on each route that has it. Envoy keeps a Lua machine for it. */
export const SIZE_OF_SCRIPT = 8192;

/** A wildcard host is copied into every shard of the shared route tables. */
export function copiesOf(hostName = ""): number {
  return isWildcard(hostName) ? 64 : 1;
}

export interface Size {
  readonly bytes: number;
  /** The total RE2 program size of its regexes. */
  readonly instructions: number;
}

export const NO_SIZE: Size = { bytes: 0, instructions: 0 };

/** Bytes charged for a regex instruction: to compile it once here, and to keep each copy in Envoy. */
const [TO_COMPILE, TO_KEEP] = [64, 8];

export function expandedSize({ bytes, instructions }: Size, copies: number): number {
  return bytes * copies + instructions * Math.max(TO_COMPILE, TO_KEEP * copies);
}

/** For further copies of a regex that has been compiled. */
export function sizeOfKept(instructions: number, copies: number): number {
  return instructions * TO_KEEP * copies;
}

export function bytesOf(value: unknown): number {
  return JSON.stringify(value ?? "").length;
}

/** What removing the other spellings of the edited request headers adds. */
export function bytesOfSpellings({
  set = [],
  remove = [],
}: {
  readonly set?: readonly { name: string }[] | undefined;
  readonly remove?: readonly string[] | undefined;
} = {}): number {
  return sumOf([...set.map(({ name }) => name), ...remove], sizeOfSpellings);
}

/** Stops compiling patterns once their total is over the limit. */
export function instructionsIn(patterns: readonly (string | undefined)[]): number {
  return finish(countInstructions(patterns));
}

export function* countInstructions(patterns: readonly (string | undefined)[]): Steps<number> {
  let instructions = 0;
  for (const pattern of patterns) {
    if (!pattern) continue;
    instructions += regexCost(pattern);
    if (instructions * TO_COMPILE > MAX_SIZE) break;
    yield;
  }
  return instructions;
}

export function sumOf<Item>(items: readonly Item[], sizeOf: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + sizeOf(item), 0);
}
