/* The real Flagger moves the traffic, and judges each canary by what a real Prometheus scrapes from Envoy. */
import { readFileSync, writeFileSync } from "node:fs";
import { Agent } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, expect, test, vi } from "vitest";
import { parseAllDocuments } from "yaml";
import type { Envoy } from "../cluster/envoy.ts";
import { gateway, gatewayClass } from "../cluster/gateway-objects.ts";
import { ingress, ingressPath, object } from "../cluster/objects.ts";
import { freePort, Program } from "../cluster/process.ts";
import { programPath } from "../cluster/programs.ts";
import { ALONE, conditionOf, useCluster } from "../support/stage.ts";
import { runAppPods } from "./app-pods.ts";
import { pathFrom, showLogOnFailure } from "./programs.ts";

const cluster = useCluster();
const prometheusAddress = `127.0.0.1:${freePort()}`;
const PATIENCE = { timeout: 150_000, interval: 250 };
let envoy: Envoy;
let flagger: Program;

/** The objects in the manual's page, which are for the namespace `shop`. */
const recipes = [
  ...readFileSync(new URL("../../docs/platform-teams/neighbours.md", import.meta.url), "utf8")
    .replaceAll(/http:\/\/prometheus\S+/g, `http://${prometheusAddress}`)
    .matchAll(/```yaml\n(apiVersion.*?)```/gs),
].flatMap(([, text]) => parseAllDocuments(text).map((document) => document.toJS()));

function startPrometheus(): Program {
  const targets = [`${envoy.address}:8002`];
  const job = { job_name: "envoy", metrics_path: "/stats/prometheus", static_configs: [{ targets }] };
  const config = join(cluster.folder, "prometheus.yaml");
  writeFileSync(config, JSON.stringify({ global: { scrape_interval: "1s" }, scrape_configs: [job] }));
  return new Program("prometheus", [
    programPath("prometheus"),
    `--config.file=${config}`,
    `--storage.tsdb.path=${cluster.folder}/tsdb`,
    `--web.listen-address=${prometheusAddress}`,
  ]);
}

beforeAll(async () => {
  await cluster.kubectl("apply", "--server-side", "-f", pathFrom("BULKHEAD_FLAGGER_CRDS"));
  await cluster.installGatewayApi("standard");
  const stopPods = await runAppPods(cluster);
  await cluster.api.apply(gatewayClass("bulkhead"), gateway("edge/public"));
  const config = {
    gateway: { gatewayRef: { namespace: "edge", name: "public" } },
    ingressNginx: { classes: ["nginx"] },
  };
  const flags = [ALONE, "--ingress-status-address=192.0.2.1"];
  envoy = await cluster.envoy(await cluster.controller({ config, flags }).start()).start();
  const prometheus = startPrometheus();
  await prometheus.until(async () => (await fetch(`http://${prometheusAddress}/-/ready`)).ok);
  flagger = new Program("flagger", [
    pathFrom("BULKHEAD_FLAGGER"),
    `-kubeconfig=${cluster.apiServer.kubeconfig()}`,
    `-metrics-server=http://${prometheusAddress}`,
    `-port=${freePort()}`,
    ...["-mesh-provider=contour", "-log-level=info", "-zap-encoding=console", "-control-loop-interval=1s"],
  ]);
  return () => Promise.all([flagger.stop(), prometheus.stop(), stopPods()]);
});

showLogOnFailure(() => flagger);

function deployment(namespace: string, tag: string) {
  const labels = { app: "cart" };
  const container = { name: "cart", image: `cart:${tag}`, ports: [{ containerPort: 8080 }] };
  const template = { metadata: { labels }, spec: { containers: [container] } };
  return object("apps/v1", "Deployment", `${namespace}/cart`, {
    spec: { selector: { matchLabels: labels }, template },
  });
}

interface Way {
  readonly provider: string;
  readonly spec?: object;
  readonly service?: object;
  readonly analysis?: object;
}

/** The manual's objects in a namespace of their own, with seconds in place of minutes. */
function objectsFor(namespace: string, way: Way) {
  const all = JSON.parse(
    JSON.stringify(recipes).replaceAll("shop", namespace).replaceAll('"interval":"1m"', '"interval":"10s"'),
  );
  const isProxy = way.provider === "contour";
  const canary = all.find(({ spec }) => spec.provider === (isProxy ? "contour" : "gatewayapi:v1"));
  Object.assign(canary.spec, { provider: way.provider, ...way.spec });
  Object.assign(canary.spec.service, way.service);
  Object.assign(canary.spec.analysis, { threshold: 3, stepWeight: 25, maxWeight: 50, ...way.analysis });
  const others = all.filter(({ kind }) => kind === (isProxy ? "HTTPProxy" : "MetricTemplate"));
  if (way.provider === "nginx") {
    const paths = [ingressPath("/", "cart")];
    others.push(
      ingress(`${namespace}/cart`, `${namespace}.example.com`, paths, { ingressClassName: "nginx" }),
    );
  }
  return { canary, others };
}

