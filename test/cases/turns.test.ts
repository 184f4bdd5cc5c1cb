/* The real pipeline under the scheduler, with a clock that counts derivations. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { defaultSettings } from "../../src/config/index.ts";
import { mayOvertake } from "../../src/controller/overtaking.ts";
import { everyKind } from "../../src/dag/index.ts";
import { Scheduler } from "../../src/incremental/index.ts";
import { createCa } from "../../src/pki/issue.ts";
import { besideLargeObjects, largeObjects } from "../bench/fairness/large-objects.ts";
import { gateway, gatewayClass, httpRoute, referenceGrant, rule } from "../cluster/gateway-objects.ts";
import {
  child,
  httpProxy,
  include,
  ingress,
  ingressPath,
  root,
  route,
  routePolicy,
  service,
} from "../cluster/objects.ts";
import { anyGatewayObject, gatewayTree } from "../support/gateway-worlds.ts";
import { anyGrantObject } from "../support/grant-worlds.ts";
import { Offline } from "../support/offline.ts";
import { allow } from "../support/route-policies.ts";
import { anyObject, tree } from "../support/worlds.ts";

const withBound = { ...defaultSettings, gateway: { ...defaultSettings.gateway, bound: "a/g" } };

function schedulerOf({ pipeline }: Offline, millisecondsPerRun: number) {
  return new Scheduler(
    pipeline.graph,
    () => pipeline.graph.runs * millisecondsPerRun,
    (overtaking) => mayOvertake(pipeline, overtaking),
  );
}

function freshBuildOfInputs({ pipeline: { inputs } }: Offline) {
  const fresh = new Offline([], withBound);
  for (const { input } of everyKind)
    for (const [key, value] of input(inputs).entries()) input(fresh.pipeline.inputs).set(key, value);
  fresh.apply();
  return fresh.output();
}

test.for([
  {
    api: "HTTPProxy",
    world: tree.map(({ proxies, support }) => [...proxies, ...support]),
    edited: anyObject,
  },
  {
    api: "Gateway API and HostGrants",
    world: gatewayTree.map(({ recorded, support }) => [...recorded, ...support]),
    edited: fc.oneof(anyGatewayObject, anyGrantObject),
  },
])(
  "$api: whatever overtakes what, Envoy is only ever offered a fresh build of whole objects",
  ({ world, edited }) => {
    const edit = fc.record({ object: edited, isDeletion: fc.nat(4).map((n) => n === 0), turns: fc.nat(4) });
    const property = fc.property(world, fc.array(edit, { minLength: 5, maxLength: 15 }), (objects, edits) => {
      const [running, inOrder] = [new Offline(objects, withBound), new Offline(objects, withBound)];
      const scheduler = schedulerOf(running, 4);
      let committed = running.output();
      const takeTurn = () => {
        if (scheduler.takeTurn()) committed = freshBuildOfInputs(running);
        expect(running.output()).toEqual(committed);
      };
      for (const { object, isDeletion, turns } of edits) {
        running.schedule(scheduler, object, isDeletion);
        inOrder[isDeletion ? "delete" : "apply"](object);
        for (let turn = 0; turn < turns; turn++) takeTurn();
      }
      while (!scheduler.isIdle) takeTurn();
      expect(running.output()).toEqual(inOrder.output());
      expect(running.pipeline.graph.cellCount).toBe(inOrder.pipeline.graph.cellCount);
    });
    fc.assert(property, { seed: 20_240_611, numRuns: 12 });
  },
);

const many = (make) => Array.from({ length: 1000 }, (_, n) => make(n));

test.for([
  {
    api: "HTTPProxy",
    objects: many((n) => root(`a/root-${n}`, `${n}.test`, { includes: [include("/", "a/child")] })),
    slow: httpProxy("a/child", { routes: [route("/", "app")] }),
    other: root("b/site", "b.test", { routes: [route("/", "app")] }),
  },
  {
    api: "Ingress",
    objects: many((n) => ingress(`a/site-${n}`, `${n}.test`, [ingressPath("/", "late")])),
    slow: service("a/late"),
    other: ingress("b/site", "b.test", [ingressPath("/", "app")]),
  },
  {
    api: "HTTPRoute",
    objects: [
      gateway("a/g"),
      ...many((n) => httpRoute(`c/site-${n}`, "a/g", `${n}.test`, [rule("/", "late")])),
    ],
    slow: service("c/late"),
    other: httpRoute("b/site", "a/g", "b.test", [rule("/", "app")]),
  },
])(
  "$api: an edit is served while another team's change to 1,000 hosts is still being built",
  ({ objects, slow, other }) => {
    const running = new Offline([service("a/app"), service("b/app"), ...objects], withBound);
    const scheduler = schedulerOf(running, 0.2);
    const answers = (...hosts: string[]) => hosts.map((host) => running.answer({ host, path: "/" }));
    const before = answers("0.test", "999.test");
    running.schedule(scheduler, slow);
    for (let turn = 0; turn < 20; turn++) scheduler.takeTurn();
    running.schedule(scheduler, other);
    scheduler.takeTurn();
    expect(answers("b.test", "0.test", "999.test")).toEqual([expect.stringContaining("b/app"), ...before]);
    while (!scheduler.isIdle) scheduler.takeTurn();
    expect(answers("b.test", "0.test", "999.test")).toEqual(
      ["b/app", ...Array(2).fill(`${slow.metadata.namespace}/`)].map((cluster) =>
        expect.stringContaining(cluster),
      ),
    );
  },
);

const site = (key: string, fields: object) => root(key, `${key.replace("/", "-")}.test`, fields);
const toApp = { routes: [route("/", "app")] };
const toServiceOfA = rule("/", "", { backendRefs: [{ namespace: "a", name: "app", port: 80 }] });

test.for([
  {
    edit: "includes a child that is not built yet",
    earlier: httpProxy("a/new", toApp),
    later: site("b/site", { includes: [include("/", "a/new")] }),
  },
  {
    edit: "needs a grant that is not built yet",
    earlier: referenceGrant("a/grant", "HTTPRoute", "b", "Service"),
    later: httpRoute("b/route", "c/g", "route.test", [toServiceOfA]),
  },
  { edit: "takes a route away", later: site("b/site", { routes: [route("/", "app")] }) },
  { edit: "adds a route under that namespace's root", later: child("b/child", ["a/parent"], toApp) },
  {
    edit: "adds a route to that namespace's Gateway",
    later: httpRoute("b/route", "a/g", "route.test", [rule("/", "app")]),
  },
  {
    edit: "relaxes its own policy under that namespace's Gateway",
    earlier: routePolicy("a/office", ["Gateway/g"], allow(1)),
    later: routePolicy("b/office", ["HTTPRoute/under-a"], {}),
  },
  {
    edit: "only includes a child of that namespace",
    later: site("b/other", { includes: [include("/", "a/child")] }),
    overtakes: true,
  },
])(
  "an edit that $edit keeps its order with a slow change only if it may rely on it",
  ({ earlier, later, overtakes = false }) => {
    const running = new Offline(
      [
        ...["a/app", "b/app"].map((key) => service(key)),
        gatewayClass("bulkhead"),
        ...["a/g", "c/g"].map((key) => gateway(key)),
        httpRoute("b/under-a", "a/g", "under-a.test", [rule("/", "app")]),
        routePolicy("b/office", ["HTTPRoute/under-a"], allow(1)),
        httpProxy("a/child", toApp),
        site("a/parent", { allowChildren: [{ namespaces: ["b"] }] }),
        site("b/site", { routes: [route("/", "app"), route("/more", "app")] }),
      ],
      withBound,
    );
    const scheduler = schedulerOf(running, 0.2);
    for (const object of [...many((n) => site(`a/slow-${n}`, toApp)).slice(900), earlier ?? []].flat())
      running.schedule(scheduler, object);
    scheduler.takeTurn();
    running.schedule(scheduler, later);
    const commits = [];
    while (!scheduler.isIdle) commits.push(...(scheduler.takeTurn() ?? []));
    expect(commits).toEqual(overtakes ? ["b", "a"] : ["a", "b"]);
  },
);

test.for(["12,000 routes", "6,000 regexes", "12,000 includes", "an Ingress", "a CA bundle"])(
  "one object with %s can pause hundreds of times within its derivations",
  async (name) => {
    const running = new Offline([service("a/app"), ...besideLargeObjects("a")], withBound);
    const object = largeObjects("a", 0, (await createCa("ca")).certificate)[name];
    let looksAtTheClock = 0;
    const scheduler = new Scheduler(running.pipeline.graph, () => ++looksAtTheClock * 0.01);
    const before = running.pipeline.graph.runs;
    running.schedule(scheduler, object);
    while (!scheduler.isIdle) scheduler.takeTurn();
    expect(looksAtTheClock - 5 * (running.pipeline.graph.runs - before)).toBeGreaterThan(500);
  },
);
