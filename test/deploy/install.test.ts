/* The chart's own Pods, with their own arguments, ServiceAccount and certificates. The tests follow one installation through its life. */

import { X509Certificate } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { bulkhead } from "../cluster/bulkhead.ts";
import { Gate } from "../cluster/gate.ts";
import { Node } from "../cluster/node/node.ts";
import {
  ingress,
  ingressPath,
  labelledNamespace,
  object,
  root,
  route,
  tlsSecret,
} from "../cluster/objects.ts";
import { deploy, expectOutcomes, resourceVersions, steadyLoad, useCluster } from "../support/stage.ts";
import { registrationIn } from "../support/webhook.ts";

const DEPLOY = fileURLToPath(new URL("../../deploy", import.meta.url));
const cluster = useCluster({ crds: false });
const node = new Node(cluster);
let gate: Gate;

beforeAll(async () => {
  await node.start();
  await cluster.api.apply(
    labelledNamespace("ingress", { "pod-security.kubernetes.io/enforce": "restricted" }),
  );
  await cluster.backend("web/a");
  return () => node.stop();
});

beforeEach(({ onTestFailed }) =>
  onTestFailed(() => {
    for (const { name, log } of node.pods.values())
      console.log(`--- ${name}\n${log.replace(/.*Deprecated field.*\n/g, "").slice(-1200)}`);
  }),
);

const QUICK = ["envoy.concurrency=1", "envoy.drain.delay=2s", "envoy.drain.checkInterval=200ms"];
/** Longer than a failing readiness probe takes to remove a Pod from its Service. */
const LONG_DRAIN = 9000;
const SHORT_LIVED = `certificates.lifetimeDays=${(45 / 86_400).toFixed(6)}`;
const REFUSING = ["webhook.enabled=true", "webhook.mode=refuse"];

function release(verb: string, name: string, ...values: string[]) {
  const flags = [...QUICK, ...values].map((value) =>
    /lifetimeDays/.test(value) ? `--set-json=${value}` : `--set=${value}`,
  );
  return cluster.helm(
    verb,
    name,
    `${DEPLOY}/helm/bulkhead`,
    "--namespace=ingress",
    "--wait",
    "--timeout=100s",
    ...flags,
  );
}

async function gateOf(namespace: string, name: string): Promise<Gate> {
  const { status } = await cluster.api.get({
    apiVersion: "v1",
    kind: "Service",
    metadata: { namespace, name: `${name}-envoy` },
  });
  return new Gate(status.loadBalancer.ingress[0].ip, { http: 80, https: 443 });
}

const site = (name, spec = {}) => root(`web/${name}`, `${name}.test`, { routes: [route("/", "a")], ...spec });
const podCount = async () => (await cluster.api.list("/api/v1/pods")).length;

test("`helm install` under restricted Pod Security serves an HTTPProxy, with xDS over mTLS", async () => {
  expect(await release("install", "edge", SHORT_LIVED, ...REFUSING)).toContain("those with no class");
  gate = await gateOf("ingress", "edge");
  await deploy(
    cluster,
    tlsSecret("web/tls", await cluster.certificate("site.test")),
    site("site", { tls: { secretName: "tls" } }),
  );
  await expectOutcomes(gate, { "https://site.test": "a", "http://site.test": 301 });
  expect((await cluster.api.get(site("site"))).status.loadBalancer.ingress[0].ip).toBe(gate.address);
  expect(node.running("edge-controller").map(({ log }) => log)).toEqual([
    expect.stringContaining("mtls=true"),
    expect.stringContaining("mtls=true"),
  ]);
  expect([...node.pods.values()].filter(({ log }) => /forbidden/.test(log))).toEqual([]);
  await expect
    .poll(() =>
      node
        .running("edge-envoy")
        .map(({ log }) => log)
        .join(),
    )
    .toMatch(/"site.test" ".*" "HTTPProxy\/web\/site"/);
});

/** Through the Service, with the chart's rights and the controller's own certificate. */
async function untilWebhookRefuses(): Promise<void> {
  const broken = site("broken", { routes: [route("/", "a", { conditions: [{ regex: "/(" }] })] });
  const dryRun = () =>
    cluster.api.send("POST", "/apis/projectcontour.io/v1/namespaces/web/httpproxies?dryRun=All", broken);
  await expect.poll(async () => (await dryRun()).body).toContain("denied the request");
}

