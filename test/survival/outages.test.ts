/* The API server fails in each of its ways, under one controller that must never exit. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeAll, expect, test } from "vitest";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { gateway, gatewayClass, httpRoute, rule } from "../cluster/gateway-objects.ts";
import { ingress, ingressPath, object, root, route, tlsSecret } from "../cluster/objects.ts";
import { useBystander } from "../support/bystander.ts";
import { deployRoutes } from "../support/gateways.ts";
import { deploy, expectOutcomes, until, useCluster, verdict } from "../support/stage.ts";
import { FaultProxy } from "./fault-proxy.ts";

const cluster = useCluster();
const faultProxy = new FaultProxy(cluster.apiServer.port);
const tokenFile = join(cluster.folder, "token");
const account = object("v1", "ServiceAccount", "default/bulkhead", {});
let controller: Controller;
let envoy: Envoy;

const site = (name: string, backend: string, metadata?) =>
  root(`web/${name}`, `${name}.test`, { routes: [route("/", backend)] }, metadata);
const clusterWide = (apiVersion, kind, fields) => ({
  apiVersion,
  kind,
  metadata: { name: "bulkhead" },
  ...fields,
});
const RBAC = "rbac.authorization.k8s.io/v1";
const allow = (...verbs: string[]) =>
  cluster.api.apply(
    clusterWide(RBAC, "ClusterRole", {
      rules: [
        { apiGroups: ["*"], resources: ["*"], verbs },
        { apiGroups: ["coordination.k8s.io"], resources: ["leases"], verbs: ["*"] },
      ],
    }),
  );

async function issueToken() {
  await cluster.api.apply(account);
  writeFileSync(tokenFile, `${(await cluster.kubectl("create", "token", "bulkhead")).trim()}\n`);
}

beforeAll(async () => {
  await Promise.all([faultProxy.start(), cluster.installGatewayApi("standard"), issueToken(), allow("*")]);
  const subjects = [{ kind: "ServiceAccount", name: "bulkhead", namespace: "default" }];
  await cluster.api.apply(
    clusterWide(RBAC, "ClusterRoleBinding", { subjects, roleRef: { kind: "ClusterRole", name: "bulkhead" } }),
  );
  const kubeconfig = join(cluster.folder, "tampered");
  writeFileSync(
    kubeconfig,
    JSON.stringify({
      clusters: [
        {
          name: "c",
          cluster: { server: `http://127.0.0.1:${faultProxy.port}`, "insecure-skip-tls-verify": true },
        },
      ],
      users: [{ name: "u", user: { tokenFile: "token" } }],
      contexts: [{ name: "x", context: { cluster: "c", user: "u" } }],
      "current-context": "x",
    }),
  );
  const flags = ["lease-duration=3s", "renew-deadline=2s", "retry-period=300ms"].map(
    (flag) => `--leader-election-${flag}`,
  );
  const config = {
    gateway: { gatewayRef: { namespace: "web", name: "edge" } },
    ready: { "vanished-wait": "1s" },
  };
  controller = await cluster.controller({ kubeconfig, flags, config }).start();
  envoy = await cluster.envoy(controller).start();
  await Promise.all(["web/a", "web/b"].map((key) => cluster.backend(key)));
  await cluster.api.apply(
    gatewayClass("bulkhead"),
    gateway("web/edge"),
    ingress("web/old", "ingress.test", [ingressPath("/", "a")]),
  );
  await deploy(
    cluster,
    tlsSecret("web/tls", await cluster.certificate("tls.test")),
    root("web/tls", "tls.test", { tls: { secretName: "tls" }, routes: [route("/", "a")] }),
  );
  await deployRoutes(cluster, httpRoute("web/route", "web/edge", "route.test", [rule("/", "a")]));
  return () => faultProxy.close();
});

useBystander(cluster);

const EVERY_API = { "https://tls.test": "a", "http://ingress.test": "a", "http://route.test": "a" };

afterEach(async () => {
  faultProxy.intercept = () => false;
  expect([controller.program.isRunning, await controller.metric("bulkhead_internal_errors_total")]).toEqual([
    true,
    0,
  ]);
});

/** Causes a fault, and waits until a metric and the log show it. All must still serve then. */
async function noticed(metric: string, words: string | RegExp, cause: () => unknown) {
  const [count, logged] = [await controller.metric(metric), controller.log.length];
  await cause();
  await expect.poll(() => controller.metric(metric), { timeout: 60_000 }).toBeGreaterThan(count);
  await expect.poll(() => controller.log.slice(logged), { timeout: 60_000 }).toMatch(words);
  for (const [url, backend] of Object.entries(EVERY_API)) expect(await envoy.outcome(url), url).toBe(backend);
}

