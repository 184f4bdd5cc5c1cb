/* Bounds the regexes of one namespace's routes on a host, and the time that it takes to find them. */
import type { RefusedPath } from "../../../model/index.ts";
import { regexCost } from "../../text.ts";
import { bytesOf, expandedSize, MAX_SIZE, sizeOfKept } from "../size.ts";

/** The bytes charged for comparing two routes. */
const TO_COMPARE = 16;

export class Allowance {
  private size = 0;
  private readonly compiled = new Set<string>();

  constructor(private readonly copies: number) {}

  /** Charges for one comparison and what it found. False once the size limit is passed. */
  charge(refusals: readonly RefusedPath[]): boolean {
    this.size += TO_COMPARE;
    for (const refusal of refusals) {
      this.size += bytesOf(refusal) * this.copies;
      for (const regex of refusal.regexes) this.chargeRegex(regex);
      for (const { kind, value } of [...refusal.except, ...refusal.headers])
        if (kind === "regex") this.chargeRegex(value);
    }
    return this.size <= MAX_SIZE;
  }

  private chargeRegex(regex: string): void {
    // Compiling each would be slow. Without a counted repetition, the length is a fair measure.
    const instructions = regex.includes("{") ? regexCost(regex) : regex.length / 2;
    this.size += this.compiled.has(regex)
      ? sizeOfKept(instructions, this.copies)
      : expandedSize({ bytes: 0, instructions }, this.copies);
    this.compiled.add(regex);
  }
}
