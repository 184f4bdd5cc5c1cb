/*
 * What each kind of fault, by each API, does to the metrics and the page. The series go into alerts.promtool.yaml with the
 * alerts that they must raise, and scripts/check-alerts.sh has Prometheus evaluate the rules on them.
 */
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { defaultSettings } from "../../src/config/index.ts";
import { measureObjects } from "../../src/controller/object-metrics.ts";
import { viewOf } from "../../src/controller/pipeline.ts";
import { treePage } from "../../src/inspect/page/index.ts";
import { Metrics } from "../../src/telemetry/index.ts";
import {
  gateway,
  gatewayClass,
  gatewayRoute,
  httpRoute,
  httpsListener,
  listener,
  rule,
} from "../cluster/gateway-objects.ts";
import {
  child,
  endpointSlice,
  hostGrant,
  ingress,
  ingressPath,
  root,
  route,
  routePolicy,
  service,
} from "../cluster/objects.ts";
import { Offline } from "../support/offline.ts";

const base = [
  service("web/a"),
  endpointSlice("web/a", ["10.0.0.1"], 80),
  service("web/idle"),
  gatewayClass("bulkhead"),
  gateway("web/edge", { listeners: [listener("HTTP", 80), listener("HTTP", 81), listener("TCP", 9000)] }),
];

const proxy = (name, backend = "a", more = {}) =>
  root(`web/${name}`, "proxy.test", { routes: [route("/", backend)], ...more });
const anIngress = (name, backend = "a", more = {}) =>
  ingress(`web/${name}`, "ingress.test", [ingressPath("/", backend)], more);
const aRoute = (name, backend = "a", parent = "web/edge") =>
  httpRoute(`web/${name}`, parent, "route.test", [rule("/", backend)]);
const lock = (target) => routePolicy("web/lock", [target], { basicAuth: { secretName: "gone" } });
const BROKEN_LOCK = "Broken RoutePolicy SecretNotValid 1";

/** Each alert is `Name kind reason value`, with the short names below. */
const CASES = [
  ["nothing is wrong", [proxy("app"), anIngress("app"), aRoute("app")], []],

  ["an HTTPProxy with a missing Service", [proxy("app", "gone")], ["Dropped - ServiceUnresolvedReference 1"]],
  [
    "an HTTPProxy with a bad Secret",
    [proxy("app", "a", { tls: { secretName: "gone" } })],
    ["Dropped - HostNotServing 1", "Broken HTTPProxy SecretNotValid 1"],
  ],
  ["an HTTPProxy that lost a conflict", [proxy("app"), proxy("b")], ["Dropped - DuplicateVhost 1"]],
  [
    "an HTTPProxy with a broken policy",
    [proxy("app"), lock("HTTPProxy/app")],
    ["Dropped - RoutePolicyNotValid 1", BROKEN_LOCK],
  ],
  [
    "an HTTPProxy with a mistyped parent",
    [child("web/app", ["web/stie"], { routes: [route("/", "a")] })],
    ["Broken HTTPProxy ParentNotFound 1"],
  ],
  ["an HTTPProxy without endpoints", [proxy("app", "idle")], ["NoEndpoints HTTPProxy - 1"]],

  [
    "an Ingress with a missing Service",
    [anIngress("app", "gone")],
    ["Dropped - ServiceUnresolvedReference 1"],
  ],
  [
    "an Ingress with a bad Secret",
    [anIngress("app", "a", { tls: [{ hosts: ["ingress.test"], secretName: "gone" }] })],
    ["Broken Ingress SecretNotValid 1"],
  ],
  ["an Ingress that lost a conflict", [anIngress("app"), anIngress("b")], ["Dropped - RouteConflict 1"]],
  [
    "an Ingress with a broken policy",
    [anIngress("app"), lock("Ingress/app")],
    ["Dropped - RoutePolicyNotValid 1", BROKEN_LOCK],
  ],
  [
    "an Ingress on a host that is not granted",
    [anIngress("app"), hostGrant("theirs", ["ingress.test"], ["others"])],
    ["Dropped - HostNotGranted 1"],
  ],
  ["an Ingress without endpoints", [anIngress("app", "idle")], ["NoEndpoints Ingress - 1"]],

  ["an HTTPRoute with a missing Service", [aRoute("app", "gone")], ["Dropped - BackendNotFound 1"]],
  [
    "an HTTPRoute on a listener with a bad Secret",
    [
      gateway("web/secure", { listeners: [httpsListener(undefined, "gone")] }),
      aRoute("app", "a", "web/secure"),
    ],
    ["Dropped - ListenerNotServing 1", "Broken Gateway InvalidCertificateRef 1"],
  ],
  ["an HTTPRoute that lost a conflict", [aRoute("app"), aRoute("b")], ["Dropped - RouteOverridden 1"]],
  [
    "an HTTPRoute with a broken policy",
    [aRoute("app"), lock("HTTPRoute/app")],
    ["Dropped - RoutePolicyNotValid 1", BROKEN_LOCK],
  ],
  [
    "an HTTPRoute with a mistyped parent",
    [aRoute("app", "a", "web/egde")],
    ["Broken HTTPRoute ParentNotFound 1"],
  ],
  [
    "an HTTPRoute with a mistyped listener",
    [
      {
        ...aRoute("app"),
        spec: { ...aRoute("app").spec, parentRefs: [{ name: "edge", sectionName: "htp" }] },
      },
    ],
    ["Dropped - NoMatchingParent 1"],
  ],
  ["an HTTPRoute without endpoints", [aRoute("app", "idle")], ["NoEndpoints HTTPRoute - 1"]],
  [
    "a TCPRoute with a missing Service",
    [
      gatewayRoute("TCPRoute", "web/app", "web/edge", {
        rules: [{ backendRefs: [{ name: "gone", port: 80 }] }],
      }),
    ],
    ["Dropped - BackendNotFound 1"],
  ],
  [
    "a policy with a mistyped target",
    [routePolicy("web/slow", ["HTTPRoute/ap"], { timeoutPolicy: { response: "1s" } })],
    ["Broken RoutePolicy TargetNotFound 1"],
  ],
];

