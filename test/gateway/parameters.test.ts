/* What GatewayParameters make of a Gateway's objects and Envoys. There is no node, so the tests play Kubernetes' controllers. */
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import * as tls from "node:tls";
import { beforeAll, expect, test } from "vitest";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Gate } from "../cluster/gate.ts";
import {
  GROUP,
  gateway,
  gatewayClass,
  httpRoute,
  httpsListener,
  listener,
  parameters,
  parametersRef,
  rule,
} from "../cluster/gateway-objects.ts";
import { object, tlsSecret } from "../cluster/objects.ts";
import { GATEWAY } from "../cluster/sandbox.ts";
import { deployRoutes, envoyFor, expectVerdicts, messageOf, workload } from "../support/gateways.ts";
import { ALONE, seen, useCluster } from "../support/stage.ts";

const cluster = useCluster();
let controller: Controller;

const RELEASED_RIGHTS = [
  {
    apiGroups: [""],
    resources: ["services", "secrets", "serviceaccounts", "configmaps", "namespaces", "events"],
  },
  {
    apiGroups: ["apps", GROUP, "projectcontour.io", "bulkhead.dev"].concat(
      ["apiextensions", "coordination", "discovery", "networking"].map((name) => `${name}.k8s.io`),
    ),
    resources: ["*"],
  },
];
const NEW_RIGHTS = [
  {
    apiGroups: ["", "autoscaling", "policy"],
    resources: ["pods", "horizontalpodautoscalers", "poddisruptionbudgets"],
  },
];
const DEFAULTS = {
  imagePullSecrets: ["registry"],
  priorityClassName: "edge",
  serviceAnnotations: { "example.com/scheme": "internal" },
};

function allow(name: string, rules: object[]) {
  const common = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name } };
  const subjects = [{ kind: "ServiceAccount", name: "bulkhead", namespace: "ingress" }];
  return cluster.api.apply(
    { ...common, kind: "ClusterRole", rules: rules.map((one) => ({ ...one, verbs: ["*"] })) },
    { ...common, kind: "ClusterRoleBinding", subjects, roleRef: { kind: "ClusterRole", name } },
  );
}

beforeAll(async () => {
  await cluster.installGatewayApi("standard");
  await cluster.api.apply(object("v1", "ServiceAccount", "ingress/bulkhead", {}), gatewayClass("bulkhead"));
  await Promise.all([allow("released", RELEASED_RIGHTS), cluster.backend("web/a")]);
  const token = (await cluster.kubectl("create", "token", "-n", "ingress", "bulkhead")).trim();
  const kubeconfig = join(cluster.folder, "limited");
  writeFileSync(
    kubeconfig,
    readFileSync(cluster.apiServer.kubeconfig(), "utf8").replace(cluster.apiServer.token, token),
  );
  const config = {
    network: { "num-trusted-hops": 1 },
    gateway: { parameters: DEFAULTS, podSecurityContext: { runAsNonRoot: true } },
  };
  const flags = [ALONE, "--use-proxy-protocol", "--gateway-helper-image=bulkhead:1"];
  controller = await cluster.controller({ kubeconfig, config, flags }).start();
});

/** A Gateway with parameters of its own, which `set` replaces. */
async function gatewayWith(name: string, values: object, spec: object = {}) {
  const edge = gateway(`web/${name}`, { infrastructure: { parametersRef: parametersRef(name) }, ...spec });
  const set = (next: object) => cluster.api.apply(parameters(`web/${name}`, next));
  await set(values);
  await cluster.api.apply(edge);
  const get = (kind: string) => cluster.api.get(workload(kind, edge));
  await expect.poll(() => get("Deployment")).toBeDefined();
  return {
    edge,
    set,
    get,
    specOf: (kind: string) =>
      expect.poll(() =>
        get(kind).then(
          ({ spec }) => spec,
          (error) => (/: 404 /.test(error.message) ? "absent" : error),
        ),
      ),
    programmed: () => expect.poll(() => messageOf(cluster, edge, "Programmed")),
    report: (kind: string, status: object) => cluster.api.patch(workload(kind, edge), { status }, "/status"),
  };
}

