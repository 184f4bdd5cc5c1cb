/* Writes down the clusters that the case files build, so that `npm run compare:commit` can replay them. */
import { appendFileSync } from "node:fs";
import { expect } from "vitest";

/** A property test builds thousands, and the comparison has seeded clusters of its own. */
const MOST_PER_TEST = 12;
const counts = new Map<string, number>();

export class CaseLog {
  /** A deleted object is undefined. */
  readonly objects = new Map<string, object | undefined>();
  readonly lastValid: object[] = [];

  write(): void {
    const path = process.env.BULKHEAD_CASE_LOG;
    if (!path) return;
    const name = expect.getState().currentTestName ?? "";
    counts.set(name, (counts.get(name) ?? 0) + 1);
    if (counts.get(name) > MOST_PER_TEST) return;
    const objects = [...this.objects.values()].filter(Boolean);
    appendFileSync(path, `${JSON.stringify({ name, objects, lastValid: this.lastValid })}\n`);
  }
}
