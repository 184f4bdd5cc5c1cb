/* What `explain` says beside the answer. That the answer is Envoy's is tested in test/inspect. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { matchesRoute } from "../../src/inspect/explain/match.ts";
import { readRequest } from "../../src/inspect/explain/request.ts";
import { bulkhead } from "../cluster/bulkhead.ts";
import { gateway, httpRoute, rule } from "../cluster/gateway-objects.ts";
import { endpointSlice, httpProxy, include, root, route, service, site } from "../cluster/objects.ts";
import { badRegexBeside } from "../support/bad-regex.ts";
import { asYaml, explainer, useFiles } from "../support/files.ts";
import { anyGatewayObject, gatewayTree } from "../support/gateway-worlds.ts";
import { anyObject, tree } from "../support/worlds.ts";

const write = useFiles();
const beta = { header: { name: "x-beta", exact: "1" } };
const text = asYaml(
  site(
    "edge/site",
    "site.test",
    { tls: { secretName: "tls" }, ipAllowPolicy: [{ source: "Peer", cidr: "10.0.0.0/8" }] },
    [route("/Help", "help"), route("/empty", "empty")],
    { includes: [include("/shop", "shop/shop")] },
  ),
  httpProxy("shop/shop", {
    routes: [
      route("/cart", "cart", {
        timeoutPolicy: { response: "2s" },
        retryPolicy: { count: 3 },
        requestHeadersPolicy: { set: [{ name: "x-key", value: "hunter2" }] },
      }),
      route("/cart", "next", { conditions: [{ prefix: "/cart" }, beta] }),
    ],
  }),
  service("edge/empty"),
  endpointSlice("edge/empty", [], 8080),
  root("edge/zz", "site.test", { routes: [route("/", "a")] }),
  ...["one", "two"].flatMap((name) => [
    gateway(`edge/${name}`),
    httpRoute(`edge/${name}`, `edge/${name}`, "both.test", [rule("/", name)]),
  ]),
);
const explain = explainer(text);

test("it gives the chain, the access controls, the timeouts and the near misses", () => {
  expect(explain("https://site.test/shop/cart/1")).toMatchObject({
    answers: [{ share: 1, backend: { namespace: "shop", service: "cart", port: 80, path: "/shop/cart/1" } }],
    chain: [
      { object: "HTTPProxy edge/site", field: "spec.includes[0]", match: "prefix /shop" },
      { object: "HTTPProxy shop/shop", field: "spec.routes[0]", match: "prefix /shop/cart" },
    ],
    guards: ["the client's address must be in 10.0.0.0/8, or 403"],
    timeouts: { response: "2s", idle: "300s" },
    retries: "3, on 5xx",
    policies: ["request headers are edited", "the response timeout is 2s", "up to 3 retries, on 5xx"],
    nearMisses: [{ field: "spec.routes[1]", why: 'the request fails header x-beta exact "1"' }],
  });
});

test.for([
  [
    "https://site.test/help",
    404,
    "no route of site.test matches",
    ["the path differs in case", expect.stringContaining("belongs to HTTPProxy edge/site")],
  ],
  [
    "http://stie.test/",
    404,
    "no host has the name stie.test on this listener",
    ["its name is nearly the same"],
  ],
  ["http://site.test/Help", 301, "the route requires HTTPS", []],
  ["https://site.test/empty", 503, "no endpoint is ready for Service edge/empty", []],
] as const)("%s gets %i, and why", ([url, status, reason, misses]) => {
  expect(explain(url)).toMatchObject({
    answers: [{ status }],
    reason,
    nearMisses: misses.map((why) => ({ why })),
  });
});

test("a filter on one backend is listed as that backend's alone", () => {
  const filters = [{ type: "CORS", cors: { allowOrigins: ["https://o.test"] } }];
  const backendRefs = [
    { name: "s", port: 80, filters },
    { name: "t", port: 80 },
  ];
  const ask = explainer(
    asYaml(gateway("a/g"), httpRoute("a/r", "a/g", "rule.test", [rule("/", "s", { backendRefs })])),
  );
  expect(ask("http://rule.test/").policies).toEqual([
    "CORS for https://o.test (on some backends)",
    "websockets are allowed",
  ]);
});

test("a held route is named as the reason for its 503", () => {
  expect(explainer(asYaml(badRegexBeside("/ok").HTTPProxy))("http://httpproxy.test/")).toMatchObject({
    answers: [{ status: 503 }],
    reason: "the matching route, spec.routes[0] of HTTPProxy a/held, is invalid",
    route: { verdict: "held" },
  });
});

test("of one route's several matches and places, it names the one that the request meets", () => {
  const matches = ["/a", "/b"].map((value) => ({ path: { type: "PathPrefix", value } }));
  const ask = explainer(
    asYaml(
      gateway("a/g"),
      httpRoute("a/r", "a/g", "rule.test", [rule("/", "s", { matches })]),
      root("a/root", "twice.test", { includes: [include("/a", "a/child"), include("/b", "a/child")] }),
      httpProxy("a/child", { routes: [route("/x", "s")] }),
    ),
  );
  for (const [index, path] of ["/a", "/b"].entries()) {
    expect(ask(`http://rule.test${path}`).route.match).toBe(`segments ${path}`);
    expect(ask(`http://twice.test${path}/x`).chain).toMatchObject([
      { field: `spec.includes[${index}]` },
      { match: `prefix ${path}/x` },
    ]);
  }
});

test.for([
  ["case_sensitive", { case_sensitive: { value: false } }],
  ["cookies", { cookies: [{ name: "c" }] }],
  ["range_match", { headers: [{ name: "h", range_match: { start: 1, end: 2 } }] }],
  ["custom", { query_parameters: [{ name: "q", string_match: { custom: {} } }] }],
  ["address_match", { filter_state: [{ key: "k", address_match: {} }] }],
])("an unknown matcher, %s, throws even if the path does not match", ([field, more]) => {
  const request = readRequest({ url: "site.test/" });
  expect(() => matchesRoute({ prefix: "/other", ...more }, request)).toThrow(`Envoy's field ${field}`);
});

test("it understands all that random clusters are translated to, and its shares add up", () => {
  const objects = fc.oneof(
    fc.tuple(
      tree.map(({ proxies, support }) => [...support, ...proxies]),
      fc.array(anyObject),
    ),
    fc.tuple(
      gatewayTree.map(({ recorded, support }) => [...support, ...recorded]),
      fc.array(anyGatewayObject),
    ),
  );
  const kinds = new Set();
  for (const parts of fc.sample(objects, { seed: 15, numRuns: 40 })) {
    const ask = explainer(asYaml(...parts.flat()));
    for (const host of ["one.test", "two.test", "x.one.test"]) {
      for (const url of [`http://${host}/x`, `https://${host}/x/y`]) {
        const { answers, route: found } = ask(url);
        expect(answers.reduce((sum, { share }) => sum + share, 0)).toBeCloseTo(1);
        kinds.add(found?.object.split(" ")[0]);
      }
    }
  }
  expect([...kinds]).toEqual(expect.arrayContaining(["HTTPProxy", "Ingress", "HTTPRoute"]));
});

test("where two Gateways have the host, it names the other and can be asked for it", () => {
  expect(explain("http://both.test/")).toMatchObject({ gateway: "edge/one", alsoServedBy: ["edge/two"] });
  expect(explain("http://both.test/", { gateway: "edge/two" }).answers[0].backend.service).toBe("two");
  expect(() => explain("http://both.test/", { gateway: "edge/tow" })).toThrow("did you mean edge/two?");
});

test("the command takes a method and headers, and prints no header's value", async () => {
  const file = write("site.yaml", text);
  const { code, stdout } = await bulkhead(
    "explain",
    "-f",
    file,
    "-X",
    "POST",
    "-H",
    "X-Beta: 1",
    "-H",
    "Authorization: Bearer hunter2",
    "https://site.test/shop/cart",
  );
  expect([code, stdout.split("\n")[0]]).toEqual([0, "Answer          Service shop/next:80, as /shop/cart"]);
  const json = await bulkhead("explain", "-f", file, "-o", "json", "https://site.test/shop/cart");
  expect(JSON.parse(json.stdout).route.verdict).toBe("serving");
  expect(stdout + json.stdout).not.toContain("hunter2");
  for (const args of [["ftp://site.test"], ["site.test", "-H", "hunter2"]]) {
    const failed = await bulkhead("explain", "-f", file, ...args);
    expect([failed.code, failed.stderr.includes("hunter2")]).toEqual([2, false]);
  }
});
