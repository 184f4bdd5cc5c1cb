import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, expect, test } from "vitest";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { endpointSlice, httpProxy, root, route, service, tlsSecret } from "../cluster/objects.ts";
import { Relay } from "../cluster/relay.ts";
import { deploy, expectOutcomes, resourceVersions, steadyLoad, until, useCluster } from "../support/stage.ts";

const cluster = useCluster();
const toApi = new Relay({ host: "127.0.0.1", port: cluster.apiServer.port });
let controller: Controller;
let envoy: Envoy;

// The real API server cannot be made slow for one kind.
const slowList = {
  file: "kube/informer.js",
  replace: "const unseen = new Set(this.keys);",
  with: "if (this.selection.type.kind === process.env.SLOW_KIND) await pause(2000, this.context.signal); const unseen = new Set(this.keys);",
};
const env = { SLOW_KIND: "" };

beforeAll(async () => {
  const kubeconfig = cluster.apiServer.kubeconfig(await toApi.listen({ host: "127.0.0.1", port: 0 }));
  const flags = ["lease-duration=3s", "renew-deadline=2s", "retry-period=500ms"].map(
    (flag) => `--leader-election-${flag}`,
  );
  controller = await cluster.controller({ kubeconfig, flags, env, faults: [slowList] }).start();
  envoy = await cluster.envoy(controller).start();
  await Promise.all(["web/a", "web/b"].map((key) => cluster.backend(key)));
  const secure = root("web/secure", "secure.test", {
    tls: { secretName: "secure" },
    routes: [route("/", "a")],
  });
  await deploy(cluster, tlsSecret("web/secure", await cluster.certificate("secure.test")), secure);
  return () => toApi.close();
});

const pointingAt = (name) => root("web/flip", "flip.test", { routes: [route("/", name)] });

test("flipping a route between Services under load loses no request", async () => {
  const fresh = Array.from({ length: 15 }, (_, n) => `fresh-${n}`);
  await Promise.all(fresh.map((name) => cluster.backend(`web/${name}`)));
  await deploy(cluster, pointingAt("a"));
  const load = steadyLoad(envoy, "http://flip.test/?delay=5");
  // Back and forth, and on to Services that Envoy has no cluster for, for longer than old clusters are kept.
  for (const name of fresh.flatMap((next) => ["b", "a", next])) {
    await cluster.api.apply(pointingAt(name));
    await sleep(150);
  }
  const seen = Object.keys(await load.stop());
  expect(seen.filter((outcome) => /^\d+$/.test(outcome))).toEqual([]);
  expect(seen.length).toBeGreaterThan(10);
  await expect.poll(() => envoy.admin("/clusters")).not.toContain("fresh-0");
});

test("an endpoint change is followed", async () => {
  await deploy(cluster, pointingAt("b"));
  const replacement = await cluster.pod("replacement");
  await cluster.api.apply(endpointSlice("web/b", [replacement.address], replacement.port));
  await expectOutcomes(envoy, { "http://flip.test": "replacement" });
});

test("a new plain host costs Envoy one cluster, one endpoint set and one route table; unused objects cost nothing", async () => {
  await cluster.backend("web/new");
  await expect.poll(() => envoy.admin("/clusters")).not.toContain("fresh-");
  const counters = [
    "cluster_manager.cluster_added",
    "^cluster\\.web_.*\\.update_success",
    "rds.*config_reload$",
    "listener_manager.lds.update_success",
    "sds.*update_success",
  ];
  const read = () => Promise.all(counters.map((pattern) => envoy.stat(pattern)));
  const before = await read();
  await cluster.api.apply(
    service("web/unused"),
    endpointSlice("web/unused", ["10.88.0.9"], 1),
    tlsSecret("web/unused", cluster.ca),
  );
  await deploy(cluster, root("web/new", "new.test", { routes: [route("/", "new")] }));
  expect((await read()).map((count, index) => count - before[index])).toEqual([1, 1, 1, 0, 0]);
});

test.for(["Secret", "Service", "EndpointSlice", "HTTPProxy"])(
  "a restart under load, with the list of %s late, loses no request, reloads nothing and writes no status",
  async (kind) => {
    const broken = httpProxy("web/orphan", { routes: [route("/", "gone")] });
    await cluster.api.apply(broken);
    await until(cluster, broken, "False/Blocked");
    const reloads = () =>
      envoy.stat(
        "\\.rds\\..*config_reload$|cluster_(added|modified|removed)|listener_(added|modified|removed)",
      );
    const before = [await resourceVersions(cluster), await reloads()];
    const loads = [steadyLoad(envoy, "https://secure.test", 1), steadyLoad(envoy, "http://new.test", 1)];

    env.SLOW_KIND = kind;
    await controller.restart(kind === "Secret" ? "SIGKILL" : "SIGTERM");
    await expect
      .poll(() => controller.fleet())
      .toMatchObject({ leads: true, envoys: [{ state: "connected" }] });
    await sleep(1500);

    expect((await Promise.all(loads.map((load) => load.stop()))).map(Object.keys)).toEqual([["a"], ["new"]]);
    expect([await resourceVersions(cluster), await reloads()]).toEqual(before);
    expect(await controller.metric("contour_status_update_success_total")).toBe(0);
  },
);

test("while the API server is unreachable the last configuration serves, and afterwards all converges", async () => {
  env.SLOW_KIND = "";
  await controller.restart();
  toApi.cut();
  await cluster.api.apply(pointingAt("a"));
  await cluster.api.delete(root("web/new", "new.test"));
  await expect.poll(() => controller.metric("bulkhead_watch_errors_total")).toBeGreaterThan(10);
  await expect.poll(() => controller.metric("bulkhead_leader")).toBe(0);
  const late = await cluster.envoy(controller).start();
  await expectOutcomes(late, { "http://flip.test": "replacement", "http://new.test": "new" });

  toApi.restore();
  await expectOutcomes(envoy, { "http://flip.test": "a", "http://new.test": 404 });
  await until(cluster, pointingAt("a"), "True/Ready");
});

test("SIGTERM ends the process with 0, and hands the Lease on", async () => {
  expect(await controller.program.stop("SIGTERM")).toBe(0);
  const lease = await cluster.api.get({
    apiVersion: "coordination.k8s.io/v1",
    kind: "Lease",
    metadata: { namespace: "default", name: "leader-elect" },
  });
  expect(lease.spec).not.toHaveProperty("holderIdentity");
});
