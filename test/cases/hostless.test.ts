/* Routes with no hostname, which every narrower host of their listener inherits. */
import { expect, test } from "vitest";
import { defaultSettings } from "../../src/config/index.ts";
import { encodedRoutes } from "../../src/envoy/routes/encoded-routes.ts";
import { finish } from "../../src/incremental/steps.ts";
import { decode } from "../../src/proto/index.ts";
import { gateway, gatewayClass, httpRoute, rule } from "../cluster/gateway-objects.ts";
import { service } from "../cluster/objects.ts";
import { Offline } from "../support/offline.ts";

const times = (count: number, make) => Array.from({ length: count }, (_, n) => make(n));
const base = [gatewayClass("bulkhead"), gateway("web/edge"), service("web/a"), service("web/b")];
const named = (count: number, rules: object[]) =>
  times(count, (n) => httpRoute(`web/app-${n}`, "web/edge", `app-${n}.test`, rules));
const hostless = (rules: object[]) => httpRoute("web/any", "web/edge", undefined, rules);
const matching = (...matches: object[]) => rule("/", "b", { matches });

function routesOn({ pipeline }: Offline, name: string) {
  return [...pipeline.model.hosts.entries()].find(([, host]) => host.name === name)[1].routes;
}

test("a route with no hostname rebuilds no host that has a route for every request", () => {
  const runsAmong = (count: number) => {
    const controller = new Offline([...base, ...named(count, [rule("/", "a")]), hostless([rule("/x", "b")])]);
    const { graph, model } = controller.pipeline;
    const before = { runs: graph.runs, hosts: new Map(model.hosts.entries()) };
    controller.apply(hostless([rule("/y", "b")]));
    const changed = [...model.hosts.entries()].filter(([key, host]) => before.hosts.get(key) !== host);
    expect(changed.map(([, { name }]) => name)).toEqual(["*"]);
    return graph.runs - before.runs;
  };
  expect(runsAmong(40)).toBe(runsAmong(4));
});

test("a host inherits only the matches that its own routes leave", () => {
  const path = (type: string, value: string) => ({ path: { type, value } });
  const own = [rule("/api", "a"), matching({ ...path("PathPrefix", "/"), method: "PUT" })];
  const taken = [path("PathPrefix", "/api"), path("Exact", "/api/x"), path("RegularExpression", "/api/.*")];
  const left = [path("Exact", "/x"), path("RegularExpression", "/api.*"), path("PathPrefix", "/apis")];
  const controller = new Offline([...base, ...named(1, own), hostless([matching(...taken, ...left)])]);
  const inherited = routesOn(controller, "app-0.test").filter(({ isAlias }) => isAlias);
  expect(inherited.map(({ match }) => match.path.value)).toEqual(["/x", "/api.*", "/apis"]);
});

test("the hosts share the routes that they inherit, and the bytes of those that do not name the host", () => {
  const filters = [{ type: "RequestRedirect", requestRedirect: { scheme: "https" } }];
  const rules = [...times(10, (n) => rule(`/${n}`, "b")), rule("/", "b", { filters, backendRefs: [] })];
  const { pipeline } = new Offline([...base, ...named(2, [rule("/own", "a")]), hostless(rules)]);
  const [first, second] = [...pipeline.model.hosts.entries()]
    .filter(([, { name }]) => name.startsWith("app-"))
    .map(([, host]) => {
      const context = {
        host,
        scheme: "http",
        tables: host.http.tables,
        settings: defaultSettings.envoy,
      } as const;
      return finish(encodedRoutes(context, new Set()));
    });
  expect(first.filter((route) => second.includes(route))).toHaveLength(10);
  expect(decode("envoy.config.route.v3.Route", second.at(-1).bytes).redirect.host_redirect).toBe(
    "app-1.test",
  );
});

test("its copies count towards the size limit, and past it the route serves only the names without a host", () => {
  const headers = times(16, (n) => ({ name: `h${n}`, value: "x".repeat(4000) }));
  const large = hostless([matching({ headers }), matching({ headers, method: "PUT" })]);
  const problemsOf = ({ pipeline }: Offline) =>
    pipeline.reports.gatewayRoutes
      .get("HTTPRoute/web/any")
      .parents[0].report.problems.map(({ code }) => code);
  const verdictsOn = (name: string) => routesOn(controller, name).map(({ verdict }) => verdict);
  const controller = new Offline([...base, ...named(100, [rule("/", "a")]), large]);
  expect(problemsOf(controller)).toEqual([]);

  controller.apply(...named(100, [rule("/own", "a")]));
  expect(problemsOf(controller)).toContain("SpecError/TooLarge");
  expect([verdictsOn("app-0.test"), verdictsOn("*")[0]]).toEqual([["serving", "held"], "degraded"]);

  controller.delete(...named(50, []));
  expect(problemsOf(controller)).toEqual([]);
  expect(verdictsOn("app-99.test")).toEqual(["serving", "serving", "serving"]);
});
