import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, expect, test } from "vitest";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { httpProxy, include, root, route } from "../cluster/objects.ts";
import {
  ALONE,
  conditionOf,
  deploy,
  resourceVersions,
  until,
  useCluster,
  verdict,
} from "../support/stage.ts";

const cluster = useCluster();
let controller: Controller;
let envoy: Envoy;

const child = httpProxy("team/blog", { routes: [route("/", "app"), route("/drafts", "gone")] });
const site = root("web/site", "site.test", {
  routes: [route("/", "a")],
  includes: [include("/blog", "team/blog")],
});

beforeAll(async () => {
  controller = await cluster.controller({ flags: [ALONE] }).start();
  envoy = await cluster.envoy(controller).start();
  await Promise.all(["web/a", "team/app"].map((key) => cluster.backend(key)));
  await cluster.api.apply(site);
  await cluster.api.apply(child);
});

const summary = (status) =>
  status.conditions.map(({ type, status, reason }) => `${type} ${status} ${reason}`);

test("a fault shows on the object that contains it, with its field, its match and its place", async () => {
  const status = await until(cluster, child, "False/Blocked");
  expect(summary(status)).toEqual([
    "Valid False ErrorPresent",
    "Accepted True Accepted",
    "ResolvedRefs False ServiceUnresolvedReference",
    "PartiallyInvalid True DroppedRule",
    "Ready False Blocked",
  ]);
  const fault = {
    type: "ServiceError",
    status: "True",
    reason: "ServiceUnresolvedReference",
    message: expect.stringContaining("spec.routes[1].services[0].name"),
  };
  expect(status).toMatchObject({
    currentStatus: "invalid",
    observedGeneration: 1,
    routes: { serving: 1, total: 2 },
    nodes: [{ path: "spec.routes[1]", match: "prefix /blog/drafts", verdict: "Held", conditions: [fault] }],
    parents: [{ host: "site.test", namespace: "web", name: "site", conditions: [{ prefix: "/blog" }] }],
  });
  expect(conditionOf(status, "Valid").errors).toEqual([fault]);
});

test("its parent stays valid and ready, counts the whole tree, and names the child in a warning", async () => {
  const status = await until(cluster, site, "True/Ready");
  expect(status).toMatchObject({
    currentStatus: "valid",
    description: "Valid HTTPProxy",
    routes: { serving: 2, total: 3 },
  });
  expect(conditionOf(status, "Valid").warnings[0].message).toMatch(
    /^spec.includes\[0\]: HTTPProxy team\/blog/,
  );
  expect(conditionOf(status, "PartiallyInvalid").message).toBe(
    "Dropped Rule: spec.routes[1] of HTTPProxy team/blog",
  );
  expect(await cluster.kubectl("get", "httpproxy", "-n", "web", "site")).toMatch(
    /site\s+site.test\s+valid\s+2\/3\s+True/,
  );
});

test("a fault gets one Event when it appears, and fixing what it names clears it", async () => {
  const events = async () =>
    (await cluster.api.list("/api/v1/namespaces/team/events")).map(({ type, reason, involvedObject }) => [
      type,
      reason,
      involvedObject.name,
    ]);
  await expect.poll(events).toEqual([["Warning", "ServiceUnresolvedReference", "blog"]]);
  await cluster.api.patch(child, { spec: { ingressClassName: "bulkhead" } });
  await until(cluster, child, "False/Blocked");

  await cluster.backend("team/gone");
  const status = await until(cluster, child, "True/Ready");
  expect(summary(status)).toEqual([
    "Valid True Valid",
    "Accepted True Accepted",
    "ResolvedRefs True ResolvedRefs",
    "Ready True Ready",
  ]);
  expect(status).not.toHaveProperty("nodes");
  expect(await events()).toHaveLength(1);
});

