import { expect, test } from "vitest";
import { findCulprits } from "./culprits.ts";

const items = Array.from({ length: 1000 }, (_, n) => n);

test("finds every culprit with its own message, in a few trials for each", async () => {
  let trials = 0;
  const found = await findCulprits(items, async (some) => {
    trials++;
    return some.find((item) => [3, 500, 999].includes(item))?.toString();
  });
  expect(found).toEqual([3, 500, 999].map((item) => ({ item, message: String(item) })));
  expect(trials).toBeLessThan(60);
});

test("of two that are rejected only together, blames the later", async () => {
  const found = await findCulprits(items, async (some) =>
    some.includes(10) && some.includes(700) ? "clash" : undefined,
  );
  expect(found).toEqual([{ item: 700, message: "clash" }]);
});
