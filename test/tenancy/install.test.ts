/* Bulkhead arrives in a cluster that has another controller. Each controller runs with the flags and the rights that the chart gave it. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeAll, expect, test } from "vitest";
import { DEPLOY } from "../../scripts/deploy-files.ts";
import type { KubeObject } from "../cluster/api.ts";
import { gateway, gatewayClass } from "../cluster/gateway-objects.ts";
import { ingress, ingressPath, object, root, route } from "../cluster/objects.ts";
import { expectVerdicts, workload } from "../support/gateways.ts";
import { ALONE, eventsOn, expectOutcomes, until, untilLeading, useCluster } from "../support/stage.ts";

const CHART = `${DEPLOY}helm/bulkhead`;
const cluster = useCluster();
const [THEIRS, OURS] = ["198.51.100.1", "192.0.2.1"];

const ingressClass = (name: string, controller: string) => ({
  apiVersion: "networking.k8s.io/v1",
  kind: "IngressClass",
  metadata: { name },
  spec: { controller },
});
const nginx = ingressClass("nginx", "k8s.io/ingress-nginx");
const unclassed = ingress("web/unclassed", "unclassed.test", [ingressPath("/", "a")]);
const classed = ingress("web/classed", "classed.test", [ingressPath("/", "a")], {
  ingressClassName: "bulkhead",
});
const proxy = root("web/proxy", "proxy.test", { routes: [route("/", "a")] });

function setAddress(target: KubeObject, ip: string | undefined) {
  const status =
    target.kind === "Gateway"
      ? { addresses: [{ value: ip }] }
      : { loadBalancer: { ingress: ip ? [{ ip }] : null } };
  return cluster.api.patch(target, { status }, "/status");
}

async function addressOf(target: KubeObject) {
  const { status } = await cluster.api.get(target);
  return status.loadBalancer?.ingress?.[0].ip ?? status.addresses?.[0].value;
}

beforeAll(async () => {
  await cluster.backend("web/a");
  await cluster.api.apply(nginx, unclassed, classed, proxy, object("v1", "ConfigMap", "bulkhead/any", {}));
  await setAddress(unclassed, THEIRS);
});

afterEach(() => cluster.stopFleet());

const helm = (verb: string, ...flags: string[]) =>
  cluster.helm(verb, "bulkhead", CHART, "--namespace=bulkhead", ...flags);
const uninstall = () => cluster.helm("uninstall", "bulkhead", "--namespace=bulkhead");
const deployment = object("apps/v1", "Deployment", "bulkhead/bulkhead-controller", {});
const argsOf = async (): Promise<string[]> =>
  (await cluster.api.get(deployment)).spec.template.spec.containers[0].args;
const modeOf = async () => (await argsOf()).find((arg) => arg.startsWith("--unclassed"))?.split("=")[1];

/** Returns which of the Ingress and the HTTPProxy with no class it serves. It runs at least until `hasWritten` resolves. */
async function runInstalled(hasWritten?: () => Promise<void>) {
  await cluster.stopFleet();
  const token = (await cluster.kubectl("create", "token", "-n", "bulkhead", "bulkhead-controller")).trim();
  const kubeconfig = join(cluster.folder, "installed");
  writeFileSync(
    kubeconfig,
    readFileSync(cluster.apiServer.kubeconfig(), "utf8").replace(cluster.apiServer.token, token),
  );
  const given = (await argsOf()).filter((arg) => /class|leader-election/.test(arg));
  const flags = [...given, `--ingress-status-address=${OURS}`];
  const controller = await cluster
    .controller({ kubeconfig, flags, env: { POD_NAMESPACE: "bulkhead" } })
    .start();
  const [envoy] = await Promise.all([cluster.envoy(controller).start(), untilLeading(controller)]);
  await expectOutcomes(envoy, { "http://classed.test": "a" });
  await expect.poll(() => addressOf(classed)).toBe(OURS);
  const served = [];
  for (const name of ["unclassed", "proxy"])
    if ((await envoy.outcome(`http://${name}.test`)) === "a") served.push(name);
  await hasWritten?.();
  await controller.program.stop("SIGTERM");
  return served;
}

test("`helm install` leaves Ingresses with no class to the other controller, until it is told to take them", async () => {
  expect(await helm("install")).toContain("leaves Ingresses with no class");
  expect(await argsOf()).toContain("--gateway-controller-name=bulkhead.dev/gateway-controller");
  expect([await runInstalled(), await addressOf(unclassed)]).toEqual([["proxy"], THEIRS]);
  await helm("upgrade");
  expect(await modeOf()).toBe("ignore");
  await helm("upgrade", "--set=ingressClass.takeUnclassed=true");
  const hasTakenAddress = () => expect.poll(() => addressOf(unclassed)).toBe(OURS);
  expect(await runInstalled(hasTakenAddress)).toEqual(["unclassed", "proxy"]);
  await uninstall();
});

