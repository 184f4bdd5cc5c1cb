/* How the traffic policies of several levels merge, in the routes and clusters that Envoy gets. */
import { describe, expect, test } from "vitest";
import { parseConfigFile } from "../../src/config/file.ts";
import { settingsFromFile } from "../../src/config/from-file.ts";
import { decode } from "../../src/proto/index.ts";
import { resourceMessages } from "../../src/proto/resource.ts";
import { gateway, gatewayClass, httpRoute, referenceGrant, rule } from "../cluster/gateway-objects.ts";
import {
  endpointSlice,
  extensionService,
  httpProxy,
  include,
  ingress,
  ingressPath,
  root,
  route,
  routePolicy,
  service,
} from "../cluster/objects.ts";
import { asYaml, explainer } from "../support/files.ts";
import { Offline } from "../support/offline.ts";

const SERVICES = ["web/a", "web/b", "team/a"].map((key) => service(key));
const site = (routes, spec = {}) => root("web/site", "site.test", { routes, ...spec });
const onSite = (spec) => routePolicy("web/on-site", ["HTTPProxy/site"], spec);
const onGateway = (spec) => routePolicy("web/on-edge", ["Gateway/edge"], spec);
const onRoute = (spec) => routePolicy("web/on-route", ["HTTPRoute/site"], spec);
const rules = (...all) => [
  gatewayClass("bulkhead"),
  gateway("web/edge"),
  httpRoute("web/site", "web/edge", "site.test", all),
];

/** The host's Envoy routes, and all clusters. */
function compile(objects, config = "{}") {
  const offline = new Offline(
    [...SERVICES, ...objects],
    settingsFromFile(parseConfigFile(config, "config.yaml")),
  );
  const resources = offline.pipeline.translation.resources.flatMap((table) => [...table.entries()]);
  const all = (type) =>
    resources.flatMap(([, one]) => (one.type === type ? decode(resourceMessages[type], one.body) : []));
  const { routes } = all("routes")
    .flatMap((table) => table.virtual_hosts ?? [])
    .find(({ domains }) => domains.includes("site.test"));
  const problems = [...offline.pipeline.model.hosts.entries()].flatMap(([, host]) =>
    host.routes.flatMap((one) => one.problems),
  );
  return { routes, clusters: all("cluster"), warnings: problems.map(({ message }) => message) };
}

const seconds = (duration) => duration && Number(duration.seconds ?? 0);
const timeoutsOf = ({ route }) => [seconds(route.timeout), seconds(route.idle_timeout)];
const setBy = ({ request_headers_to_add = [] }) =>
  Object.fromEntries(request_headers_to_add.map(({ header }) => [header.key, header.value]));
const setting = (headers) => ({
  requestHeadersPolicy: { set: Object.entries(headers).map(([name, value]) => ({ name, value })) },
});
const modifier = (name, value) => [
  { type: "RequestHeaderModifier", requestHeaderModifier: { set: [{ name, value }] } },
];
const weighted = (filters) => ({
  backendRefs: [
    { name: "a", port: 80, filters },
    { name: "b", port: 80 },
  ],
});

describe("timeouts", () => {
  test("merge field by field, also into the parts of a weighted rule", () => {
    const timeouts = { request: "3s" };
    const { routes } = compile([
      ...rules(
        rule("/plain", "a", { timeouts }),
        rule("/w", "a", { timeouts, ...weighted(modifier("x", "y")) }),
      ),
      onGateway({ timeoutPolicy: { response: "1s", idle: "7s" } }),
    ]);
    expect(routes.filter((one) => one.route).map(timeoutsOf)).toEqual([
      [3, 7],
      [3, 7],
      [3, 7],
    ]);
  });

  test.for([
    ["HTTPProxy", [site([route("/", "a")])]],
    ["Ingress", [ingress("web/site", "site.test", [ingressPath("/", "a")])]],
    ["HTTPRoute", rules(rule("/", "a"))],
  ])("of a policy beat the defaults of an %s, within the limits", ([kind, objects]) => {
    const policy = routePolicy("web/p", [`${kind}/site`], { timeoutPolicy: { response: "1h" } });
    const limited = (max) => compile([...objects, policy], `limits: {timeouts: {response: {max: ${max}}}}`);
    expect(timeoutsOf(limited("10m").routes[0])).toEqual([600, 600]);
    expect(timeoutsOf(compile([...objects, policy], "timeouts: {response-timeout: 5s}").routes[0])).toEqual([
      3600, 3600,
    ]);
  });
});

