import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { Workers } from "./workers.ts";

test("a fresh key that asks to be run again does not go behind the backlog", async () => {
  const runs: string[] = [];
  const workers = new Workers(async (key) => {
    if (key === "fresh" && !runs.includes(key)) workers.enqueueAfter(key, 0);
    runs.push(key);
    await sleep(2);
  });
  workers.enqueueLater(Array.from({ length: 400 }, (_, n) => `old-${n}`));
  workers.enqueue("fresh");
  await expect.poll(() => runs.length).toBe(402);
  expect(runs.lastIndexOf("fresh")).toBeLessThan(runs.indexOf("old-399"));
});
