/* The dashboard and the alerts, against a real Prometheus that scrapes a real controller and Envoy, and the access logs. */
import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { DEPLOY } from "../../scripts/deploy-files.ts";
import { gateway, gatewayClass, httpRoute, rule } from "../cluster/gateway-objects.ts";
import { httpProxy, ingress, ingressPath, root, route, service } from "../cluster/objects.ts";
import { freePort, Program } from "../cluster/process.ts";
import { OLDEST_ENVOY, programPath } from "../cluster/programs.ts";
import { ALONE, deploy, eventsOn, steadyLoad, useCluster } from "../support/stage.ts";

const cluster = useCluster();
const address = `127.0.0.1:${freePort()}`;

const ACCESS_LOG = join(cluster.folder, "access.log");
const RULES = `${DEPLOY}dashboards/alerts.yaml`;
const dashboard = JSON.parse(readFileSync(`${DEPLOY}dashboards/bulkhead.json`, "utf8"));
const panels = dashboard.panels.flatMap(({ targets }) => targets.map(({ expr }) => expr));
const alerts = parse(readFileSync(RULES, "utf8")).groups.flatMap(({ rules }) =>
  rules.map(({ expr }) => expr),
);

const ask = async (path: string) => (await (await fetch(`http://${address}/api/v1/${path}`)).json()).data;
const valuesOf = async (query: string) =>
  (await ask(`query?query=${encodeURIComponent(query)}`)).result.map(({ value }) => Number(value[1]));

beforeAll(async () => {
  await cluster.installGatewayApi("standard");
  const logging = `--envoy-http-access-log=${ACCESS_LOG}`;
  const bound = { gateway: { gatewayRef: { namespace: "web", name: "edge" } } };
  const [controller, shadow] = await Promise.all([
    cluster.controller({ flags: [ALONE, logging], config: bound, tlsFlags: ["--certgen"] }).start(),
    cluster
      .controller({ flags: ["--shadow", logging], config: { ...bound, "accesslog-format": "json" } })
      .start(),
  ]);
  const bootstrapFlags = await cluster.envoyCertificateFlags();
  const [envoy] = await Promise.all([
    cluster.envoy(controller, { bootstrapFlags }).start(),
    cluster.envoy(controller, { bootstrapFlags, version: OLDEST_ENVOY }).start(),
    cluster.envoy(shadow, { version: OLDEST_ENVOY }).start(),
  ]);
  await cluster.backend("web/a");
  await cluster.api.apply(
    httpProxy("web/orphan"),
    root("web/broken", "broken.test", { routes: [route("/", "gone")] }),
    ingress("web/broken", "lost.test", [ingressPath("/", "gone")]),
    ingress("web/idle", "idle.test", [ingressPath("/", "idle")]),
    service("web/idle"),
    gatewayClass("bulkhead"),
    gateway("web/edge"),
    httpRoute("web/broken", "web/edge", "route.test", [rule("/idle", "idle"), rule("/", "gone")]),
    httpRoute("web/typo", "web/egde", "typo.test", [rule("/", "a")]),
  );
  const routes = [
    route("/", "a"),
    route("/slow", "a", { timeoutPolicy: { response: "10ms" } }),
    { conditions: [{ prefix: "/closed" }], directResponsePolicy: { statusCode: 503 } },
  ];
  const redirecting = [route("/", "a", { internalRedirectPolicy: {} })];
  await deploy(
    cluster,
    root("web/site", "site.test", { routes }),
    root("web/follows", "follows.test", { routes: redirecting }),
  );
  const load = steadyLoad(envoy, "http://site.test/?delay=20", 1);

  const job = (name, target, path) => ({
    job_name: name,
    metrics_path: path,
    static_configs: [{ targets: [target] }],
  });
  const config = {
    global: { scrape_interval: "1s", evaluation_interval: "1s" },
    rule_files: [RULES],
    scrape_configs: [
      job("controller", `127.0.0.1:${controller.httpPort}`, "/metrics"),
      job("envoy", `${envoy.address}:8002`, "/stats/prometheus"),
    ],
  };
  writeFileSync(join(cluster.folder, "prometheus.yaml"), JSON.stringify(config));
  const prometheus = new Program("prometheus", [
    programPath("prometheus"),
    ...[
      `--config.file=${cluster.folder}/prometheus.yaml`,
      `--storage.tsdb.path=${cluster.folder}/tsdb`,
      `--web.listen-address=${address}`,
    ],
  ]);
  await prometheus.until(async () => (await valuesOf("up == 1")).length === 2);
  return () => Promise.all([load.stop(), prometheus.stop()]);
});

test("every metric that the dashboard and the alerts name is in a scrape", async () => {
  const queries = [...panels, ...alerts, ...dashboard.templating.list.map(({ query }) => query)];
  const withoutLabels = queries.join(" ").replace(/\{[^}]*\}|(?:by|on) \([^)]*\)/g, "");
  const named = [...new Set(withoutLabels.match(/\b(?:bulkhead|contour|envoy|process)_\w+/g))];
  expect(named.length).toBeGreaterThan(20);
  await expect.poll(() => ask("label/__name__/values")).toEqual(expect.arrayContaining(named));
});

