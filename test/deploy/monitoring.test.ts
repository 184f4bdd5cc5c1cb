/* The dashboard and the alerts, against a real Prometheus that scrapes a real controller and Envoy. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { DEPLOY } from "../../scripts/deploy-files.ts";
import { httpProxy, root, route } from "../cluster/objects.ts";
import { freePort, Program } from "../cluster/process.ts";
import { programPath } from "../cluster/programs.ts";
import { ALONE, deploy, steadyLoad, useCluster } from "../support/stage.ts";

const cluster = useCluster();
const address = `127.0.0.1:${freePort()}`;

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
  const controller = await cluster.controller({ flags: [ALONE], tlsFlags: ["--certgen"] }).start();
  const envoy = await cluster
    .envoy(controller, { bootstrapFlags: await cluster.envoyCertificateFlags() })
    .start();
  await cluster.backend("web/a");
  await cluster.api.apply(
    httpProxy("web/orphan"),
    root("web/broken", "broken.test", { routes: [route("/", "gone")] }),
  );
  await deploy(cluster, root("web/site", "site.test", { routes: [route("/", "a")] }));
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
  const withoutLabels = queries.join(" ").replace(/\{[^}]*\}|by \([^)]*\)/g, "");
  const named = [...new Set(withoutLabels.match(/\b(?:bulkhead|contour|envoy|process)_\w+/g))];
  expect(named.length).toBeGreaterThan(20);
  await expect.poll(() => ask("label/__name__/values")).toEqual(expect.arrayContaining(named));
});

test.for(panels)("the panel %s has data", async (expression) => {
  const query = expression.replaceAll("$__rate_interval", "1m").replaceAll(/\$(controller|envoy)/g, "$1");
  await expect.poll(() => valuesOf(query)).not.toEqual([]);
});

test("Prometheus evaluates every rule, and only the dropped route raises one", async () => {
  const rules = async () => (await ask("rules")).groups[0].rules;
  await expect
    .poll(async () => (await rules()).filter(({ state }) => state !== "inactive").map(({ name }) => name))
    .toEqual(["BulkheadRoutesAreDropped"]);
  expect((await rules()).map(({ health }) => health)).toEqual(alerts.map(() => "ok"));
});

test("the figures are right, and under Contour's names", async () => {
  const expected = {
    'contour_httpproxy{namespace="web"}': [3],
    'contour_httpproxy_root{namespace="web"}': [2],
    'contour_httpproxy_orphaned{namespace="web"}': [1],
    'contour_httpproxy_valid{vhost="site.test"}': [1],
    'contour_httpproxy_invalid{vhost="broken.test"}': [1],
    'contour_eventhandler_operation_total{op="add",kind="HTTPProxy"}': [3],
    'bulkhead_dropped_routes{reason="ServiceUnresolvedReference"}': [1],
    bulkhead_time_to_ready_seconds_count: [1],
    'envoy_cluster_membership_healthy{envoy_cluster_name="web_a_80"}': [1],
  };
  for (const [query, values] of Object.entries(expected))
    await expect.poll(() => valuesOf(query), { message: query }).toEqual(values);
});