test("an orphan is reported as one, with its other faults", async () => {
  const orphan = httpProxy("team/orphan", { routes: [route("/", "nowhere")] });
  await cluster.api.apply(orphan);
  const status = await until(cluster, orphan, "False/Blocked");
  expect(status).toMatchObject({ currentStatus: "orphaned", routes: { serving: 0, total: 1 } });
  expect(conditionOf(status, "Valid").errors.map(({ reason }) => reason)).toEqual([
    "Orphaned",
    "ServiceUnresolvedReference",
  ]);
  expect(await verdict(cluster, orphan, "Accepted")).toBe("False/Orphaned");
});

test("an object of another class is neither served nor written", async () => {
  const foreign = root("web/foreign", "foreign.test", {
    ingressClassName: "nginx",
    routes: [route("/", "a")],
  });
  await cluster.api.apply(foreign);
  await deploy(
    cluster,
    root("web/later", "later.test", { ingressClassName: "contour", routes: [route("/", "a")] }),
  );
  expect(await envoy.outcome("http://foreign.test")).toBe(404);
  expect((await cluster.api.get(foreign)).status).toEqual({
    currentStatus: "NotReconciled",
    description: "Waiting for controller",
    observedGeneration: -1,
  });
});

test("the address of Envoy's Service is copied, to a broken object too", async () => {
  const balancer = {
    apiVersion: "v1",
    kind: "Service",
    metadata: { namespace: "default", name: "envoy" },
    spec: { type: "LoadBalancer", ports: [{ port: 80 }] },
  };
  await cluster.api.apply(balancer);
  await cluster.api.patch(
    balancer,
    { status: { loadBalancer: { ingress: [{ hostname: "lb.example.com" }] } } },
    "/status",
  );
  for (const object of [site, httpProxy("team/orphan")]) {
    await expect
      .poll(async () => (await cluster.api.get(object)).status.loadBalancer)
      .toEqual({ ingress: [{ hostname: "lb.example.com" }] });
  }
});

test("another controller's condition stays, and a change to one of ours is undone", async () => {
  const theirs = {
    type: "example.com/Scanned",
    status: "True",
    reason: "Done",
    message: "",
    lastTransitionTime: "2020-01-01T00:00:00Z",
  };
  await cluster.api.patch(site, { status: { conditions: [theirs] } }, "/status");
  expect((await until(cluster, site, "True/Ready")).conditions).toContainEqual(theirs);
});

test("thousands of faults in one object still give a status that the API server takes", async () => {
  const routes = Array.from({ length: 3000 }, (_, n) => route(`/${n}`, `gone-${n}`));
  const huge = root("web/huge", "huge.test", { routes });
  await cluster.api.send("POST", "/apis/projectcontour.io/v1/namespaces/web/httpproxies", huge);
  const status = await until(cluster, huge, "False/Blocked");
  expect(status.routes).toMatchObject({ serving: 0, total: 3000 });
  expect(JSON.stringify(status).length).toBeLessThan(200_000);
  expect(conditionOf(status, "Valid").errors.at(-1).message).toMatch(/^and \d+ more$/);
  await cluster.api.delete(huge);
});

test("under a CRD that prunes our fields, what is left works and no write repeats", async () => {
  const properties = "/spec/versions/0/schema/openAPIV3Schema/properties/status";
  const paths = [
    ...["routes", "nodes", "parents", "shares", "observedGeneration"].map((field) => `properties/${field}`),
    "default/observedGeneration",
  ];
  const patch = JSON.stringify(paths.map((path) => ({ op: "remove", path: `${properties}/${path}` })));
  await cluster.kubectl("patch", "crd", "httpproxies.projectcontour.io", "--type=json", "-p", patch);
  await expect.poll(async () => (await cluster.api.get(site)).status.routes).toBeUndefined();

  await deploy(cluster, root("web/pruned", "pruned.test", { routes: [route("/", "a")] }));
  // The change of CRD makes the informer list again; let that pass.
  await sleep(2000);
  const before = [
    await resourceVersions(cluster),
    await controller.metric("contour_status_update_success_total"),
  ];
  await sleep(2000);
  expect([
    await resourceVersions(cluster),
    await controller.metric("contour_status_update_success_total"),
  ]).toEqual(before);
});
