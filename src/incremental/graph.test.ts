import fc from "fast-check";
import { expect, test } from "vitest";
import { Graph } from "./index.ts";

function shop() {
  const graph = new Graph();
  const prices = graph.input<number>();
  const orders = graph.input<{ customer: string; item: string }>();
  const isDear = graph.derive((read, item) => (read(prices, item) ?? 0) > 5);
  const lines = graph.map(orders, (read, order) => ({ ...order, dear: read(isDear, order.item) }));
  const byCustomer = graph.group(lines, (line, id) => [[line.customer, `${id}:${line.dear}`]]);
  const items = graph.distinct(orders, (order) => [[order.item, order.item]]);
  const bills = graph.map(byCustomer, (_read, entries) => entries.join());
  const output = () => ({ bills: new Map(bills.entries()), items: new Map(items.entries()) });
  return { graph, prices, orders, bills, output };
}

test("a miss is a dependency", () => {
  const { graph, prices, orders, bills } = shop();
  orders.set("1", { customer: "ann", item: "tea" });
  graph.settle();
  expect(bills.get("ann")).toBe("1:false");
  prices.set("tea", 9);
  graph.settle();
  expect(bills.get("ann")).toBe("1:true");
});

test("an equal result does not rerun its readers", () => {
  const { graph, prices, orders, bills } = shop();
  orders.set("1", { customer: "ann", item: "tea" });
  graph.settle();
  const changes = bills.trackChanges();
  changes();
  const before = graph.runs;
  prices.set("tea", 2);
  prices.set("unread", 9);
  graph.settle();
  expect(graph.runs - before).toBe(1);
  expect([...changes()]).toEqual([]);
});

test("reading a later source is refused", () => {
  const graph = new Graph();
  const first = graph.input<number>();
  graph.map(first, (read, _value, key) => read(later, key));
  const later = graph.input<number>();
  first.set("a", 1);
  expect(() => graph.settle()).toThrow("defined after it");
});

test("any edits give what a fresh graph gives, and leave nothing behind", () => {
  const name = fc.constantFrom("a", "b", "c");
  const edit = fc.record({
    key: name,
    price: fc.option(fc.nat(10), { nil: undefined }),
    order: fc.option(fc.record({ customer: name, item: name }), { nil: undefined }),
    settle: fc.boolean(),
  });
  const property = fc.property(fc.array(edit, { maxLength: 30 }), (edits) => {
    const live = shop();
    for (const { key, price, order, settle } of edits) {
      live.prices.set(key, price);
      live.orders.set(key, order);
      if (settle) live.graph.settle();
    }
    live.graph.settle();

    const fresh = shop();
    for (const [key, price] of live.prices.entries()) fresh.prices.set(key, price);
    for (const [key, order] of [...live.orders.entries()].reverse()) fresh.orders.set(key, order);
    fresh.graph.settle();
    expect(live.output()).toEqual(fresh.output());
    expect(live.graph.cellCount).toBe(fresh.graph.cellCount);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("the first items of a group are those of the whole group, after any edits", () => {
  const edit = fc.tuple(fc.constantFrom(..."abcdef"), fc.option(fc.nat(5), { nil: undefined, freq: 3 }));
  fc.assert(
    fc.property(fc.array(fc.array(edit, { maxLength: 3 })), (rebuilds) => {
      const graph = new Graph();
      const input = graph.input();
      const indexer = (value, key) => [[String(value % 2), `${key}${value}`]];
      const [whole, first] = [graph.group(input, indexer), graph.first(input, indexer, 2)];
      for (const edits of rebuilds) {
        for (const [key, value] of edits) input.set(key, value);
        graph.settle();
        for (const key of ["0", "1"]) expect(first.get(key)).toEqual(whole.get(key)?.slice(0, 2));
      }
    }),
    { seed: 20_240_603 },
  );
});
