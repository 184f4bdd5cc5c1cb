import fc from "fast-check";
import { expect, test } from "vitest";
import { EVERY_LANE, Graph, mapInSteps, Scheduler } from "./index.ts";

/** Every kind of source. The clock moves only while a derivation runs. */
function shop(millisecondsPerRun = 8) {
  const graph = new Graph();
  const prices = graph.input<number>();
  const orders = graph.input<{ customer: string; item: string }>();
  const isDear = graph.deriveInSteps(function* (read, item) {
    const price = read(prices, item) ?? 0;
    yield;
    return price > 5;
  });
  const label = graph.derive((read, item) => (read(isDear, item) ? `${item}!` : undefined));
  const lines = graph.mapInSteps(orders, function* (read, order) {
    if (order.item === "a") yield;
    const line = { ...order, label: read(label, order.item) };
    if (order.customer === "a") yield;
    return line;
  });
  const byCustomer = graph.group(lines, (line, id) => [[line.customer, `${id}:${line.label}`]]);
  const firsts = graph.first(lines, (line, id) => [[line.item, `${id}:${line.label}`]], 2);
  const items = graph.distinct(lines, (line) => [[line.item, `${line.label}`]]);
  const counts = graph.count(lines, (line) => [line.item, line.customer]);
  const bills = graph.map(byCustomer, (read, entries, customer) =>
    read(counts, customer) === 2 ? undefined : `${entries} ${read(isDear, customer)}`,
  );
  const tables = [lines, firsts, items, counts, bills, graph.merge(bills, items)];
  const output = () => tables.map((table) => new Map(table.entries()));
  const scheduler = new Scheduler(graph, () => graph.runs * millisecondsPerRun);
  const turnsUntil = (isDone: () => boolean, eachTurn = (_turn: number) => {}) => {
    let turns = 0;
    for (; !isDone() && turns < 10_000; turns++) {
      eachTurn(turns);
      scheduler.takeTurn();
    }
    return turns;
  };
  return { graph, prices, orders, lines, label, output, scheduler, turnsUntil };
}

/** A change to the price of tea needs 200 turns. */
function busyShop() {
  const all = shop();
  for (let n = 0; n < 400; n++) all.orders.set(`${n}`, { customer: "ann", item: "tea" });
  all.graph.settle();
  return all;
}

test("between any two turns the graph is a fresh build of its committed inputs, and in the end of all", () => {
  const name = fc.constantFrom(..."abcd");
  const step = fc.record({
    key: fc.constantFrom(..."abcdefg"),
    price: fc.option(fc.nat(10), { nil: undefined }),
    order: fc.option(fc.record({ customer: name, item: name }), { nil: undefined }),
    turns: fc.nat(3),
  });
  const property = fc.property(
    fc.array(step, { maxLength: 60, size: "max" }),
    fc.constantFrom(8, 16, 70),
    (steps, pace) => {
      const live = shop(pace);
      const freshOf = (prices, orders) => {
        const fresh = shop();
        for (const [key, price] of prices) fresh.prices.set(key, price);
        for (const [key, order] of orders) fresh.orders.set(key, order);
        fresh.graph.settle();
        return fresh;
      };
      const takeTurn = () => {
        expect(live.label.peek("a")).toBe(live.prices.get("a") > 5 ? "a!" : undefined);
        live.scheduler.takeTurn();
        expect(live.output()).toEqual(freshOf(live.prices.entries(), live.orders.entries()).output());
      };
      for (const { key, price, order, turns } of steps) {
        live.scheduler.set(key === "d" ? EVERY_LANE : `price ${key}`, live.prices, key, price);
        live.scheduler.set(key, live.orders, key, order);
        for (let turn = 0; turn < turns; turn++) takeTurn();
      }
      while (!live.scheduler.isIdle) takeTurn();
      live.graph.settle();
      const fresh = freshOf(
        steps.map(({ key, price }) => [key, price]),
        steps.map(({ key, order }) => [key, order]),
      );
      expect([live.output(), live.graph.cellCount]).toEqual([fresh.output(), fresh.graph.cellCount]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("another lane overtakes a slow change, and the same lane does not", () => {
  const { scheduler, prices, orders, lines, turnsUntil } = busyShop();
  scheduler.set("slow", prices, "tea", 9);
  scheduler.takeTurn();
  scheduler.set("slow", orders, "later", { customer: "bob", item: "jam" });
  scheduler.set("other", orders, "other", { customer: "bob", item: "jam" });
  expect(turnsUntil(() => Boolean(lines.get("other")))).toBeLessThan(10);
  expect([lines.get("0").label, lines.get("later")]).toEqual([undefined, undefined]);
  turnsUntil(() => Boolean(lines.get("later")));
  expect(lines.get("0").label).toBe("tea!");
});

test("a lane that began together with a slow one does not wait for it", () => {
  const { scheduler, prices, orders, lines, turnsUntil } = busyShop();
  scheduler.set("slow", prices, "tea", 9);
  for (const lane of "abc") scheduler.set(lane, orders, lane, { customer: "bob", item: "jam" });
  expect(turnsUntil(() => [..."abc"].every((key) => lines.get(key)))).toBeLessThan(30);
});

test("nothing overtakes a change in every lane", () => {
  const { scheduler, prices, orders, lines, turnsUntil } = busyShop();
  scheduler.set(EVERY_LANE, prices, "tea", 9);
  scheduler.set("other", orders, "other", { customer: "bob", item: "jam" });
  turnsUntil(() => Boolean(lines.get("other")));
  expect(lines.get("0").label).toBe("tea!");
});

test("a slow change ends, even while every commit of another lane outdates all its work", () => {
  const graph = new Graph();
  const [shared, slow] = [graph.input<number>(), graph.input<number>()];
  const sums = graph.map(slow, (read, value) => value + read(shared, "x"));
  shared.set("x", 0);
  graph.settle();
  const scheduler = new Scheduler(graph, () => graph.runs * 8);
  for (let n = 0; n < 100; n++) scheduler.set("slow", slow, `${n}`, n);
  let turns = 0;
  while (sums.get("0") === undefined && turns < 1000) {
    scheduler.takeTurn();
    scheduler.set("other", shared, "x", ++turns);
  }
  expect(turns).toBeLessThan(500);
});

test("a key that nothing reads is set at once, even behind a slow change of its lane", () => {
  const { scheduler, prices } = busyShop();
  scheduler.set("slow", prices, "tea", 9);
  scheduler.takeTurn();
  scheduler.set("slow", prices, "jam", 9);
  expect([prices.get("jam"), prices.get("tea")]).toEqual([9, undefined]);
});

test("one long derivation pauses, lets another lane commit, and goes on where it was", () => {
  const graph = new Graph();
  const lists = graph.input<number[]>();
  let items = 0;
  const copies = graph.mapInSteps(lists, (_read, list) => mapInSteps(list, () => ++items));
  const scheduler = new Scheduler(graph, () => items);
  scheduler.set("slow", lists, "long", new Array(10_000).fill(0));
  scheduler.takeTurn();
  scheduler.set("other", lists, "short", [0]);
  while (!copies.get("short")) scheduler.takeTurn();
  expect(items).toBeLessThan(100);
  while (!scheduler.isIdle) scheduler.takeTurn();
  expect([items, copies.get("long").length]).toEqual([10_001, 10_000]);
});