/** Runs Flagger's first rollout, and returns what a test needs for the next ones. */
async function startApp(namespace: string, way: Way) {
  const { canary, others } = objectsFor(namespace, way);
  const url = `http://${namespace}.example.com/`;
  const statusNow = async () => (await cluster.api.get(canary)).status;
  const untilPhase = (phase: string) =>
    vi.waitFor(async () => expect((await statusNow())?.phase).toBe(phase), PATIENCE);
  const untilOnly = (tag: string) =>
    vi.waitFor(async () => {
      for (let sent = 0; sent < 30; sent++) expect(await envoy.outcome(url)).toBe(tag);
    }, PATIENCE);
  await cluster.api.apply(deployment(namespace, "v1"), ...others, canary);
  await untilPhase("Initialized");
  await untilOnly("v1");

  /** Sends requests until the rollout ends. Returns the outcomes of each client, by the step in which Flagger was. */
  async function rollOut(tag: string, endsAs: string, clients: Record<string, object> = { any: {} }) {
    const steps: Record<string, Record<string, number>> = {};
    const agent = new Agent({ keepAlive: true });
    const { lastAppliedSpec } = await statusNow();
    await cluster.api.apply(deployment(namespace, tag));
    for (const deadline = Date.now() + PATIENCE.timeout; Date.now() < deadline; await sleep(100)) {
      const status = await statusNow();
      if (status.lastAppliedSpec !== lastAppliedSpec && /Succeeded|Failed/.test(status.phase)) break;
      for (const [client, headers] of Object.entries(clients)) {
        const step = `${client} ${status.phase} ${status.canaryWeight}`;
        steps[step] ??= {};
        for (let sent = 0; sent < 10; sent++) {
          const outcome = await envoy.outcome(url, { agent, headers });
          steps[step][outcome] = (steps[step][outcome] ?? 0) + 1;
        }
      }
    }
    agent.destroy();
    console.log(`${namespace} to ${tag}: ${JSON.stringify(steps)}`);
    expect((await statusNow()).phase).toBe(endsAs);
    return steps;
  }
  return { url, rollOut, untilOnly };
}

function outcomesIn(steps: object, client = "any"): string[] {
  const own = Object.entries(steps).filter(([step]) => step.startsWith(client));
  return [...new Set(own.flatMap(([, counts]) => Object.keys(counts)))].sort();
}

/** Within four standard deviations, since a busy machine sends few requests. */
function expectShare(counts: Record<string, number>, share: number): void {
  const total = counts.v1 + counts.v2;
  const tolerance = Math.max(0.1, 4 * Math.sqrt((share * (1 - share)) / total));
  expect(Math.abs(counts.v2 / total - share)).toBeLessThan(tolerance);
}

async function readyOf(namespace: string, kind: string) {
  const apiVersion = kind === "HTTPProxy" ? "projectcontour.io/v1" : "gateway.networking.k8s.io/v1";
  const { status } = await cluster.api.get(object(apiVersion, kind, `${namespace}/cart`, {}));
  const { status: value, message } = conditionOf(kind === "HTTPProxy" ? status : status.parents[0], "Ready");
  return value === "True" || message;
}

const HTTP_PROXY = {
  provider: "contour",
  service: { timeout: "15s", retries: { attempts: 2, perTryTimeout: "5s", retryOn: "connect-failure" } },
};
const HTTP_ROUTE = { provider: "gatewayapi:v1", service: { timeout: "15s" } };
const INGRESS = {
  provider: "nginx",
  spec: { ingressRef: { apiVersion: "networking.k8s.io/v1", kind: "Ingress", name: "cart" } },
};

test.concurrent.for([
  ["HTTPProxy", HTTP_PROXY],
  ["HTTPRoute", HTTP_ROUTE],
  ["Ingress", INGRESS],
] as const)("by %s, a sound version is promoted and a broken one is rolled back", async ([kind, way]) => {
  const namespace = kind.toLowerCase();
  const app = await startApp(namespace, way);
  // The canary's Service has no Pods now, and no weight.
  if (kind !== "Ingress")
    await vi.waitFor(async () => expect(await readyOf(namespace, kind)).toBe(true), PATIENCE);

  const promotion = await app.rollOut("v2", "Succeeded");
  expect(outcomesIn(promotion)).toEqual(["v1", "v2"]);
  expectShare(promotion["any Progressing 25"], 0.25);
  expectShare(promotion["any Progressing 50"], 0.5);
  await app.untilOnly("v2");

  const rollback = await app.rollOut("broken", "Failed");
  expect(outcomesIn(rollback)).toEqual(["500", "broken", "v2"]);
  expect(rollback).not.toHaveProperty(["any Progressing 50"]);
  // Flagger also rolls back when it finds no metrics, which would prove nothing.
  expect(flagger.output).toMatch(new RegExp(`Halt cart.${namespace} advancement .*success.rate [3-6]\\d\\.`));
  await app.untilOnly("v2");
});

test.concurrent.for([
  ["HTTPProxy", HTTP_PROXY],
  ["HTTPRoute", HTTP_ROUTE],
] as const)("by %s, an A/B test shows a broken version only to those who ask for it", async ([kind, way]) => {
  const match = [{ headers: { "x-canary": { exact: "insider" } } }];
  const analysis = { match, iterations: 10, stepWeight: undefined, maxWeight: undefined };
  const app = await startApp(`ab-${kind.toLowerCase()}`, { ...way, analysis });
  const steps = await app.rollOut("broken", "Failed", { any: {}, insider: { "x-canary": "insider" } });
  expect(outcomesIn(steps)).toEqual(["v1"]);
  expect(outcomesIn(steps, "insider")).toEqual(["500", "broken", "v1"]);
});

test.concurrent("by HTTPRoute, a broken version that gets mirrored requests is rolled back unseen", async () => {
  const analysis = { mirror: true, iterations: 10, stepWeight: undefined, maxWeight: undefined };
  const app = await startApp("mirrored", { ...HTTP_ROUTE, analysis });
  expect(outcomesIn(await app.rollOut("broken", "Failed"))).toEqual(["v1"]);
  expect(flagger.output).toMatch(/Halt cart.mirrored advancement .*success.rate [3-6]\d\./);
});
