/* The matcher tree of a host with many routes. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { routeMatch } from "../../src/envoy/routes/match.ts";
import { matcherTree, placeInTree } from "../../src/envoy/routes/matcher-tree.ts";
import { matchesRoute } from "../../src/inspect/explain/match.ts";
import { routesTried } from "../../src/inspect/explain/matcher-tree.ts";
import { readRequest } from "../../src/inspect/explain/request.ts";
import { decode, encode } from "../../src/proto/index.ts";
import { root, route, service } from "../cluster/objects.ts";
import { asYaml, explainer } from "../support/files.ts";
import { pathMatch, sampleRequest } from "../support/large-hosts.ts";
import { Offline } from "../support/offline.ts";

const VIRTUAL_HOST = "envoy.config.route.v3.VirtualHost";
const times = (count: number, make) => Array.from({ length: count }, (_, n) => make(n));
const tests = (name: string) =>
  fc.constantFrom([], [], [{ name, kind: "exact", value: "1" }], [{ name, kind: "present", value: "" }]);
const match = fc.record({
  path: pathMatch,
  headers: tests("x"),
  query: tests("q"),
  requiredPrefix: fc.constantFrom(undefined, undefined, "/a", "/b/"),
});

test("the tree picks the same route as the list, in whatever order the routes are", () => {
  let trees = 0;
  const routes = fc.array(match, { minLength: 20, maxLength: 50 });
  const requests = fc.array(sampleRequest, { minLength: 25, maxLength: 25 });
  fc.assert(
    fc.property(routes, requests, (matches, samples) => {
      const list = matches.map((one, n) => ({ name: String(n), match: routeMatch(one, { name: "h" }) }));
      // Routes with short prefixes count as small, so that they do not prevent a split.
      const encoded = list.map((one) => {
        const place = placeInTree(one);
        const padding = { stat_prefix: "x".repeat(place.prefix.length ** 2 * 40) };
        return { ...place, bytes: encode("envoy.config.route.v3.Route", { ...one, ...padding }) };
      });
      const matcher = matcherTree(encoded, { longest: 2, shortest: 1 });
      if (!matcher) return;
      trees++;
      const host = decode(VIRTUAL_HOST, encode(VIRTUAL_HOST, { matcher }));
      for (const { path, query, header } of samples) {
        const request = { ...readRequest({ url: "h", headers: [`x: ${header}`] }), path, query };
        const firstOf = (tried) => tried.find((one) => matchesRoute(one.match, request))?.name;
        expect(firstOf(routesTried(host, request)), path + query).toBe(firstOf(list));
      }
    }),
    { seed: 7, numRuns: 100 },
  );
  expect(trees).toBeGreaterThan(80);
});

function hostWith(routes: object[]) {
  const { pipeline } = new Offline([service("web/a"), root("web/site", "site.test", { routes })]);
  const [[, { pieces }]] = pipeline.translation.outputs.entries();
  const [host] = decode("envoy.config.route.v3.RouteConfiguration", pieces[0].bytes).virtual_hosts;
  return {
    bytes: pieces[0].bytes.length,
    tried: (path) => routesTried(host, readRequest({ url: `h${path}` })),
  };
}

const apps = (count: number) => times(count, (n) => route(`/app-${n}/`, "a"));

test("among 2,000 routes a request meets at most 130, and a route is under 100 bytes with no metadata", () => {
  const { bytes, tried } = hostWith([...apps(2000), route("/", "a")]);
  for (const path of ["/app-0/", "/app-150/", "/app-1999/", "/app-x", "/"])
    expect(tried(path).length, path).toBeLessThanOrEqual(130);
  expect(tried("/app-1999/").filter(({ metadata }) => metadata)).toEqual([]);
  expect(bytes / 2000).toBeLessThan(100);
});

test.for(
  Object.entries({
    "a token bucket": { rateLimitPolicy: { local: { requests: 1, unit: "hour" } } },
    "a large regex": { conditions: [{ regex: "/.*[a-z]{1,500}" }] },
    "many bytes": { requestHeadersPolicy: { set: [{ name: "x", value: "x".repeat(16_000) }] } },
  }),
)("a broad route with %s is not copied", ([, fields]) => {
  const { tried } = hostWith([...apps(300), route("/", "a", fields)]);
  expect(tried("/app-150/")).toHaveLength(301);
});

test("explain finds a route in a tree, and the broader one that a list repeats", () => {
  const explain = explainer(
    asYaml(root("web/site", "site.test", { routes: [...apps(300), route("/", "a")] })),
  );
  expect(["/app-150/x", "/app-150"].map((path) => explain(`site.test${path}`).route.field)).toEqual([
    "spec.routes[150]",
    "spec.routes[300]",
  ]);
});