const AVAILABLE = { replicas: 1, readyReplicas: 1, availableReplicas: 1 };

test("with the rights of an earlier release a Gateway serves, and its status names each right that it lacks", async () => {
  const values = { serviceType: "ClusterIP", autoscaling: { minReplicas: 3 }, disruptionBudget: {} };
  const { edge, set, specOf, programmed, report } = await gatewayWith("rights", values);
  await programmed().toContain("no right to list and watch Pods");
  await report("Deployment", AVAILABLE);
  await expectVerdicts(cluster, edge, { Programmed: "True/Programmed" });
  await programmed().toMatch(
    /Warning: its HorizontalPodAutoscaler cannot be applied: 403 .*forbidden.*; its PodDisruptionBudget cannot be applied: 403/,
  );
  await specOf("Deployment").toMatchObject({ replicas: 3 });

  await allow("new", NEW_RIGHTS);
  await expect
    .poll(async () =>
      (
        await cluster.kubectl("auth", "can-i", "list", "pods", "--as=system:serviceaccount:ingress:bulkhead")
      ).trim(),
    )
    .toBe("yes");
  await set({ ...values, logLevel: "info" });
  await programmed().toMatch(/Envoy is configured for it$/);
  await specOf("HorizontalPodAutoscaler").toMatchObject({ minReplicas: 3, maxReplicas: 10 });
});

