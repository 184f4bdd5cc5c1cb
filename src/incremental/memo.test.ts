import fc from "fast-check";
import { expect, test } from "vitest";
import { Graph, ListMemo, Memo, Sorter, Tally } from "./index.ts";

const pool = Array.from({ length: 40 }, (_, n) => ({ n, key: `key-${n % 7}` }));

/** Lists that each differ from the one before by a splice, which may repeat or move items. */
const histories = fc
  .array(fc.tuple(fc.nat(30), fc.nat(3), fc.array(fc.constantFrom(...pool), { maxLength: 3 })), {
    maxLength: 20,
  })
  .map((splices) => {
    const lists = [pool.slice(0, 20)];
    for (const [at, removed, added] of splices) lists.push(lists.at(-1).toSpliced(at, removed, ...added));
    return lists;
  });

const holdsFor = (check) => fc.assert(fc.property(histories, check), { seed: 7, numRuns: 100 });

test("a pass gives what computing each item gives, whatever it shares", () =>
  holdsFor((lists) => {
    const memo = new Memo();
    for (const [index, list] of lists.entries()) {
      const factor = index % 5 === 4 ? 2 : 1;
      expect(memo.map(list, { factor }, ({ n }) => n * factor)).toEqual(list.map(({ n }) => n * factor));
    }
  }));

test.for([7, 40])("a sorted list equals a fresh stable sort, among %i ranks", (ranks) =>
  holdsFor((lists) => {
    const compare = (a, b) => ((a.n * 3) % ranks) - ((b.n * 3) % ranks);
    const sorter = new Sorter(compare);
    for (const list of lists) expect(sorter.sorted(list)).toEqual(list.toSorted(compare));
  }),
);

test("a tally equals a fresh count", () =>
  holdsFor((lists) => {
    const tally = new Tally(({ key }) => key);
    for (const list of lists) expect(tally.of(list)).toEqual(new Tally(({ key }) => key).of(list));
  }));

test("an index of long lists with repeated keys equals a fresh one", () =>
  holdsFor((lists) => {
    const entries = new Map(pool.map((item) => [item, [item.key, item.n]]));
    const build = () => {
      const graph = new Graph();
      const input = graph.input();
      const index = graph.group(input, (list) => list.map((item) => entries.get(item)));
      return (list) => {
        input.set("one", list);
        graph.settle();
        return new Map(index.entries());
      };
    };
    const running = build();
    for (const list of lists) expect(running(list)).toEqual(build()(list));
  }));

test("a result is computed again only when an input or what is shared differs", () => {
  const memo = new Memo();
  const resultOf = (shared, input) => memo.over(100, shared)(pool[0], [input], () => ({}));
  const first = resultOf({ name: "a" }, pool[1]);
  expect(resultOf({ name: "a" }, pool[1])).toBe(first);
  const second = resultOf({ name: "b" }, pool[1]);
  expect(second).not.toBe(first);
  expect(resultOf({ name: "b" }, { ...pool[1] })).not.toBe(second);
});

test("a list is known again after its last item has moved to the front", () => {
  const memo = new ListMemo();
  memo.update(pool, () => "earlier");
  expect(memo.update([{ n: 39 }, ...pool.slice(0, -1)], (earlier) => earlier?.result)).toBe("earlier");
});
