/* How Helm, Argo CD and Flux wait for an HTTPRoute and an Ingress, as the manual says. */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { bulkhead } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { gateway, gatewayClass, httpRoute, parent, rule } from "../cluster/gateway-objects.ts";
import { ingress, ingressPath, object, service } from "../cluster/objects.ts";
import { asYaml } from "../support/files.ts";
import { expectVerdicts } from "../support/gateways.ts";
import { argoHealth, isCurrentForFlux, recipe } from "../support/health-checks.ts";
import { ALONE, ingressVerdict, outcomes, useCluster } from "../support/stage.ts";

const cluster = useCluster();
let envoy: Envoy;

const routeOf = (name, backend) =>
  httpRoute(`web/${name}`, "web/edge", `${name}.route.test`, [rule("/", backend)]);
const ingressOf = (name, backend) =>
  ingress(`web/${name}`, `${name}.ingress.test`, [ingressPath("/", backend)]);

beforeAll(async () => {
  await cluster.installGatewayApi("standard");
  const config = {
    gateway: { gatewayRef: { namespace: "web", name: "edge" } },
    ingressNginx: { classes: ["nginx"] },
  };
  const flags = [ALONE, "--ingress-status-address=192.0.2.1"];
  envoy = await cluster.envoy(await cluster.controller({ flags, config }).start()).start();
  await Promise.all(["web/a", "web/b"].map((key) => cluster.backend(key)));
  await cluster.api.apply(gatewayClass("bulkhead"), gateway("web/edge"), service("web/idle"));
});

/** Stands for the Job controller and the kubelet: runs the Job's command as its ServiceAccount, and reports the result. */
async function runJob(name: string): Promise<string> {
  const job = object("batch/v1", "Job", `web/${name}`, {});
  const { spec } = await vi.waitFor(() => cluster.api.get(job), { timeout: 120_000 });
  const { serviceAccountName, containers } = spec.template.spec;
  const { status } = await cluster.api.post(
    `/api/v1/namespaces/web/serviceaccounts/${serviceAccountName}/token`,
    {},
  );
  const kubeconfig = join(cluster.folder, `${name}.kubeconfig`);
  const config = JSON.parse(readFileSync(cluster.apiServer.kubeconfig(), "utf8"));
  config.users[0].user.token = status.token;
  writeFileSync(kubeconfig, JSON.stringify(config));

  const { code, stdout, stderr } = await bulkhead(
    ...containers[0].command.slice(1),
    `--kubeconfig=${kubeconfig}`,
  );
  const now = new Date().toISOString();
  const types = code === 0 ? ["SuccessCriteriaMet", "Complete"] : ["FailureTarget", "Failed"];
  const result = code === 0 ? { succeeded: 1, completionTime: now } : { failed: 1 };
  const conditions = types.map((type) => ({ type, status: "True" }));
  await cluster.api.patch(job, { status: { startTime: now, conditions, ...result } }, "/status");
  return stdout + stderr;
}

async function install(name: string, backends: readonly string[], ...flags: string[]) {
  const chart = join(cluster.folder, name);
  mkdirSync(join(chart, "templates"), { recursive: true });
  writeFileSync(join(chart, "Chart.yaml"), "apiVersion: v2\nname: app\nversion: 1.0.0\n");
  writeFileSync(join(chart, "templates/wait.yaml"), recipe("Helm"));
  writeFileSync(
    join(chart, "templates/app.yaml"),
    asYaml(routeOf(name, backends[0]), ingressOf(name, backends[1])),
  );
  const helm = cluster.helm(
    "install",
    name,
    chart,
    "--namespace=web",
    "--set=bulkheadImage=bulkhead",
    ...flags,
  );
  const [error, log] = await Promise.all([helm.then(() => undefined, String), runJob(`${name}-wait`)]);
  return { error, log };
}

test("with the hook, Helm fails for a broken route or Ingress, and otherwise returns when both work", async () => {
  const working = async () => {
    const { error, log } = await install("good", ["a", "a"]);
    expect(error, log).toBeUndefined();
    return Object.values(await outcomes(envoy, ["http://good.route.test", "http://good.ingress.test"]));
  };
  const [answers, badRoute, badIngress] = await Promise.all([
    working(),
    install("bad-route", ["gone", "a"], "--set=waitTimeout=3s"),
    install("bad-ingress", ["a", "gone"], "--set=waitTimeout=3s"),
  ]);
  expect(answers).toEqual(["a", "a"]);
  expect([badRoute.error, badIngress.error]).toEqual(
    Array(2).fill(expect.stringContaining("failed post-install")),
  );
  expect(badRoute.log).toContain("HTTPRoute web/bad-route");
  expect(badIngress.log).toContain("Ingress web/bad-ingress");
});

const judged = (stored) => [argoHealth(stored), isCurrentForFlux(stored)];

test.for([
  ["a", "True/Ready", ["Healthy", true]],
  ["idle", "False/NoEndpoints", ["Progressing", false]],
  ["gone", "False/Blocked", ["Degraded", false]],
])("Argo CD and Flux judge a route and an Ingress to the Service %s", async ([backend, ready, expected]) => {
  const objects = [routeOf(backend, backend), ingressOf(backend, backend)];
  const unseen = await cluster.api.apply(...objects);
  expect(unseen.map(judged)).toEqual(Array(2).fill(["Progressing", false]));

  await expectVerdicts(cluster, objects[0], { Ready: ready });
  await expect.poll(() => ingressVerdict(cluster, objects[1])).toBe(ready);
  const stored = await Promise.all(objects.map((one) => cluster.api.get(one)));
  expect(stored.map(judged)).toEqual([expected, expected]);

  const edited = await cluster.api.apply(routeOf(backend, "other"), ingressOf(backend, "other"));
  expect(edited.map(judged)).toEqual(Array(2).fill(["Progressing", false]));
});

test("neither takes a route as healthy while one of its parents does not exist", async () => {
  const route = routeOf("typo", "a");
  route.spec.parentRefs.push(parent("web/egde"));
  await cluster.api.apply(route);
  await expectVerdicts(cluster, route, { Ready: "True/Ready" });
  expect(judged(await cluster.api.get(route))).toEqual(["Progressing", false]);
});

test("a request sent after a canary Ingress is Ready gets the canary's share", async () => {
  const app = (name, backend, annotations?) =>
    ingress(`web/${name}`, "canary.test", [ingressPath("/", backend)], {
      ingressClassName: "nginx",
      annotations,
    });
  await cluster.api.apply(app("primary", "a"));
  for (const [weight, backend] of [
    ["100", "b"],
    ["0", "a"],
    ["100", "b"],
  ]) {
    const prefix = "nginx.ingress.kubernetes.io/canary";
    const canary = app("canary", "b", { [prefix]: "true", [`${prefix}-weight`]: weight });
    await cluster.api.apply(canary);
    await expect.poll(() => ingressVerdict(cluster, canary), { interval: 5 }).toBe("True/Ready");
    expect(await envoy.outcome("http://canary.test")).toBe(backend);
  }
});
