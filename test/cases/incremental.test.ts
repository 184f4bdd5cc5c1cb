import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { defaultSettings } from "../../src/config/index.ts";
import { createCa } from "../../src/pki/issue.ts";
import {
  gateway,
  gatewayClass,
  httpRoute,
  httpsListener,
  listener,
  rule,
} from "../cluster/gateway-objects.ts";
import {
  endpointSlice,
  hostGrant,
  ingress,
  ingressPath,
  labelledNamespace,
  root,
  route,
  routePolicy,
  service,
  tlsSecret,
} from "../cluster/objects.ts";
import { anyGatewayObject, gatewayTree } from "../support/gateway-worlds.ts";
import { anyGrantObject, settingsWith, waysToAsk } from "../support/grant-worlds.ts";
import { Offline } from "../support/offline.ts";
import { anyRoutePolicy, policyWorld } from "../support/policy-worlds.ts";
import { allow, extensionRef } from "../support/route-policies.ts";
import { anyObject, tree } from "../support/worlds.ts";

// The hosts of random clusters are small, and only a large one would keep the results for its routes.
vi.mock("../../src/incremental/memo.ts", async (original) => {
  const memo = await original();
  class Memo extends memo.Memo {
    over = (_count, shared) => super.over(Infinity, shared);
  }
  return { ...memo, Memo };
});

const identity = ({ kind, metadata }) => `${kind}/${metadata.namespace}/${metadata.name}`;
const oneInFive = fc.integer({ min: 0, max: 4 }).map((n) => n === 0);
const withBound = { ...defaultSettings, gateway: { ...defaultSettings.gateway, bound: "a/g" } };

test.for([
  {
    api: "HTTPProxy",
    world: tree.map(({ proxies, support }) => ({ recorded: proxies, support })),
    edited: anyObject,
    numRuns: 60,
  },
  { api: "Gateway API", world: gatewayTree, edited: anyGatewayObject, numRuns: 50 },
  {
    api: "policies of all three APIs on one name",
    world: policyWorld(1).map(({ objects, lastValid }) => ({
      recorded: lastValid,
      support: objects.filter(({ metadata }) => !lastValid.some((one) => one.metadata.uid === metadata.uid)),
    })),
    edited: fc.oneof(
      anyRoutePolicy,
      policyWorld(1).chain(({ objects }) =>
        fc.constantFrom(
          ...objects.filter(({ kind }) => ["HTTPProxy", "HTTPRoute", "Ingress"].includes(kind)),
        ),
      ),
    ),
    numRuns: 20,
  },
  ...["Shared", "FirstNamespace", "Denied"].map((ungrantedHosts) => ({
    api: `HostGrants under ${ungrantedHosts}`,
    world: gatewayTree,
    edited: fc.oneof(anyGrantObject, anyGatewayObject),
    numRuns: 20,
    settings: settingsWith({ ungrantedHosts }, "a/g"),
  })),
])(
  "$api: after any edits the output equals a fresh build's, byte for byte, in any order of arrival",
  ({ world, edited, numRuns, settings = withBound }) => {
    const edits = fc.array(fc.record({ object: edited, isDeletion: oneInFive }), {
      minLength: 1,
      maxLength: 15,
    });
    fc.assert(
      fc.property(world, edits, fc.gen(), ({ recorded, support }, edits, gen) => {
        const objects = new Map([...recorded, ...support].map((object) => [identity(object), object]));
        // The first version of each object stays its last valid one.
        const build = (initial) =>
          recorded.reduce((controller, object) => controller.record(object), new Offline(initial, settings));
        const running = build([...objects.values()]);
        for (const { object, isDeletion } of edits) {
          if (isDeletion) objects.delete(identity(object));
          else objects.set(identity(object), object);
          running[isDeletion ? "delete" : "apply"](object);
        }
        const fresh = build([...objects.values()]).output();
        expect(running.output()).toEqual(fresh);

        const oneByOne = build([]);
        for (const object of gen(fc.shuffledSubarray, [...objects.values()], { minLength: objects.size }))
          oneByOne.apply(object);
        expect(oneByOne.output()).toEqual(fresh);

        running.delete(...objects.values());
        expect(running.pipeline.graph.cellCount).toBe(build([]).pipeline.graph.cellCount);
      }),
      { seed: 20_240_601, numRuns },
    );
  },
);

function plainHost(n: number) {
  const key = `team-${n % 50}/app-${n}`;
  return [
    service(key),
    endpointSlice(key, ["10.0.0.1"], 8080),
    root(key, `app-${n}.example.com`, { routes: [route("/", `app-${n}`)] }),
  ];
}

const clusterOf = (size: number) => new Offline(Array.from({ length: size }, (_, n) => plainHost(n)).flat());

function costOf(controller: Offline, objects) {
  const before = controller.pipeline.graph.runs;
  const sent = controller.apply(...objects).map((key) => key.split(":")[0]);
  return { runs: controller.pipeline.graph.runs - before, sent };
}