test("alone it serves them but leaves another's address, and an upgrade goes on serving them", async () => {
  await Promise.all([cluster.api.delete(nginx), setAddress(unclassed, THEIRS)]);
  await helm("install");
  await cluster.api.apply(nginx);
  // As release 0.1.0 wrote them.
  const args = (await argsOf()).filter((arg) => !arg.startsWith("--unclassed"));
  const patch = { spec: { template: { spec: { containers: [{ name: "bulkhead", args }] } } } };
  await cluster.kubectl(
    "-n",
    "bulkhead",
    "patch",
    "deployment",
    "bulkhead-controller",
    "-p",
    JSON.stringify(patch),
  );
  await helm("upgrade", "--force-conflicts");
  const hasWarned = () =>
    expect.poll(() => eventsOn(cluster, unclassed)).toEqual([expect.stringContaining("AddressTaken")]);
  expect([await runInstalled(hasWarned), await addressOf(unclassed)]).toEqual([
    ["unclassed", "proxy"],
    THEIRS,
  ]);
  await uninstall();
});

test("the plain manifests choose at their first start, keep that choice, and know an upgrade from an install", async () => {
  const ownClass = ingressClass("bulkhead", "");
  const apply = () =>
    cluster.kubectl("apply", "--server-side", "--force-conflicts", "-f", `${DEPLOY}manifests`);
  await apply();
  expect(await runInstalled()).toEqual(["proxy"]);
  await cluster.api.delete(nginx);
  expect(await runInstalled()).toEqual(["proxy"]);

  const contour = ingressClass("contour", "projectcontour.io/ingress-controller");
  await Promise.all([cluster.api.apply(contour), cluster.api.delete(ownClass)]);
  await apply();
  expect(await runInstalled()).toEqual([]);

  // Release 0.1.0 leaves a leader's Lease, and no choice.
  await cluster.api.delete(object("v1", "ConfigMap", "bulkhead/bulkhead-controller-classes", {}));
  expect(await runInstalled()).toEqual(["unclassed", "proxy"]);
});

test("without an address of our own we clear only what we wrote, after a restart too, and take no one's Pods", async () => {
  await cluster.installGatewayApi("standard");
  const balancer = object("v1", "Service", "default/envoy", {
    spec: { type: "LoadBalancer", ports: [{ port: 80 }] },
  });
  const [bound, moved] = [gateway("web/bound"), gateway("web/moved")];
  await cluster.api.apply(balancer, gatewayClass("bulkhead"), bound, moved);
  const ownerReferences = [
    {
      apiVersion: moved.apiVersion,
      kind: "Gateway",
      name: "moved",
      uid: (await cluster.api.get(moved)).metadata.uid,
    },
  ];
  const theirService = object(
    "v1",
    "Service",
    "web/gateway-moved",
    { spec: { ports: [{ port: 81 }] } },
    { ownerReferences },
  );
  await cluster.api.apply(theirService);
  const targets = [classed, proxy, bound];
  for (const target of [...targets, moved]) await setAddress(target, THEIRS);
  const addresses = () => Promise.all(targets.map(addressOf));
  const config = { gateway: { gatewayRef: { namespace: "web", name: "bound" } } };
  let edits = 0;
  /** Returns once the controller has written the status of a new generation of each object. */
  const start = async (...flags: string[]) => {
    await cluster.stopFleet();
    const port = 8000 + ++edits;
    await cluster.api.patch(bound, {
      spec: { listeners: [{ name: `l${port}`, protocol: "HTTP", port: 80 }] },
    });
    await cluster.api.patch(proxy, { spec: { routes: [route(`/${port}`, "a")] } });
    await cluster.controller({ config, flags: [ALONE, ...flags] }).start();
    await until(cluster, proxy, "Unknown/NoDataPlane");
    await expectVerdicts(cluster, bound, { Accepted: "True/Accepted" });
  };

  await start();
  await expectVerdicts(cluster, moved, { Programmed: "False/NoResources" });
  expect([...(await addresses()), await addressOf(moved)]).toEqual([THEIRS, THEIRS, THEIRS, THEIRS]);
  expect((await cluster.api.get(workload("Service", moved))).spec.ports).toMatchObject([{ port: 81 }]);

  await setAddress(balancer, OURS);
  await expect.poll(addresses).toEqual([OURS, OURS, OURS]);
  await cluster.stopFleet();
  await setAddress(balancer, undefined);
  await start("--leader-election-resource-name=second-release");
  expect(await addresses()).toEqual([OURS, OURS, OURS]);
  await start();
  await expect.poll(addresses).toEqual([undefined, undefined, undefined]);
});