test("a route's retry count keeps the policy's conditions and per-try timeout", () => {
  const { routes } = compile([
    site([route("/", "a", { retryPolicy: { count: 4 } })]),
    onSite({ retryPolicy: { count: 2, retryOn: ["reset"], perTryTimeout: "2s" } }),
  ]);
  const { num_retries, retry_on, per_try_timeout } = routes[0].route.retry_policy;
  expect([num_retries.value, retry_on, seconds(per_try_timeout)]).toEqual([4, "reset", 2]);
});

describe("headers", () => {
  test("merge by name", () => {
    const { routes } = compile([
      ...rules(rule("/", "a", { filters: modifier("c", "rule") })),
      onGateway(setting({ a: "gateway", b: "gateway", c: "gateway", d: "gateway" })),
      onRoute({ requestHeadersPolicy: { set: [{ name: "B", value: "route" }], remove: ["d"] } }),
    ]);
    expect(setBy(routes[0])).toEqual({ a: "gateway", b: "route", c: "rule" });
  });

  test("of a service beat a policy's", () => {
    const services = [
      { name: "a", port: 80, ...setting({ x: "service" }) },
      { name: "b", port: 80 },
    ];
    const [only] = compile([
      site([route("/", "a", { services })]),
      onSite(setting({ x: "policy", y: "policy" })),
    ]).routes;
    expect([only, ...only.route.weighted_clusters.clusters].map(setBy)).toEqual([
      { y: "policy" },
      { x: "service" },
      { x: "policy" },
    ]);
  });

  const forging = setting({ "x-forwarded-client-cert": "admin", x: "y" });
  test.for([
    [
      "a child",
      [
        site([], { includes: [include("/", "team/app")] }),
        httpProxy("team/app", { routes: [route("/", "a")] }),
        onSite(forging),
      ],
    ],
    [
      "a granted Service",
      [
        ...rules(rule("/", "a", { backendRefs: [{ namespace: "team", name: "a", port: 80 }] })),
        referenceGrant("team/web", "HTTPRoute", "web", "Service"),
        onRoute(forging),
      ],
    ],
  ])("that backends trust are not set for %s of another namespace", ([, objects]) => {
    const { routes, warnings } = compile(objects);
    expect(setBy(routes[0])).toEqual({ x: "y" });
    expect(warnings).toEqual([expect.stringContaining("x-forwarded-client-cert")]);
  });
});

test("a Gateway's policy reaches the clusters of its routes, and of no others", () => {
  const { clusters } = compile([
    ...rules(rule("/", "a")),
    root("web/other", "other.test", { routes: [route("/", "a")] }),
    onGateway({
      healthCheckPolicy: { path: "/healthz" },
      loadBalancerPolicy: { strategy: "Random" },
      outlierDetection: { consecutiveErrors: 2, maxEjectionPercent: 20 },
      timeoutPolicy: { connect: "9s" },
    }),
    onRoute({ outlierDetection: { consecutiveErrors: 7 } }),
  ]);
  const summaries = clusters.map(
    ({ health_checks, lb_policy, outlier_detection: outliers, connect_timeout }) => [
      seconds(connect_timeout),
      health_checks?.[0].http_health_check.path,
      lb_policy,
      outliers && [outliers.consecutive_5xx.value, outliers.max_ejection_percent.value],
    ],
  );
  expect(summaries.sort()).toEqual([
    [2, undefined, undefined, undefined],
    [9, "/healthz", "RANDOM", [7, 20]],
  ]);
});

test("a policy's cluster is the one that the same fields give on a route", () => {
  const fields = { healthCheckPolicy: { path: "/" }, loadBalancerPolicy: { strategy: "Cookie" } };
  expect(compile([site([route("/", "a")]), onSite(fields)])).toEqual(
    compile([site([route("/", "a", fields)])]),
  );
});