test("a change costs the same among 5,000 hosts as among 100", async () => {
  const secret = tlsSecret("team-1/unused", await createCa("unused"));
  const [small, large] = [100, 5000].map(clusterOf).map((controller) => ({
    newHost: costOf(controller, plainHost(99_999)),
    newEndpoint: costOf(controller, [endpointSlice("team-1/app-1", ["10.0.0.2"], 8080)]),
    unusedService: costOf(controller, [
      service("team-1/unused"),
      endpointSlice("team-1/unused", ["10.0.0.3"], 80),
    ]),
    unusedSecret: costOf(controller, [secret]),
    newLabel: costOf(controller, [service("team-1/app-1", 80, { labels: { tier: "web" } })]),
  }));
  expect(large).toEqual(small);
  expect(large.newHost.sent).toEqual(["cluster", "endpoints", "routes"]);
  expect(large.newEndpoint.sent).toEqual(["endpoints"]);
  for (const idle of [large.unusedService, large.unusedSecret, large.newLabel])
    expect(idle).toEqual({ runs: 0, sent: [] });
});

test("a grant's edit recomputes only the names that it covers, among 2,000 granted hosts as among 50", () => {
  const grantOf = (n: number, namespace = `team-${n % 50}`) =>
    hostGrant(`app-${n}`, [`app-${n}.example.com`], [namespace]);
  const [small, large] = [50, 2000].map((size) => {
    const hosts = Array.from({ length: size }, (_, n) => plainHost(n)).flat();
    const controller = new Offline([...hosts, ...waysToAsk["default backend"]("edge/rest")]);
    const firstGrant = costOf(controller, [grantOf(0)]);
    controller.apply(...Array.from({ length: size }, (_, n) => grantOf(n)));
    return {
      firstGrant,
      revoked: costOf(controller, [grantOf(1, "other")]),
      elsewhere: costOf(controller, [hostGrant("elsewhere", ["*.example.org"], ["other"])]).runs,
      newLabel: costOf(controller, [labelledNamespace("team-2", { tier: "web" })]),
    };
  });
  expect(large).toEqual(small);
  expect(large.revoked.sent).toEqual(["cluster", "endpoints", "routes"]);
  expect(large.newLabel).toEqual({ runs: 0, sent: [] });
});

test("a RoutePolicy's edit costs the same among 5,000 protected hosts as among 50, and changes no listener", () => {
  const ways = [
    (key: string, host: string) => root(key, host, { routes: [route("/", "app")] }),
    (key: string, host: string) => ingress(key, host, [ingressPath("/", "app")]),
    (key: string, host: string) => httpRoute(key, "edge/g", host, [rule("/", "app")]),
    (key: string, host: string) =>
      httpRoute(key, "edge/g", host, [rule("/", "app", { filters: [extensionRef("shared")] })]),
  ];
  const siteOf = (n: number) => ways[n % ways.length](`team/site-${n}`, `site-${n}.test`);
  const policyOf = (n: number, name: string, list: number) =>
    routePolicy(`team/${name}-${n}`, [`${siteOf(n).kind}/site-${n}`], allow(list));
  const [small, large] = [50, 5000].map((size) => {
    const controller = new Offline([
      ...[gatewayClass("bulkhead"), gateway("edge/g"), service("team/app")],
      routePolicy("edge/all", ["Gateway/g"], allow(1)),
      routePolicy("team/shared", [], allow(2)),
      ...Array.from({ length: size }, (_, n) => [siteOf(n), policyOf(n, "first", 3)]).flat(),
    ]);
    return ways.flatMap((_, n) => [
      costOf(controller, [policyOf(n, "second", 4)]),
      costOf(controller, [policyOf(n, "second", 5)]),
    ]);
  });
  expect(large).toEqual(small);
  for (const { sent } of large) expect(sent).toEqual(["routes"]);
});

test("a renewal sends the secret alone", async () => {
  const proxy = root("web/site", "site.test", { tls: { secretName: "tls" }, routes: [route("/", "a")] });
  const controller = new Offline([service("web/a"), tlsSecret("web/tls", await createCa("old")), proxy]);
  expect(controller.apply(tlsSecret("web/tls", await createCa("new")))).toEqual(["secret:web/tls/tls"]);
});

test.for([
  { layout: "a host each", site: (n) => [`app-${n}.example.com`, "/"] },
  { layout: "one host for all", site: (n) => ["shared.example.com", `/app-${n}`] },
])("adding an HTTPRoute costs the same among 3,000 as among 30, with $layout", async ({ site }) => {
  const listeners = [listener("HTTP", 80), httpsListener("*.example.com", "tls")];
  const shared = [
    gatewayClass("bulkhead"),
    gateway("edge/g", { listeners }),
    tlsSecret("edge/tls", await createCa("edge")),
    service("edge/other"),
    httpRoute("edge/rest", "edge/g", undefined, [rule("/", "other")]),
  ];
  const app = (n: number) => {
    const [key, [host, prefix]] = [`team-${n % 50}/app-${n}`, site(n)];
    return [service(key), httpRoute(key, "edge/g", host, [rule(prefix, `app-${n}`)])];
  };
  const [small, large] = [30, 3000].map((size) => {
    const controller = new Offline([...shared, ...Array.from({ length: size }, (_, n) => app(n)).flat()]);
    const cost = costOf(controller, app(99_999));
    expect(controller.pipeline.reports.gateways.get("edge/g").listeners[0].attachedRoutes).toBe(size + 2);
    return cost;
  });
  expect(large).toEqual(small);
  expect(large.sent).toEqual(["cluster", "endpoints", "routes", "routes"]);
});