const ALERTS = {
  Dropped: ["BulkheadRoutesAreDropped", "bulkhead_dropped_routes"],
  Broken: ["BulkheadObjectsAreBroken", "bulkhead_broken_objects"],
  NoEndpoints: ["BulkheadRoutesHaveNoEndpoints", "bulkhead_objects_without_endpoints"],
};

const results = new Map();

/** The series about objects, as a scrape has them, and the page. */
async function observe(objects) {
  const { pipeline } = new Offline([...base, ...objects]);
  const [metrics, view] = [new Metrics(), viewOf(pipeline, defaultSettings)];
  measureObjects(pipeline, view, metrics);
  const lines = (await metrics.scrape()).split("\n");
  return {
    series: lines.filter((line) => Object.values(ALERTS).some(([, metric]) => line.startsWith(`${metric}{`))),
    page: treePage(view, new URLSearchParams("broken=on")),
  };
}

function parse(alert: string) {
  const [short, kind, reason, value] = alert.split(" ");
  const [alertname, metric] = ALERTS[short];
  const labels = Object.entries({ kind, namespace: "web", reason })
    .filter(([, text]) => text !== "-")
    .map(([name, text]) => `${name}="${text}"`)
    .join();
  return { alertname, labels, reason, sample: `${metric}{${labels}} ${value}` };
}

test.for(CASES)("%s", async ([name, objects, alerts]) => {
  const { series, page } = await observe(objects);
  results.set(name, series);
  const expected = alerts.map(parse);
  expect(series).toEqual(expect.arrayContaining(expected.map(({ sample }) => sample)));
  // The page shows an HTTPS fault in place of the routes that it makes unreachable.
  for (const { reason } of expected.filter(({ reason }) => reason !== "HostNotServing"))
    expect(page).toContain(reason === "-" ? "no endpoints" : reason);
  if (alerts.length === 0) expect([series, page]).toEqual([[], expect.stringContaining("Nothing matches")]);
});

test("alerts.promtool.yaml is current; `vitest --update` writes it", async () => {
  const tests = [];
  for (const [name, objects, alerts] of CASES) {
    const series = results.get(name) ?? (await observe(objects)).series;
    const exp_samples = alerts.map(parse).map(({ alertname, labels }) => ({
      labels: `{alertname="${alertname}",${labels}}`,
      value: 1,
    }));
    const expr = 'count by (alertname, kind, namespace, reason) (ALERTS{alertstate="firing"})';
    tests.push({
      name,
      interval: "1m",
      input_series: series.map((line) => ({
        series: line.split(" ")[0],
        values: `${line.split(" ")[1]}+0x35`,
      })),
      promql_expr_test: [{ expr, eval_time: "35m", exp_samples }],
    });
  }
  const file = stringify({ rule_files: ["../../deploy/dashboards/alerts.yaml"], tests }, { lineWidth: 0 });
  await expect(`# Written by alerts.test.ts.\n${file}`).toMatchFileSnapshot("alerts.promtool.yaml");
});