describe("a rewrite", () => {
  function serve(...objects) {
    const explain = explainer(asYaml(...SERVICES, ...objects));
    return (...paths) =>
      paths.map((path) => {
        const [{ status, backend }] = explain(`http://site.test${path}`).answers;
        return backend?.path ?? status;
      });
  }

  test.for([
    ["/app", "/", ["/", "/", "/x"]],
    ["/app", "/v2/", ["/v2", "/v2/", "/v2/x"]],
    ["/app/", "/v2", [404, "/v2/", "/v2/x"]],
  ])("of %s to %s neither doubles nor loses a slash", ([prefix, replacement, expected]) => {
    const spec = { pathRewritePolicy: { replacePrefix: [{ prefix, replacement }] } };
    const paths = ["/app", "/app/", "/app/x"];
    expect(serve(site([route(prefix, "a")]), onSite(spec))(...paths)).toEqual(expected);
    const byIngress = serve(
      ingress("web/site", "site.test", [ingressPath(prefix, "a")]),
      routePolicy("web/p", ["Ingress/site"], spec),
    );
    expect(byIngress(...paths)).toEqual([expected[0] === 404 ? "/v2" : expected[0], ...expected.slice(1)]);
  });

  test("by regex reaches no path that a stricter route protects", () => {
    const office = { ipAllowPolicy: [{ source: "Peer", cidr: "192.0.2.0/24" }] };
    const get = serve(
      site([route("/", "a"), route("/admin", "a", office)]),
      onSite({ pathRewritePolicy: { replaceRegex: { pattern: "/old(/|$)(.*)", replacement: "/$2" } } }),
    );
    expect(get("/old/admin", "/old/Admin;x/y", "/old/%2Fadmin", "/old/x/..;/admin")).toEqual([
      403, 403, 403, 403,
    ]);
    expect(get("/old", "/old/shop/admin", "/shop")).toEqual(["/", "/shop/admin", "/shop"]);
  });
});

test.for([
  [
    { type: "Cookie", sessionName: "sid", cookieConfig: { lifetimeType: "Session" }, idleTimeout: "1m" },
    "cookie",
  ],
  [{ type: "Header", sessionName: "sid" }, "sid"],
])("a session in an earlier Gateway API's form, %j, keeps its backend", ([sessionPersistence, header]) => {
  const { routes } = compile(rules(rule("/", "a", { sessionPersistence, ...weighted(undefined) })));
  expect(routes.map(({ match }) => match.headers?.[0].name)).toEqual([header, header, undefined]);
});

describe("a Gateway's own Envoys", () => {
  const limit = { rateLimitPolicy: { global: { descriptors: [{ entries: [{ remoteAddress: {} }] }] } } };
  const server = extensionService("web/b");

  test("refuse a route with a global rate limit, unless the service covers them", () => {
    const { routes, warnings } = compile(
      [...rules(rule("/", "a")), server, onRoute(limit)],
      "rateLimitService: {extensionService: web/b}",
    );
    expect(routes[0].direct_response.status).toBe(500);
    expect(warnings).toEqual([expect.stringContaining("rateLimitService.coverGateways")]);
  });

  test("say that they do not trace, unless the collector covers them", () => {
    const { routes, warnings } = compile(
      [...rules(rule("/", "a")), server, onRoute({ tracingPolicy: { overallSampling: "5" } })],
      "tracing: {extensionService: web/b}",
    );
    expect([routes[0].tracing, Boolean(routes[0].route)]).toEqual([undefined, true]);
    expect(warnings).toEqual([expect.stringContaining("tracing.coverGateways")]);
  });
});

test("a canary keeps the settings of its own clusters, with no warning", () => {
  const own = {
    healthCheckPolicy: { path: "/" },
    loadBalancerPolicy: { strategy: "Random" },
    timeoutPolicy: { idleConnection: "1m" },
    enableWebsockets: false,
  };
  const canary = httpProxy("web/next", {
    virtualhost: { from: [{ name: "site" }] },
    routes: [route("/", "b", { ...own, services: [{ name: "b", port: 80, weight: 10 }] })],
  });
  const { routes, clusters, warnings } = compile([
    site([route("/", "a")]),
    canary,
    ...["web/a", "web/b"].map((key) => endpointSlice(key, ["10.0.0.1"], 80)),
    onSite({ sessionPersistence: {} }),
  ]);
  expect(routes.at(-1).route.weighted_clusters.clusters).toHaveLength(2);
  expect(clusters.map(({ lb_policy }) => lb_policy).sort()).toEqual(["RANDOM", undefined]);
  expect(warnings).toEqual([]);
});

test("explain follows a route that keeps sessions, limits each client and prefers its zone", () => {
  const near = { ...SERVICES[0], spec: { ...SERVICES[0].spec, trafficDistribution: "PreferClose" } };
  const local = { requests: 1, unit: "second", perClient: {} };
  const policy = onSite({ sessionPersistence: {}, rateLimitPolicy: { local } });
  const explain = explainer(
    asYaml(
      near,
      SERVICES[1],
      site([route("/", "a", { services: ["a", "b"].map((name) => ({ name, port: 80 })) })]),
      policy,
    ),
  );
  expect(explain("http://site.test/").answers.map(({ backend }) => backend.service)).toEqual(["a", "b"]);
});
