/* A controller starts while the API server refuses some kinds. Its Envoy has live routes, and reconnects as soon as it can. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeAll, expect, test } from "vitest";
import { listedKinds } from "../../src/dag/index.ts";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import {
  backendTlsPolicy,
  caConfigMap,
  GROUP,
  gateway,
  gatewayClass,
  httpRoute,
  rule,
} from "../cluster/gateway-objects.ts";
import { ingress, ingressPath, object, root, route, tlsSecret } from "../cluster/objects.ts";
import { deployRoutes } from "../support/gateways.ts";
import { ALONE, deploy, eventually, expectOutcomes, outcomes, until, useCluster } from "../support/stage.ts";
import { FaultProxy } from "../survival/fault-proxy.ts";

const cluster = useCluster();
const faultProxy = new FaultProxy(cluster.apiServer.port);
let controller: Controller;
let envoy: Envoy;

const SERVED = {
  "https://tls.test": "a",
  "http://fallen-back.test": "a",
  "http://ingress.test": "a",
  "http://route.test": "a",
  "http://backend-tls.test": "inner",
};
const RBAC = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name: "bulkhead" } };
const GROUPS = [
  "",
  "apps",
  "projectcontour.io",
  "bulkhead.dev",
  "discovery.k8s.io",
  "apiextensions.k8s.io",
  GROUP,
];
const allow = (apiGroups: string[]) =>
  cluster.api.apply({ ...RBAC, kind: "ClusterRole", rules: [{ apiGroups, resources: ["*"], verbs: ["*"] }] });

async function kubeconfigThroughProxy() {
  const subjects = [{ kind: "ServiceAccount", name: "bulkhead", namespace: "default" }];
  await cluster.api.apply(object("v1", "ServiceAccount", "default/bulkhead", {}), {
    ...RBAC,
    kind: "ClusterRoleBinding",
    subjects,
    roleRef: { kind: "ClusterRole", name: "bulkhead" },
  });
  const server = `http://127.0.0.1:${faultProxy.port}`;
  const config = {
    clusters: [{ name: "c", cluster: { server, "insecure-skip-tls-verify": true } }],
    users: [{ name: "u", user: { token: (await cluster.kubectl("create", "token", "bulkhead")).trim() } }],
    contexts: [{ name: "x", context: { cluster: "c", user: "u" } }],
    "current-context": "x",
  };
  writeFileSync(join(cluster.folder, "proxied"), JSON.stringify(config));
  return join(cluster.folder, "proxied");
}

beforeAll(async () => {
  await Promise.all([faultProxy.start(), cluster.installGatewayApi("standard"), allow(["*"])]);
  const config = { gateway: { gatewayRef: { namespace: "web", name: "edge" } } };
  const kubeconfig = await kubeconfigThroughProxy();
  controller = await cluster.controller({ kubeconfig, config, flags: [ALONE] }).start();
  envoy = await cluster.envoy(controller).start();
  await cluster.backend("web/a");
  await cluster.backend("web/inner", { tls: await cluster.certificate("inner.test") });
  const fallsBack = (backend: string) =>
    root(
      "web/careful",
      "fallen-back.test",
      { routes: [route("/", backend)] },
      { annotations: { "bulkhead.dev/on-invalid": "FallBack" } },
    );
  await deploy(
    cluster,
    gatewayClass("bulkhead"),
    gateway("web/edge"),
    ingress("web/old", "ingress.test", [ingressPath("/", "a")]),
    tlsSecret("web/tls", await cluster.certificate("tls.test")),
    root("web/tls", "tls.test", { tls: { secretName: "tls" }, routes: [route("/", "a")] }),
    fallsBack("a"),
  );
  await cluster.api.apply(fallsBack("missing"));
  await until(cluster, fallsBack("missing"), "False/Blocked");
  await deployRoutes(
    cluster,
    caConfigMap("web/ca", cluster.ca),
    backendTlsPolicy("web/inner", "ca", "inner.test"),
    httpRoute("web/route", "web/edge", "route.test", [rule("/", "a")]),
    httpRoute("web/inner", "web/edge", "backend-tls.test", [rule("/", "inner")]),
  );
  // The route can be Ready before its BackendTLSPolicy arrives.
  await eventually(async () => expect(await outcomes(envoy, Object.keys(SERVED))).toEqual(SERVED));
  return () => faultProxy.close();
});

afterEach(() => {
  faultProxy.intercept = () => false;
});

let marks = 0;

/** Runs `disturbance`, and waits until Envoy has a later edit. No request may fail meanwhile. */
async function expectNoLoss(disturbance: () => Promise<unknown>, served: object = SERVED) {
  const seen = new Set<string>();
  let isOver = false;
  const requests = (async () => {
    for (; !isOver; await sleep(20)) seen.add(JSON.stringify(await outcomes(envoy, Object.keys(served))));
  })();
  try {
    await disturbance();
    await deploy(cluster, root(`web/mark-${++marks}`, `mark-${marks}.test`, { routes: [route("/", "a")] }));
  } finally {
    isOver = true;
    await requests;
  }
  expect([...seen].map((text) => JSON.parse(text))).toEqual([served]);
}