test("the webhook refuses a broken object, and an upgrade leaves its registration alone", async () => {
  await untilWebhookRefuses();
  const registration = await registrationIn(cluster);
  await cluster.helm("upgrade", "edge", `${DEPLOY}/helm/bulkhead`, "--namespace=ingress", "--reuse-values");
  expect(await registrationIn(cluster)).toEqual(registration);
});

test("certificates are renewed with no restart, and after the first have expired a rolling restart loses no request", async () => {
  const envoyCertificate = async () => {
    const { data } = await cluster.api.get({
      apiVersion: "v1",
      kind: "Secret",
      metadata: { namespace: "ingress", name: "envoycert-edge" },
    });
    return new X509Certificate(atob(data["tls.crt"]));
  };
  const first = await envoyCertificate();
  expect(first.subjectAltName).toContain("URI:bulkhead://envoy/default");
  const loads = [
    steadyLoad(gate, "https://site.test/?delay=20", 1),
    steadyLoad(gate, "https://site.test/?delay=3000", 4),
  ];
  await expect.poll(() => Date.now(), { timeout: 60_000 }).toBeGreaterThan(Date.parse(first.validTo) + 1000);
  expect((await envoyCertificate()).serialNumber).not.toBe(first.serialNumber);
  await untilWebhookRefuses();

  // A new Envoy reaches the old controllers, and then the old Envoys reach new controllers.
  await cluster.kubectl("-n", "ingress", "scale", "deployment/edge-envoy", "--replicas=3");
  await cluster.kubectl("-n", "ingress", "rollout", "status", "deployment/edge-envoy", "--timeout=60s");
  for (const deployment of ["edge-controller", "edge-envoy"]) {
    const before = node.running(deployment);
    await cluster.kubectl("-n", "ingress", "rollout", "restart", `deployment/${deployment}`);
    await cluster.kubectl("-n", "ingress", "rollout", "status", `deployment/${deployment}`, "--timeout=90s");
    await expect.poll(podCount).toBe(5);
    expect(node.running(deployment).filter((pod) => before.includes(pod))).toEqual([]);
    if (deployment === "edge-controller") await deploy(cluster, site("between"));
  }
  for (const load of loads) expect(Object.keys(await load.stop())).toEqual(["a"]);
  expect(
    [...node.pods.values()].flatMap(({ containers }) => containers).filter(({ restarts }) => restarts > 0),
  ).toEqual([]);
}, 300_000);

test("`helm upgrade` rolls the controller onto a new configuration file, and brings the CRDs up to date", async () => {
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "httpproxies.projectcontour.io" },
  };
  await cluster.api.patch(crd, { spec: { names: { shortNames: ["old"] } } });
  await cluster.kubectl("-n", "ingress", "scale", "deployment/edge-envoy", "--replicas=1");
  const values = ["config.accesslog-format=json", "controller.replicas=1", "envoy.replicas=1"].map(
    (value) => `--set=${value}`,
  );
  await cluster.helm(
    "upgrade",
    "edge",
    `${DEPLOY}/helm/bulkhead`,
    "--namespace=ingress",
    "--reuse-values",
    "--force-conflicts",
    "--wait",
    ...values,
  );
  expect((await cluster.api.get(crd)).spec.names.shortNames).toContain("proxy");
  const lastLine = async () => {
    await gate.request("http://between.test");
    return JSON.parse(node.running("edge-envoy")[0].containers[0].log.trim().split("\n").at(-1));
  };
  await expect
    .poll(lastLine, { interval: 500 })
    .toMatchObject({ authority: "between.test", response_code: 200, contour_config_name: "between" });
});

