import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { endpointSlice, httpProxy, include, root, route, service } from "../cluster/objects.ts";
import { DEFAULT_ENVOY } from "../cluster/programs.ts";
import { ALONE, conditionOf, deploy, until, useCluster, verdict } from "../support/stage.ts";

const cluster = useCluster();
let controller: Controller;
let envoy: Envoy;

beforeAll(async () => {
  controller = await cluster
    .controller({ flags: [ALONE], config: { ready: { "unconfirmed-after": "3s" } } })
    .start();
  await Promise.all(["web/a", "web/b"].map((key) => cluster.backend(key)));
});

const site = (name, to = "a", mode?) =>
  root(
    `web/${name}`,
    `${name}.test`,
    { routes: [route("/", to)] },
    mode && { annotations: { "bulkhead.dev/ready": mode } },
  );

test("with no Envoy it is Unknown, and `kubectl wait` returns once a request works", async () => {
  await cluster.api.apply(site("first"));
  await until(cluster, site("first"), "Unknown/NoDataPlane");
  envoy = await cluster.envoy(controller).launch();
  await cluster.kubectl("wait", "--for=condition=Ready", "-n", "web", "httpproxy/first", "--timeout=60s");
  expect(await envoy.outcome("http://first.test")).toBe("a");
});

test("a change that lands at once costs one write", async () => {
  const writes = () => controller.metric("contour_status_update_success_total");
  const before = await writes();
  await deploy(cluster, site("quick"));
  await expect.poll(writes).toBe(before + 1);
});

test("it follows the endpoints, even after it was confirmed", async () => {
  const pod = await cluster.pod("scaled");
  await cluster.api.apply(service("web/scaled"), site("scaled", "scaled"));
  const status = await until(cluster, site("scaled"), "False/NoEndpoints");
  expect(conditionOf(status, "Ready").message).toBe(
    "spec.routes[0]: Service scaled has no ready endpoint for port 80",
  );
  expect(status.currentStatus).toBe("valid");

  await cluster.api.apply(endpointSlice("web/scaled", [pod.address], pod.port));
  await until(cluster, site("scaled"), "True/Ready");
  expect(await envoy.outcome("http://scaled.test")).toBe("scaled");
  await cluster.api.apply(endpointSlice("web/scaled", [], pod.port));
  await until(cluster, site("scaled"), "False/NoEndpoints");
});

test("the annotation can ignore endpoints or switch it off, and a wrong value is a warning", async () => {
  await deploy(cluster, site("scaled", "scaled", "IgnoreEndpoints"));
  await cluster.api.apply(site("scaled", "scaled", "Off"));
  await expect.poll(() => verdict(cluster, site("scaled"))).toBeUndefined();
  await cluster.api.apply(site("scaled", "scaled", "off"));
  const status = await until(cluster, site("scaled"), "False/NoEndpoints");
  expect(conditionOf(status, "Valid").warnings[0].message).toContain(
    "metadata.annotations.bulkhead.dev/ready",
  );
});

test("a child is not ready while HTTPS is down on any host that it serves under", async () => {
  const child = httpProxy("web/shared", { routes: [route("/", "a")] });
  const includes = [include("/shared", "web/shared")];
  await deploy(cluster, child, root("web/one", "one.test", { includes }));
  await cluster.api.apply(root("web/two", "two.test", { tls: { secretName: "gone" }, includes }));
  const status = await until(cluster, child, "False/Blocked");
  expect(conditionOf(status, "Ready").message).toContain("cannot be reached over HTTPS on two.test");
});

test("what a parent changes is confirmed anew: Pending, then Unconfirmed with the name, then True", async () => {
  const child = httpProxy("web/moved", { routes: [route("/", "b")] });
  const parent = (prefix) => root("web/parent", "parent.test", { includes: [include(prefix, "web/moved")] });
  await deploy(cluster, child, parent("/old"));
  envoy.program.signal("SIGSTOP");
  await cluster.api.apply(parent("/new"));
  await until(cluster, child, "False/Pending");
  const status = await until(cluster, child, "Unknown/Unconfirmed");
  expect(conditionOf(status, "Ready").message).toBe(`No confirmation from Envoy ${envoy.id}`);
  expect((await controller.fleet()).envoys).toMatchObject([
    { id: envoy.id, version: DEFAULT_ENVOY, lagsOn: [expect.stringMatching(/^routes:/)] },
  ]);
  expect(await verdict(cluster, site("first"))).toBe("True/Ready");

  envoy.program.signal("SIGCONT");
  await until(cluster, child, "True/Ready");
  expect(await envoy.outcome("http://parent.test/new/")).toBe("b");
});

test("`helm install --wait` waits for the route", async () => {
  const chart = join(cluster.folder, "chart");
  mkdirSync(join(chart, "templates"), { recursive: true });
  writeFileSync(join(chart, "Chart.yaml"), "apiVersion: v2\nname: app\nversion: 1.0.0\n");
  writeFileSync(join(chart, "templates", "route.yaml"), JSON.stringify(site("charted", "charted")));
  let hasEnded = false;
  const installing = cluster
    .helm("install", "app", chart, "-n", "web", "--wait", "--timeout=60s")
    .finally(() => {
      hasEnded = true;
    });

  await expect.poll(() => verdict(cluster, site("charted"))).toBe("False/Blocked");
  await new Promise((resolve) => setTimeout(resolve, 1500));
  expect(hasEnded).toBe(false);
  await cluster.backend("web/charted");
  await installing;
  expect(await envoy.outcome("http://charted.test")).toBe("charted");
});