test("a right that is granted two seconds late costs no Ingress", async () => {
  await expectNoLoss(async () => {
    await controller.program.stop();
    await allow(GROUPS);
    controller.launch();
    await expect.poll(() => controller.log).toMatch(/Ingress.*403/);
    await sleep(2000);
    expect(await controller.isLoaded()).toBe(false);
    await allow(["*"]);
  });
});

const OPTIONAL = listedKinds.flatMap(({ type, isRequired }) => (isRequired ? [] : type.plural));
const REFUSABLE = new RegExp(`/(${[...OPTIONAL, "configmaps", "configmaps/ca", "secrets/tls"].join("|")})$`);

test.for([403, 404])(
  "a passing %d or 401 for each optional kind, Secret and CA drops nothing",
  async (status) => {
    const refused = new Map<string, number>();
    await expectNoLoss(async () => {
      await controller.program.stop();
      faultProxy.intercept = ({ pathname }, response) => {
        const count = refused.get(pathname) ?? 0;
        if (!REFUSABLE.test(pathname) || count === 3) return false;
        refused.set(pathname, count + 1);
        return Boolean(response.writeHead(count === 1 ? 401 : status).end());
      };
      await controller.start();
    });
    expect([...refused.keys()]).toEqual(
      expect.arrayContaining([
        `/apis/${GROUP}/v1/backendtlspolicies`,
        "/api/v1/namespaces/default/configmaps",
        "/api/v1/namespaces/web/configmaps/ca",
        "/api/v1/namespaces/web/secrets/tls",
      ]),
    );
    // One kind that is waited for could hide another that is not.
    expect(controller.log).not.toContain("doing without");
  },
);

test("a kind with no CRD is done without after one list, and a later 403 for it closes no route", async () => {
  await cluster.api.delete(httpRoute("web/inner", "web/edge", "backend-tls.test", []));
  const crd = JSON.parse(await cluster.kubectl("get", "crd", `backendtlspolicies.${GROUP}`, "-o=json"));
  await cluster.kubectl("delete", "crd", crd.metadata.name);
  await expectOutcomes(envoy, { "http://backend-tls.test": 404 });
  const { "http://backend-tls.test": _deleted, ...served } = SERVED;
  let lists = 0;
  await expectNoLoss(async () => {
    await controller.program.stop();
    faultProxy.intercept = ({ pathname }, response) =>
      pathname.endsWith("/v1/backendtlspolicies") && ++lists > 1 && Boolean(response.writeHead(403).end());
    await controller.start();
    const { name, annotations } = crd.metadata;
    await cluster.api.apply({ ...crd, metadata: { name, annotations }, status: undefined });
    await expect.poll(() => lists).toBeGreaterThan(3);
  }, served);
  expect(controller.log).toMatch(/doing without.*BackendTLSPolicy.*404/);
});
