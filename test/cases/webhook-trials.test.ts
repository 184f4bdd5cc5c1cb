/* A trial tells the truth, leaves the graph as it was, and costs what its change costs. */
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { defaultSettings } from "../../src/config/index.ts";
import { viewOf } from "../../src/controller/pipeline.ts";
import { finish, Scheduler } from "../../src/incremental/index.ts";
import { changesBetween, stateOf } from "../../src/inspect/check/blast-radius.ts";
import { statusesIn } from "../../src/inspect/view.ts";
import { readEdit } from "../../src/inspect/webhook/edit.ts";
import { UNCHECKED } from "../../src/inspect/webhook/protocol.ts";
import { isReasonToRefuse } from "../../src/inspect/webhook/refusal.ts";
import { tryEdit } from "../../src/inspect/webhook/trial.ts";
import { Turns } from "../../src/inspect/webhook/turns.ts";
import { describeProblem } from "../../src/model/index.ts";
import { root, route } from "../cluster/objects.ts";
import { Admission, idOf } from "../support/admission.ts";
import { anyGatewayObject, gatewayTree } from "../support/gateway-worlds.ts";
import { Offline } from "../support/offline.ts";
import { anyRoutePolicy, policyWorld } from "../support/policy-worlds.ts";
import { range, sharedHosts } from "../support/shared-hosts.ts";
import { anyObject, tree } from "../support/worlds.ts";

const RUNS = Number(process.env.BULKHEAD_WORLDS ?? 8);
const worlds = [
  {
    api: "HTTPProxy",
    world: tree.map(({ proxies, support }) => [...support, ...proxies]),
    edited: anyObject,
  },
  {
    api: "Gateway API",
    world: gatewayTree.map(({ recorded, support }) => [...support, ...recorded]),
    edited: anyGatewayObject,
  },
  { api: "policies", world: policyWorld(1).map(({ objects }) => objects), edited: anyRoutePolicy },
];

function editOf(admission: Admission, object, isDeletion = false) {
  return finish(readEdit(admission.requestFor(object, isDeletion), defaultSettings));
}

const viewIn = ({ pipeline }: Offline) => viewOf(pipeline, defaultSettings);
const problemsOf = (offline: Offline, object) => [
  ...([...statusesIn(viewIn(offline))].find(({ id }) => id === idOf(object))?.problems ?? []),
  ...(offline.pipeline.reports.missingParents.get(idOf(object))?.problems ?? []),
];
const inShort = (changes) =>
  changes.map(({ change, host, route: part }) => `${change} ${host} ${part}`).sort();

test.for(worlds)(
  "$api: a trial finds what status and `check` find once the edit is applied",
  ({ world, edited }) => {
    let compared = 0;
    fc.assert(
      fc.property(world, fc.array(edited, { minLength: 4, maxLength: 6 }), (objects, edits) => {
        const admission = new Admission(objects);
        for (const object of edits) {
          const edit = editOf(admission, object);
          const effects = edit && finish(tryEdit(admission.offline.pipeline, edit, new Map(), () => true));
          const before = stateOf(viewIn(admission.offline));
          admission.apply(object);
          // Another namespace's Secret counts as valid in a trial.
          if (!edit || edit.kind.secretsOf?.(edit.after).some((key) => !key.includes(`${edit.namespace}/`)))
            continue;
          const changes = changesBetween(before, stateOf(viewIn(admission.offline)));
          expect(effects.problems).toEqual(problemsOf(admission.offline, object));
          expect(inShort(effects.traffic)).toEqual(inShort(changes));
          compared += changes.length;
        }
      }),
      { seed: 1, numRuns: RUNS },
    );
    expect(compared).toBeGreaterThan(RUNS / 2);
  },
);