test("the API server takes every field, and what the parameters stop asking for is removed", async () => {
  const limits = { cpu: "1500m", memory: "1Gi" };
  const spread = {
    topologyKey: "rack",
    maxSkew: 2,
    whenUnsatisfiable: "DoNotSchedule",
    minDomains: 3,
    nodeTaintsPolicy: "Honor",
  };
  const service = {
    loadBalancerClass: "example.com/lb",
    loadBalancerSourceRanges: ["192.0.2.0/24"],
    ipFamilyPolicy: "PreferDualStack",
    ipFamilies: ["IPv4"],
  };
  const { edge, set, get, specOf, programmed, report } = await gatewayWith(
    "full",
    {
      ...service,
      autoscaling: { maxReplicas: 4, targetCPUUtilizationPercentage: 50 },
      disruptionBudget: { maxUnavailable: "25%" },
      resources: { limits },
      sidecarResources: { limits: { cpu: "200m" } },
      topologySpreadConstraints: [spread],
      imagePullPolicy: "Always",
      serviceAnnotations: { "example.com/type": "nlb" },
      addressAnnotation: "example.com/addresses",
    },
    { addresses: [{ value: "192.0.2.1" }, { value: "192.0.2.2" }] },
  );
  const selector = { matchLabels: { "bulkhead.dev/gateway": "gateway-full" } };
  await specOf("PodDisruptionBudget").toMatchObject({ maxUnavailable: "25%", selector });
  await specOf("HorizontalPodAutoscaler").toMatchObject({
    scaleTargetRef: { name: "gateway-full" },
    maxReplicas: 4,
    metrics: [{ containerResource: { container: "envoy", target: { averageUtilization: 50 } } }],
  });
  const pod = (await get("Deployment")).spec.template.spec;
  expect(pod).toMatchObject({
    imagePullSecrets: [{ name: "registry" }],
    priorityClassName: "edge",
    nodeSelector: { "kubernetes.io/os": "linux" },
    topologySpreadConstraints: [{ ...spread, labelSelector: selector }],
    containers: [
      { image: expect.stringMatching(/^docker\.io\//), imagePullPolicy: "Always", resources: { limits } },
      { resources: { limits: { cpu: "200m" } } },
    ],
  });
  expect(pod.securityContext).toEqual({ runAsNonRoot: true });
  const { metadata, spec } = await get("Service");
  expect([spec, spec.loadBalancerIP]).toMatchObject([service, undefined]);
  expect(metadata.annotations).toEqual({
    "example.com/scheme": "internal",
    "example.com/type": "nlb",
    "example.com/addresses": "192.0.2.1,192.0.2.2",
  });

  await report("Deployment", AVAILABLE);
  await report("Service", { loadBalancer: { ingress: [{ hostname: "lb.example.com" }] } });
  await expectVerdicts(cluster, edge, {
    Programmed: "True/Programmed",
    AddressesAssigned: "Unknown/Pending",
  });
  const noMetrics = {
    type: "ScalingActive",
    status: "False",
    reason: "FailedGetContainerResourceMetric",
    message: "no metrics",
  };
  await report("HorizontalPodAutoscaler", { desiredReplicas: 0, conditions: [noMetrics] });
  await programmed().toContain("cannot scale it: FailedGetContainerResourceMetric: no metrics");

  await set({ loadBalancerClass: "example.com/other", ipFamilies: ["IPv6"] });
  await specOf("HorizontalPodAutoscaler").toBe("absent");
  await specOf("PodDisruptionBudget").toBe("absent");
  await specOf("Service").toMatchObject({
    loadBalancerIP: "192.0.2.1",
    loadBalancerClass: "example.com/lb",
    ipFamilyPolicy: "SingleStack",
    ipFamilies: ["IPv4"],
  });
  expect((await get("Service")).metadata.annotations).toEqual(DEFAULTS.serviceAnnotations);
  await programmed().toMatch(/AWS refuses it.*keeps its loadBalancerClass.*keeps its first IP family/);
});

test("replicas pass to an autoscaler and back, and never drop on the way", async () => {
  const { edge, set, get, specOf, programmed } = await gatewayWith("scaled", { replicas: 5 });
  const scale = (replicas: number) =>
    cluster.api.patch(workload("Deployment", edge), { spec: { replicas } }, "/scale");
  let edits = 0;
  /** Returns the replicas, and whether we own them, once the Deployment has been applied with these values. */
  const after = async (values: object) => {
    await set({ ...values, drainSeconds: ++edits });
    await specOf("Deployment").toMatchObject({
      template: { spec: { terminationGracePeriodSeconds: 285 + edits } },
    });
    const { metadata, spec } = await get("Deployment");
    const ours = metadata.managedFields.find(({ manager }) => manager === "bulkhead");
    return [spec.replicas, "f:replicas" in ours.fieldsV1["f:spec"] ? "ours" : "not ours"];
  };

  expect(await after({ autoscaling: {} })).toEqual([5, "not ours"]);
  await scale(8);
  expect(await after({ autoscaling: {} })).toEqual([8, "not ours"]);
  expect(await after({ replicas: 3 })).toEqual([3, "ours"]);

  await scale(6);
  expect(await after({ replicas: 3 })).toEqual([6, "not ours"]);
  expect(await after({ replicas: 4 })).toEqual([4, "ours"]);

  const scaleTargetRef = { apiVersion: "apps/v1", kind: "Deployment", name: "gateway-scaled" };
  const theirs = object("autoscaling/v2", "HorizontalPodAutoscaler", "web/keda", {
    spec: { scaleTargetRef, maxReplicas: 20 },
  });
  await cluster.api.apply(theirs);
  expect(await after({ replicas: 4 })).toEqual([4, "not ours"]);
  await scale(12);
  expect(await after({ replicas: 2 })).toEqual([12, "not ours"]);

  const selector = { matchLabels: { "bulkhead.dev/gateway": "gateway-scaled" } };
  await cluster.api.apply(
    object("policy/v1", "PodDisruptionBudget", "web/own", { spec: { selector, minAvailable: 1 } }),
  );
  expect(await after({ autoscaling: {}, disruptionBudget: {} })).toEqual([12, "not ours"]);
  await programmed().toMatch(
    /HorizontalPodAutoscaler keda already applies.*PodDisruptionBudget own already applies/,
  );
  await specOf("HorizontalPodAutoscaler").toBe("absent");
  await specOf("PodDisruptionBudget").toBe("absent");
});

test("status quotes why a Pod does not start, as a warning while other Envoys serve", async () => {
  const { edge, get, programmed, report } = await gatewayWith("pull", { serviceType: "ClusterIP" });
  const { metadata, spec } = (await get("Deployment")).spec.template;
  const pod = object(
    "v1",
    "Pod",
    "web/gateway-pull-1",
    { spec: { ...spec, priorityClassName: undefined } },
    metadata,
  );
  await cluster.api.apply(pod);
  const waiting = { reason: "ImagePullBackOff", message: "401 Unauthorized" };
  const container = {
    name: "envoy",
    image: "x",
    imageID: "",
    ready: false,
    restartCount: 0,
    state: { waiting },
  };
  await cluster.api.patch(pod, { status: { containerStatuses: [container] } }, "/status");
  const cause =
    "Pod gateway-pull-1: container envoy: ImagePullBackOff: 401 Unauthorized; the pull secrets registry must exist in namespace web";
  await programmed().toContain(`None of its Envoys is ready: ${cause}`);
  await expectVerdicts(cluster, edge, { Programmed: "False/NoResources" });

  await report("Deployment", AVAILABLE);
  await programmed().toContain(`Envoy is configured for it. Warning: ${cause}`);
  await cluster.api.delete(pod);
  await programmed().toMatch(/Envoy is configured for it$/);
});

/** The client's address as the backend is told it, on HTTP and on HTTPS. */
function clientSeenBy(gate: Gate, proxyHeader = "") {
  return Promise.all(
    ["http", "https"].map(async (scheme) => {
      const createConnection = ({ servername }) => {
        const socket = connect(gate.ports[scheme], gate.address);
        socket.write(proxyHeader);
        return scheme === "http" ? socket : tls.connect({ socket, servername, rejectUnauthorized: false });
      };
      const headers = { "x-forwarded-for": "203.0.113.2, 203.0.113.1" };
      const request = await seen(gate, `${scheme}://site.test`, {
        agent: undefined,
        createConnection,
        headers,
      });
      return request.headers["x-envoy-external-address"];
    }),
  );
}

test("a Gateway has its own PROXY protocol, trusted hops and IP families, and is warned while it follows the shared Envoys", async () => {
  const PROXIED = "PROXY TCP4 192.0.2.7 192.0.2.8 1000 80\r\n";
  await cluster.api.apply(tlsSecret("web/tls", await cluster.certificate("site.test")));
  const listeners = [listener("HTTP", 80), httpsListener("site.test", "tls")];
  const { edge, set } = await gatewayWith("clients", {}, { listeners });
  const { envoy, gate } = await envoyFor(cluster, controller, edge);
  await deployRoutes(cluster, httpRoute("web/site", "web/clients", "site.test", [rule("/", "a")]));
  expect(await clientSeenBy(gate, PROXIED)).toEqual(["203.0.113.1", "203.0.113.1"]);
  expect(await messageOf(cluster, edge, "Accepted")).toMatch(/set proxyProtocol in.*set numTrustedHops in/);

  await set({ proxyProtocol: false, numTrustedHops: 0 });
  await expect.poll(() => clientSeenBy(gate)).toEqual([GATEWAY, GATEWAY]);
  await expect.poll(() => messageOf(cluster, edge, "Accepted")).not.toContain("Warning");
  await set({ proxyProtocol: true, numTrustedHops: 0 });
  await expect.poll(() => clientSeenBy(gate, PROXIED)).toEqual(["192.0.2.7", "192.0.2.7"]);
  await set({ proxyProtocol: false, numTrustedHops: 2, ipFamilyPolicy: "PreferDualStack" });
  await expect.poll(() => clientSeenBy(gate)).toEqual(["203.0.113.2", "203.0.113.2"]);
  expect(await envoy.admin("/listeners")).toContain("[::]:10080");
});