test.for(panels)("the panel %s has data", async (expression) => {
  const query = expression.replaceAll("$__rate_interval", "1m").replaceAll(/\$(controller|envoy)/g, "$1");
  await expect.poll(() => valuesOf(query)).not.toEqual([]);
});

test("Prometheus evaluates every rule, and only the broken objects raise one", async () => {
  const rules = async () => (await ask("rules")).groups[0].rules;
  await expect
    .poll(async () => (await rules()).filter(({ state }) => state !== "inactive").map(({ name }) => name))
    .toEqual(["BulkheadRoutesAreDropped", "BulkheadObjectsAreBroken", "BulkheadRoutesHaveNoEndpoints"]);
  expect((await rules()).map(({ health }) => health)).toEqual(alerts.map(() => "ok"));
});

test("the figures are right, and under Contour's names", async () => {
  const expected = {
    'contour_httpproxy{namespace="web"}': [4],
    'contour_httpproxy_root{namespace="web"}': [3],
    'contour_httpproxy_orphaned{namespace="web"}': [1],
    'contour_httpproxy_valid{vhost="site.test"}': [1],
    'contour_httpproxy_invalid{vhost="broken.test"}': [1],
    'contour_eventhandler_operation_total{op="add",kind="HTTPProxy"}': [4],
    'bulkhead_dropped_routes{reason="ServiceUnresolvedReference"}': [2],
    'bulkhead_dropped_routes{reason="BackendNotFound"}': [1],
    'bulkhead_broken_objects{kind="HTTPRoute",reason="ParentNotFound"}': [1],
    'bulkhead_objects{kind="Ingress"}': [2],
    bulkhead_time_to_ready_seconds_count: [2],
    'envoy_cluster_membership_healthy{envoy_cluster_name="web_a_80"}': [1],
  };
  for (const [query, values] of Object.entries(expected))
    await expect.poll(() => valuesOf(query), { message: query }).toEqual(values);
});

test("a route whose parent does not exist gets an Event, and no status", async () => {
  const typo = httpRoute("web/typo", "web/egde", undefined, []);
  await expect
    .poll(() => eventsOn(cluster, typo))
    .toEqual(["ParentNotFound spec.parentRefs[0]: Gateway web/egde does not exist; check the name"]);
  expect((await cluster.api.get(typo)).status).toBeUndefined();
});

/** The status, the object, its field, Envoy's cause and our reason. */
const LOGGED = {
  "site.test/": "200 HTTPProxy/web/site spec.routes[0] via_upstream -",
  "site.test/slow?delay=5000": "504 HTTPProxy/web/site spec.routes[1] response_timeout -",
  "site.test/closed": "503 HTTPProxy/web/site spec.routes[2] direct_response -",
  "follows.test/": "200 HTTPProxy/web/follows spec.routes[0] via_upstream -",
  "broken.test/": "503 HTTPProxy/web/broken spec.routes[0] direct_response ServiceUnresolvedReference",
  "lost.test/":
    "503 Ingress/web/broken spec.rules[0].http.paths[0] direct_response ServiceUnresolvedReference",
  "idle.test/": "503 Ingress/web/idle spec.rules[0].http.paths[0] no_healthy_upstream -",
  "route.test/": "500 HTTPRoute/web/broken spec.rules[1] direct_response BackendNotFound",
  "route.test/idle": "503 HTTPRoute/web/broken spec.rules[0] no_healthy_upstream -",
  "unknown.test/": "404 -/-/- - route_not_found -",
};

/** The columns of the first release, each in its place, and then three more. */
const TEXT_LINE =
  /^\[\S+\] "[^"]*" (\d+) \S+ \d+ \d+ \d+ \S+(?: "[^"]*"){5} "([^" ]*)" "([^" ]*)" "([^"]*)" "([^"]*)"$/;

function fromText(line: string) {
  return TEXT_LINE.exec(line)?.slice(1).join(" ") ?? line;
}

function fromJson(line: string) {
  const { response_code, bulkhead_route, response_code_details, bulkhead_reason } = JSON.parse(line);
  return [response_code, bulkhead_route ?? "-/-/- -", response_code_details, bulkhead_reason ?? "-"].join(
    " ",
  );
}

test.for([
  ["text", 0, fromText],
  ["text on the oldest Envoy", 1, fromText],
  ["JSON", 2, fromJson],
])("the access log names the route and the cause, as %s", async ([, index, read]) => {
  const envoy = cluster.envoys[index];
  const logged = async (url: string) => {
    const agent = `probe-${randomUUID()}`;
    await envoy.request(`http://${url}`, { headers: { "user-agent": agent } });
    const find = () =>
      readFileSync(ACCESS_LOG, "utf8")
        .split("\n")
        .slice(0, -1)
        .find((line) => line.includes(agent));
    return [url, read(await vi.waitUntil(find, { timeout: 30_000 }))];
  };
  await expect
    .poll(async () => Object.fromEntries(await Promise.all(Object.keys(LOGGED).map(logged))))
    .toEqual(LOGGED);
});