test("a second release, as a DaemonSet with namespaced rights and its own certificates, does not interfere with the first", async () => {
  const folder = join(cluster.folder, "brought");
  await bulkhead("certgen", "--yaml", "--secrets-format=compact", "--namespace=ingress", folder);
  await cluster.kubectl("create", "-f", folder);
  const brought = ["certificates.controllerSecret=contourcert", "certificates.envoySecret=envoycert"];
  const notes = await release(
    "install",
    "inner",
    "envoy.kind=DaemonSet",
    "controller.replicas=1",
    "watchNamespaces={web}",
    "ipFamily=DualStack",
    "ingressNginx.classes={nginx}",
    ...brought,
  );
  expect(notes).not.toContain("those with no class");
  const inner = await gateOf("ingress", "inner");
  await deploy(cluster, site("private", { ingressClassName: "inner" }));
  await expectOutcomes(inner, { "http://private.test": "a", "http://between.test": 404 });
  await expectOutcomes(gate, { "http://private.test": 404, "http://between.test": "a" });
  expect(
    await cluster.kubectl("get", "clusterroles", "-l", "app.kubernetes.io/instance=inner", "-o", "name"),
  ).toBe("");
});

test("with those rights it stores the default certificate of ingress-nginx's classes, and serves it", async () => {
  await cluster.api.apply(
    ingress("web/moved", "moved.test", [ingressPath("/", "a")], { ingressClassName: "nginx" }),
  );
  const inner = await gateOf("ingress", "inner");
  await expectOutcomes(inner, { "https://moved.test": "a" });
  expect((await inner.request("https://moved.test")).certificate).toBe("Bulkhead default certificate");
  const stored = object("v1", "Secret", "ingress/inner-controller-default-certificate", {});
  expect((await cluster.api.get(stored)).type).toBe("kubernetes.io/tls");
  // It does without these three, which have no namespace.
  const [{ log }] = node.running("inner-controller");
  const refused = [...log.matchAll(/cannot \w+ resource \\"([^\\]+)/g)].map(([, resource]) => resource);
  expect(new Set(refused)).toEqual(new Set(["hostgrants", "namespaces", "customresourcedefinitions"]));
});

test("a shadow makes its certificates, serves the first release's objects, and leaves their status alone", async () => {
  const before = await resourceVersions(cluster);
  const alone = ["controller.replicas=1", "envoy.replicas=1"];
  await release("install", "shade", "contour.mode=shadow", ...alone, `envoy.drain.delay=${LONG_DRAIN}ms`);
  await expectOutcomes(await gateOf("ingress", "shade"), { "https://site.test": "a" });
  expect(await resourceVersions(cluster)).toEqual(before);
});

test("the last Envoy takes new connections through its Service for all of the drain's delay", async () => {
  const shade = await gateOf("ingress", "shade");
  const [pod] = node.running("shade-envoy");
  await cluster.kubectl("-n", "ingress", "scale", "deployment/shade-envoy", "--replicas=0");
  // From the hook's first line, since a busy machine may be slow to start it. The sidecar's copy has a later time.
  const firstLine = /time=(\S+) level=info msg="Envoy is stopping/;
  const hookLog = () => pod.containers.map(({ execOutput }) => execOutput.since()).join();
  await expect.poll(hookLog).toMatch(firstLine);
  const hookStart = Date.parse(firstLine.exec(hookLog())[1]);
  while ((await shade.outcome("https://site.test")) === "a" && Date.now() < hookStart + LONG_DRAIN)
    await sleep(100);
  expect(Date.now() - hookStart).toBeGreaterThanOrEqual(LONG_DRAIN);
  await expect.poll(() => pod.log).toMatch(firstLine);
});

test("`helm uninstall` keeps the CRDs and the objects, and the plain manifests serve them again", async () => {
  await cluster.helm("uninstall", "edge", "inner", "shade", "--namespace=ingress");
  await expect.poll(podCount).toBe(0);
  expect(await registrationIn(cluster)).toBeUndefined();
  expect((await cluster.api.get(site("site"))).spec.virtualhost.fqdn).toBe("site.test");

  await cluster.kubectl("apply", "-f", `${DEPLOY}/manifests`);
  await cluster.kubectl("-n", "bulkhead", "rollout", "status", "deployment/bulkhead-envoy", "--timeout=90s");
  await deploy(cluster, site("plain"));
  await expectOutcomes(await gateOf("bulkhead", "bulkhead"), {
    "https://site.test": "a",
    "http://plain.test": "a",
  });
});