const WATCH_ERRORS = "bulkhead_watch_errors_total";

test("the API server restarts", async () => {
  await noticed(WATCH_ERRORS, "cannot list or watch", () => cluster.apiServer.kill());
  await cluster.apiServer.launch();
  await deploy(cluster, site("restarted", "a"));
});

test("it hangs for longer than the Lease: the leader steps down, and comes back", async () => {
  cluster.apiServer.signal("SIGSTOP");
  await expect.poll(() => controller.metric("bulkhead_leader")).toBe(0);
  await expect.poll(() => controller.log).toMatch(/Lease.*silent/);
  await expectOutcomes(envoy, EVERY_API);
  cluster.apiServer.signal("SIGCONT");
  await deploy(cluster, site("thawed", "a"));
});

test("a watch falls silent, and its successor gets 410: an edit and a deletion both arrive", async () => {
  await deploy(cluster, site("edited", "a"), site("deleted", "a"));
  faultProxy.silenceWatches();
  await cluster.api.apply(site("edited", "b"));
  await cluster.api.delete(site("deleted", "a"));
  await expect
    .poll(() => controller.metric('bulkhead_watch_silence_seconds{kind="HTTPProxy"}'))
    .toBeGreaterThan(5);
  expect(await envoy.outcome("http://edited.test")).toBe("a");
  await noticed(`${WATCH_ERRORS}{kind="HTTPProxy"}`, /HTTPProxy.*silent for 40 s/, () => undefined);
  await expectOutcomes(envoy, { "http://edited.test": "b", "http://deleted.test": 404 });

  await deploy(cluster, site("deleted", "a"));
  const gone = `${JSON.stringify({ type: "ERROR", object: { kind: "Status", code: 410, message: "too old resource version" } })}\n`;
  await noticed(WATCH_ERRORS, "410 too old", async () => {
    faultProxy.intercept = (url, response) => url.searchParams.has("watch") && Boolean(response.end(gone));
    faultProxy.endWatches();
    await cluster.api.delete(site("deleted", "a"));
  });
  await expectOutcomes(envoy, { "http://deleted.test": 404 });
});

const firstPage = JSON.stringify({ metadata: { resourceVersion: "1", continue: "next" }, items: [] });

test.for(
  Object.entries({
    "cut short": (_url, response) => response.end(firstPage.slice(0, -5)),
    "no list at all": (_url, response) => response.end("{}"),
    "expired after its first page": (url, response) =>
      url.searchParams.has("continue") ? response.writeHead(410).end() : response.end(firstPage),
    "404 from a server that has just started": (_url, response) => response.writeHead(404).end(),
    throttled: (_url, response) => response.writeHead(429, { "retry-after": "1" }).end(),
  }),
)("a list that is %s deletes nothing", async ([, answer]) => {
  await noticed(WATCH_ERRORS, "cannot list or watch", async () => {
    let lists = 0;
    faultProxy.intercept = (url, response) => {
      if (url.searchParams.has("watch")) return Boolean(response.writeHead(500).end());
      if (!url.searchParams.has("limit")) return false;
      lists += Number(url.pathname.endsWith("/httproutes"));
      return Boolean(answer(url, response));
    };
    faultProxy.endWatches();
    await expect.poll(() => lists).toBeGreaterThan(2);
  });
});

test("it throttles with 429", async () => {
  const FLOW = "flowcontrol.apiserver.k8s.io/v1";
  const limited = {
    nominalConcurrencyShares: 0,
    borrowingLimitPercent: 0,
    lendablePercent: 0,
    limitResponse: { type: "Reject" },
  };
  const subjects = [{ kind: "ServiceAccount", serviceAccount: { name: "bulkhead", namespace: "default" } }];
  const resourceRules = [
    { verbs: ["*"], apiGroups: ["*"], resources: ["*"], namespaces: ["*"], clusterScope: true },
  ];
  const jail = [
    clusterWide(FLOW, "PriorityLevelConfiguration", { spec: { type: "Limited", limited } }),
    clusterWide(FLOW, "FlowSchema", {
      spec: {
        matchingPrecedence: 10,
        priorityLevelConfiguration: { name: "bulkhead" },
        rules: [{ subjects, resourceRules }],
      },
    }),
  ];
  await noticed(WATCH_ERRORS, "429", async () => {
    await cluster.api.apply(...jail);
    await sleep(1000);
    faultProxy.endWatches();
    await cluster.api.apply(site("throttled", "a"));
  });
  await cluster.api.delete(...jail);
  await until(cluster, site("throttled", "a"), "True/Ready");
});

