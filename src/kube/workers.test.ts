import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { limitByNamespace, namespaceOfKey, Workers } from "./workers.ts";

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

const keysIn = (namespace: string, count: number) =>
  Array.from({ length: count }, (_, n) => `${namespace}/${n}`);

test.for(["enqueue", "enqueueLater"])(
  "a key added by %s takes its turn amid another namespace's burst",
  async (add) => {
    const runs: string[] = [];
    const workers = new Workers(async (key) => void runs.push(key), namespaceOfKey);
    for (const key of keysIn("busy", 250)) workers.enqueue(key);
    workers[add](add === "enqueue" ? "other/site" : ["other/site"]);
    for (const key of keysIn("busy", 500)) workers.enqueue(key);
    await expect.poll(() => runs.length).toBe(501);
    expect(runs.indexOf("other/site")).toBeLessThan(4);
  },
);

test("calls that hang in one namespace leave workers for the others", async () => {
  const limit = limitByNamespace();
  for (const _key of keysIn("hanging", 50)) void limit("hanging", () => new Promise(() => {}));
  await sleep(5);
  expect(await limit("other", async () => "done")).toBe("done");
});
