/* What `explain` says beside the answer. That the answer is Envoy's is tested in test/inspect. */
import { expect, test } from "vitest";
import { bulkhead } from "../cluster/bulkhead.ts";
import { gateway, httpRoute, rule } from "../cluster/gateway-objects.ts";
import { endpointSlice, httpProxy, include, root, route, service, site } from "../cluster/objects.ts";
import { asYaml, explainer, useFiles } from "../support/files.ts";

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
  ["http://site.test/Help", 301, "the route is for HTTPS alone", []],
  ["https://site.test/empty", 503, "no endpoint is ready for Service edge/empty", []],
] as const)("%s gets %i, and why", ([url, status, reason, misses]) => {
  expect(explain(url)).toMatchObject({
    answers: [{ status }],
    reason,
    nearMisses: misses.map((why) => ({ why })),
  });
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