test.for(worlds)(
  "$api: trials between the steps of real changes leave no trace",
  async ({ world, edited }) => {
    const pairs = fc.array(fc.tuple(edited, edited, fc.boolean(), fc.nat(40)), {
      minLength: 3,
      maxLength: 5,
    });
    await fc.assert(
      fc.asyncProperty(world, pairs, async (objects, edits) => {
        const [admission, untried] = [new Admission(objects), new Offline(objects)];
        const { offline } = admission;
        let time = 0;
        const scheduler = new Scheduler(offline.pipeline.graph, () => (time += 4));
        for (const [real, tried, isDeletion, stepsAllowed] of edits) {
          const edit = editOf(admission, tried, isDeletion);
          const trial = edit && tryEdit(offline.pipeline, edit, new Map(), () => false);
          offline.schedule(scheduler, real);
          for (let step = 0; step < stepsAllowed; step++) {
            trial?.next();
            if (step % 4 === 3) scheduler.takeTurn();
          }
          if (stepsAllowed % 2 === 0) trial?.return(undefined);
          else if (trial) finish(trial);
          while (!scheduler.isIdle) scheduler.takeTurn();
          untried.apply(real);
          // With stand-ins for Secrets too.
          await admission.review(tried);
        }
        while (!scheduler.isIdle) scheduler.takeTurn();
        expect(offline.output()).toEqual(untried.output());
        expect(offline.pipeline.graph.cellCount).toBe(untried.pipeline.graph.cellCount);
      }),
      { seed: 2, numRuns: RUNS },
    );
  },
);

test.for(worlds)(
  "$api: no fault is refused that the creation of other objects would solve",
  ({ world, edited }) => {
    const distinct = fc
      .tuple(world, fc.array(edited, { maxLength: 4 }))
      .map((lists) => [...new Map(lists.flat().map((object) => [idOf(object), object])).values()]);
    const shuffled = distinct.chain((objects) => fc.shuffledSubarray(objects, { minLength: objects.length }));
    fc.assert(
      fc.property(shuffled, (unordered) => {
        const creationTimestamp = (n: number) => new Date(n * 1000).toISOString().replace(".000", "");
        const objects = unordered.map((one, n) => ({
          ...one,
          metadata: { ...one.metadata, creationTimestamp: creationTimestamp(n) },
        }));
        const [partial, whole] = [new Offline(), new Offline(objects)];
        for (const object of objects) {
          partial.apply(object);
          const isFaultless = !problemsOf(whole, object).some(({ severity }) => severity === "error");
          if (isFaultless)
            expect(
              problemsOf(partial, object)
                .filter(isReasonToRefuse)
                .map((one) => `${one.code} ${describeProblem(one)}`),
            ).toEqual([]);
        }
      }),
      { seed: 3, numRuns: RUNS },
    );
  },
);

const oneForEachApi = sharedHosts.filter(({ layout }) => /^(includes|Ingresses|HTTPRoutes .*)$/.test(layout));

test.for(oneForEachApi)(
  "$layout: a trial runs no more derivations than the edit itself",
  async ({ cluster, objectAt }) => {
    const admission = new Admission(cluster(70));
    const { graph } = admission.offline.pipeline;
    const [edited, atStart] = [objectAt(7, { backend: "gone" }), graph.runs];
    expect((await admission.review(edited)).warnings[0]).toContain("gone");
    const afterTrial = graph.runs;
    graph.forgetUnread();
    admission.apply(edited);
    expect(afterTrial - atStart).toBeLessThanOrEqual(graph.runs - afterTrial);
  },
);

test("a small request is answered while another namespace's large ones are still being tried", async () => {
  let time = 0;
  const admission = new Admission([], { now: () => (time += 0.05) });
  const large = root("a/large", "large.test", { routes: range(1000).map((n) => route(`/${n}`, "gone")) });
  const order: string[] = [];
  const small = root("b/small", "small.test", { routes: [route("/", "gone")] });
  await Promise.all(
    [large, large, small].map((object) =>
      admission.review(object).then(() => order.push(object.metadata.name)),
    ),
  );
  expect(order).toEqual(["small", "large", "large"]);

  expect(await admission.review(large, { deadline: time + 10 })).toBe(UNCHECKED);
  const { graph } = admission.offline.pipeline;
  graph.forgetUnread();
  expect(graph.cellCount).toBe(new Offline().pipeline.graph.cellCount);
});

test("once trials have worked for long, they rest three times as long as they work", async ({
  onTestFinished,
}) => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  let worked = 0;
  const startedAt = Date.now();
  const done = new Turns(() => Date.now() + worked).inLane("a", Infinity, (run) =>
    run(function* () {
      while (++worked < 2000) yield;
    }),
  );
  await vi.runAllTimersAsync();
  await done;
  // The first 333 ms need no rest.
  expect((Date.now() - startedAt) / (worked - 333)).toBeCloseTo(3, 1);
});