test("it refuses status writes: edits still serve, and their status follows", async () => {
  await noticed("contour_status_update_failed_total", /cannot write a status.*403/, async () => {
    await allow("get", "list", "watch");
    await expect
      .poll(() =>
        cluster
          .kubectl("auth", "can-i", "patch", "secrets", "--as=system:serviceaccount:default:bulkhead")
          .catch(() => "no"),
      )
      .toBe("no");
    await cluster.api.apply(site("unwritten", "a"));
  });
  expect([
    await envoy.outcome("http://unwritten.test"),
    await verdict(cluster, site("unwritten", "a")),
  ]).toEqual(["a", undefined]);
  await allow("*");
  await until(cluster, site("unwritten", "a"), "True/Ready");
});

test("it refuses lists and watches, of the optional kinds too", async () => {
  await noticed(`${WATCH_ERRORS}{kind="HTTPRoute"}`, /cannot list or watch.*403/, async () => {
    await allow("patch");
    await sleep(1500);
    faultProxy.endWatches();
    await cluster.api.apply(site("unseen", "a"));
    await sleep(1500);
  });
  await allow("*");
  await until(cluster, site("unseen", "a"), "True/Ready");
});

test("the token is revoked, and a new one appears in its file", async () => {
  await cluster.api.delete(account);
  // The API server remembers a token for 10 s.
  const timer = setInterval(() => faultProxy.endWatches(), 2000);
  await noticed(WATCH_ERRORS, "401", () => undefined).finally(() => clearInterval(timer));
  await issueToken();
  await deploy(cluster, site("rotated", "a"));
});

test("it comes back from a backup, with older resource versions", async () => {
  await deploy(cluster, site("restored", "a"));
  const restore = cluster.apiServer.backUp();
  await deploy(
    cluster,
    site("restored", "b"),
    site("later", "a"),
    tlsSecret("web/tls", await cluster.certificate("tls.test", { commonName: "later" })),
  );
  await restore();
  await expectOutcomes(envoy, { "http://restored.test": "a", "http://later.test": 404 });
  await expect.poll(async () => (await envoy.request("https://tls.test")).certificate).toBe("tls.test");
  await deploy(cluster, site("restored", "b"));
});

test("an object that is recreated with the same name, unseen, is a new one: no status and no last valid spec carries over", async () => {
  const annotations = { "bulkhead.dev/on-invalid": "FallBack" };
  await deploy(cluster, site("reborn", "a", { annotations }), site("twin", "a"));
  faultProxy.silenceWatches();
  await cluster.api.delete(site("reborn", "a"), site("twin", "a"));
  await cluster.api.apply(site("reborn", "missing", { annotations }), site("twin", "a"));
  faultProxy.intercept = (url, response) =>
    url.searchParams.has("watch") && Boolean(response.writeHead(410).end());
  faultProxy.endWatches();
  await expectOutcomes(envoy, { "http://reborn.test": 503 });
  faultProxy.intercept = () => false;
  await until(cluster, site("reborn", "missing"), "False/Blocked");
  await until(cluster, site("twin", "a"), "True/Ready");
});

test("a CRD is removed and returns: only its own objects go", async () => {
  await cluster.kubectl(
    "delete",
    "crd",
    "httproutes.gateway.networking.k8s.io",
    "tlscertificatedelegations.projectcontour.io",
  );
  await expectOutcomes(envoy, { ...EVERY_API, "http://route.test": 404 });
  await expect
    .poll(() => controller.metric(`${WATCH_ERRORS}{kind="TLSCertificateDelegation"}`))
    .toBeGreaterThan(0);
  await Promise.all([cluster.installCrds(), cluster.installGatewayApi("standard")]);
  await deployRoutes(cluster, httpRoute("web/route", "web/edge", "route.test", [rule("/", "a")]));
});
