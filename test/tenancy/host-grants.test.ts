/* Who may use a host name, under a controller that has only the rights that docs/platform-teams/security.md lists. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { gatewayClass, httpRoute, rule } from "../cluster/gateway-objects.ts";
import { hostGrant, ingress, ingressPath, root, route, tlsSecret } from "../cluster/objects.ts";
import { envoyFor, expectVerdicts, messageOf } from "../support/gateways.ts";
import { sharedGateway, waysToAsk } from "../support/grant-worlds.ts";
import { ALONE, deploy, eventsOn, expectOutcomes, reportedProblems, useCluster } from "../support/stage.ts";

const cluster = useCluster();
let controller: Controller;
let envoy: Envoy;

const manual = readFileSync(new URL("../../docs/platform-teams/security.md", import.meta.url), "utf8");
const {
  hostGrants,
  provisioning: _unused,
  ...otherRights
} = parse(/```yaml\n(watched:.*?)```/s.exec(manual)[1]);
const grant = hostGrant(
  "payments",
  ["Pay.test.", "*.pay.test", "idle.shop.test", "plain.shop.test"],
  ["pay"],
);
const serves = (key, host, more = {}) =>
  root(key, host, { routes: [route("/", key.split("/")[0])], ...more });

function allow(name: string, rules) {
  const common = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name } };
  const subjects = [{ kind: "ServiceAccount", name: "bulkhead", namespace: "ingress" }];
  return cluster.api.apply(
    { ...common, kind: "ClusterRole", rules },
    { ...common, kind: "ClusterRoleBinding", subjects, roleRef: { kind: "ClusterRole", name } },
  );
}

beforeAll(async () => {
  await cluster.installGatewayApi("standard");
  await cluster.api.apply({
    apiVersion: "v1",
    kind: "ServiceAccount",
    metadata: { namespace: "ingress", name: "bulkhead" },
  });
  await Promise.all([allow("others", Object.values(otherRights).flat()), allow("grants", hostGrants)]);
  const token = (await cluster.kubectl("create", "token", "-n", "ingress", "bulkhead")).trim();
  const kubeconfig = join(cluster.folder, "limited");
  writeFileSync(
    kubeconfig,
    readFileSync(cluster.apiServer.kubeconfig(), "utf8").replace(cluster.apiServer.token, token),
  );
  for (const team of ["edge", "pay", "evil"]) {
    await cluster.backend(`${team}/${team}`);
    await cluster.api.apply(tlsSecret(`${team}/tls`, await cluster.certificate(team)));
  }
  await cluster.api.apply(gatewayClass("bulkhead"));
  controller = await cluster
    .controller({
      kubeconfig,
      flags: [ALONE, "--ingress-status-address=192.0.2.1"],
      env: { POD_NAMESPACE: "ingress" },
    })
    .start();
  envoy = await cluster.envoy(controller).start();
});

const own = ingress("pay/site", "pay.test", [ingressPath("/", "pay")]);
const taker = serves("evil/taker", "pay.test");

test("without a grant a root takes another namespace's host, and both are warned", async () => {
  await deploy(cluster, own, taker);
  await expectOutcomes(envoy, { "http://pay.test": "evil" });
  await expect
    .poll(() => reportedProblems(cluster, taker, "warnings"))
    .toEqual(["HostShared spec.routes[0]"]);
  await expect
    .poll(async () => (await eventsOn(cluster, own)).join())
    .toMatch(/HostShared .* to HTTPProxy evil\/taker/);
});

test("a grant gives the host back, and the other objects say why they get nothing", async () => {
  const login = ingress("evil/login", "pay.test", [ingressPath("/login", "evil")], {
    tls: [{ hosts: ["pay.test"], secretName: "tls" }],
  });
  await cluster.api.apply(grant);
  await expectVerdicts(cluster, grant, { Accepted: "True/Accepted" });
  await cluster.api.apply(login);
  await expectVerdicts(cluster, taker, { Accepted: "False/HostNotGranted" });
  await expect.poll(async () => (await eventsOn(cluster, login)).join()).toContain("HostNotGranted");
  await expectOutcomes(envoy, {
    "http://pay.test": "pay",
    "http://pay.test/login": "pay",
    "https://pay.test/login": 0,
  });
  // external-dns makes a record for whatever has an address.
  const addressOf = async (one) => (await cluster.api.get(one)).status.loadBalancer?.ingress?.[0].ip;
  await expect
    .poll(() => Promise.all([own, taker, login].map(addressOf)))
    .toEqual(["192.0.2.1", undefined, undefined]);
});

test("no wildcard, certificate or default backend of another namespace answers for a granted name", async () => {
  const tls = { secretName: "tls" };
  const open = [route("/", "evil", { permitInsecure: true })];
  await deploy(
    cluster,
    ingress("evil/rest", undefined, [ingressPath("/", "evil")]),
    root("evil/wildcard", "*.shop.test", { tls, routes: open }),
    root("pay/plain", "plain.shop.test", { routes: [route("/only", "pay")] }),
  );
  await expectOutcomes(envoy, {
    "http://other.test": "evil",
    "https://other.shop.test": "evil",
    "http://idle.shop.test": 404,
    "http://IDLE.shop.test.:80": 404,
    "https://idle.shop.test": 0,
    "http://plain.shop.test/only": "pay",
    "http://plain.shop.test/other": 404,
    "https://plain.shop.test/only": 0,
    "http://a.b.pay.test": 404,
    "http://a.b.pay.test.": 404,
  });
  expect(await envoy.outcome("https://idle.shop.test", { servername: "other.shop.test" })).toBe(421);
});

test("the owner's own wildcard answers for its names, though another namespace's is older", async () => {
  await cluster.api.apply(serves("pay/wildcard", "*.shop.test", { tls: { secretName: "tls" } }));
  await expectOutcomes(envoy, {
    "https://idle.shop.test": "pay",
    "http://idle.shop.test": 301,
    "https://other.shop.test": "evil",
  });
  expect((await envoy.request("https://idle.shop.test")).certificate).toBe("pay");
});

test("a shared Gateway serves the owner with the platform's certificate, past another namespace's ListenerSet", async () => {
  const shared = sharedGateway("edge/shared");
  const [wildcardSet] = waysToAsk.ListenerSet("evil/wildcard", "*.test", "edge/shared");
  const [exactSet] = waysToAsk.ListenerSet("evil/exact", "pay.test", "edge/shared");
  const parentRefs = [{ kind: "ListenerSet", name: "wildcard" }];
  const onSet = httpRoute("evil/on-set", "edge/shared", undefined, [rule("/", "evil")]);
  const named = httpRoute("evil/named", "edge/shared", "pay.test", [rule("/", "evil")]);
  await cluster.api.apply(
    shared,
    wildcardSet,
    exactSet,
    named,
    { ...onSet, spec: { ...onSet.spec, parentRefs } },
    httpRoute("evil/hostless", "edge/shared", undefined, [rule("/", "evil")]),
    httpRoute("pay/api", "edge/shared", "pay.test", [rule("/api", "pay")]),
  );
  const { gate } = await envoyFor(cluster, controller, shared);
  for (const scheme of ["http", "https"]) {
    await expectOutcomes(gate, {
      [`${scheme}://other.test`]: "evil",
      [`${scheme}://other.example`]: "evil",
      [`${scheme}://pay.test/api`]: "pay",
      [`${scheme}://pay.test/other`]: 404,
      [`${scheme}://a.pay.test`]: 404,
    });
  }
  expect((await gate.request("https://pay.test/api")).certificate).toBe("edge");
  expect(await gate.outcome("https://pay.test/api", { servername: "other.test" })).toBe(421);
  for (const object of [named, exactSet])
    await expectVerdicts(cluster, object, { Accepted: "False/HostNotGranted" });
});

test("a grant with a broken selector says so, and the API server refuses a hostname that is none", async () => {
  const namespaceSelector = { matchExpressions: [{ key: "team", operator: "NotIn" }] };
  const broken = hostGrant("broken", ["closed.test"], undefined, { namespaceSelector });
  await cluster.api.apply(broken);
  await expectVerdicts(cluster, broken, { Accepted: "False/SelectorNotValid" });
  expect(await messageOf(cluster, broken, "Accepted")).toContain("matchExpressions[0].values");
  await expectOutcomes(envoy, { "http://closed.test": 404 });
  await expect(cluster.api.apply(hostGrant("wrong", ["https://pay.test"], ["pay"]))).rejects.toThrow(
    "spec.hostnames[0]",
  );
});

test("losing the right to read grants opens no host, after a restart too, and the copy gives way once it is back", async () => {
  const copies = () =>
    cluster.api.list(
      "/api/v1/namespaces/ingress/configmaps?fieldSelector=metadata.name=bulkhead-last-host-grants",
    );
  await expect.poll(copies).toHaveLength(1);
  await allow("grants", []);
  await controller.program.stop();
  await cluster.api.delete(grant);
  await controller.start();
  await deploy(cluster, serves("edge/after", "after.test"));
  await expectOutcomes(envoy, {
    "http://after.test": "edge",
    "http://pay.test": "pay",
    "http://a.pay.test": 404,
  });
  expect(controller.program.output).toMatch(/warn.*HostGrant/);

  await allow("grants", hostGrants);
  await expectOutcomes(envoy, { "http://pay.test": "evil", "http://closed.test": 404 });
});
