/* Bounds the regexes of one namespace's routes on a host, and the time that it takes to find them. */
import type { RefusedPath } from "../../../model/index.ts";
import { regexCost } from "../../text.ts";
import { bytesOf, expandedSize, MAX_SIZE, sizeOfKept, sumOf } from "../size.ts";

/** The bytes charged for comparing two routes. */
const TO_COMPARE = 16;

/** What one route's refusals cost. A regex costs less if another route has it too. */
export interface Cost {
  bytes: number;
  readonly regexes: (readonly [regex: string, instructions: number])[];
}

/** The cost of one comparison, and of what it found. */
export function costOf(refusals: readonly RefusedPath[], copies: number): Cost {
  const regexes = refusals.flatMap((refusal) => [
    ...refusal.regexes,
    ...[...refusal.except, ...refusal.headers].flatMap(({ kind, value }) => (kind === "regex" ? value : [])),
  ]);
  return {
    bytes: TO_COMPARE + sumOf(refusals, bytesOf) * copies,
    // Compiling each would be slow. Without a counted repetition, the length is a fair measure.
    regexes: regexes.map((regex) => [regex, regex.includes("{") ? regexCost(regex) : regex.length / 2]),
  };
}

export class Allowance {
  private size = 0;
  private readonly compiled = new Set<string>();

  constructor(private readonly copies: number) {}

  get isSpent(): boolean {
    return this.size > MAX_SIZE;
  }

  charge({ bytes, regexes }: Cost): void {
    this.size += bytes;
    for (const [regex, instructions] of regexes) {
      this.size += this.compiled.has(regex)
        ? sizeOfKept(instructions, this.copies)
        : expandedSize({ bytes: 0, instructions }, this.copies);
      this.compiled.add(regex);
    }
  }
}
