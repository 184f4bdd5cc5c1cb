/* Gateways with real Pods, under a controller whose xDS certificates are the administrator's own. */
import { once } from "node:events";
import { Client, credentials } from "@grpc/grpc-js";
import { beforeAll, expect, test } from "vitest";
import { serviceDefinition } from "../../src/proto/index.ts";
import type { Controller } from "../cluster/bulkhead.ts";
import { Gate } from "../cluster/gate.ts";
import {
  gateway,
  gatewayClass,
  httpRoute,
  httpsListener,
  listener,
  parameters,
  parametersRef,
  rule,
} from "../cluster/gateway-objects.ts";
import { Node } from "../cluster/node/node.ts";
import { labelledNamespace, object, service, tlsSecret } from "../cluster/objects.ts";
import { GATEWAY } from "../cluster/sandbox.ts";
import {
  balancerOf,
  deployRoutes,
  expectVerdicts,
  fleetUri,
  messageOf,
  workload,
} from "../support/gateways.ts";
import { ALONE, expectOutcomes, steadyLoad, useCluster } from "../support/stage.ts";

const cluster = useCluster();
const node = new Node(cluster);
const SMALL = { replicas: 1, concurrency: 1, drainSeconds: 1 };
let controller: Controller;

beforeAll(async () => {
  await cluster.installGatewayApi("standard");
  await node.start();
  controller = await cluster
    .controller({
      tlsFlags: cluster.certificateFlags("contour", await cluster.certificate("contour")),
      flags: [ALONE],
    })
    .start();
  const small = parameters("default/small", SMALL);
  await cluster.api.apply(
    labelledNamespace("web", { "pod-security.kubernetes.io/enforce": "restricted" }),
    small,
    gatewayClass("bulkhead", small),
  );
  await cluster.backend("web/a");
  return () => node.stop();
});

const deploymentOf = (edge) => cluster.api.get(workload("Deployment", edge));
const logLevelOf = async (edge) =>
  (await deploymentOf(edge)).spec.template.spec.containers[0].args.join(" ").match(/--log-level (\w+)/)[1];

/** Returns once the new process has brought a Gateway of its own up to date, and so has been through the others. */
async function restart() {
  await controller.restart();
  const witness = gateway(`web/witness-${Date.now()}`, {
    infrastructure: { parametersRef: parametersRef("none") },
  });
  await cluster.api.apply(parameters("web/none", { replicas: 0 }), witness);
  await expect.poll(() => deploymentOf(witness)).toBeDefined();
  await cluster.api.delete(witness);
}

/** Each returns the object that has the reference, and a Gateway that it governs. */
const holders = {
  GatewayClass: (name, target) => {
    const holder = gatewayClass(name, target && parameters(`web/${target}`, {}));
    return { holder, edge: gateway(`web/${name}`, { gatewayClassName: name }) };
  },
  Gateway: (name, target) => {
    const edge = gateway(`web/${name}`, {
      infrastructure: target && { parametersRef: parametersRef(target) },
    });
    return { holder: edge, edge };
  },
};

test.for(Object.keys(holders))("the parameters of a %s go through every row of the table", async (kind) => {
  const name = kind.toLowerCase();
  const { holder, edge } = holders[kind](name, name);
  const values = (more) => parameters(`web/${name}`, { ...SMALL, ...more });

  await cluster.api.apply(...new Set([holder, edge]));
  await expectVerdicts(cluster, holder, {
    Accepted: "False/InvalidParameters",
    ResolvedRefs: "False/ParametersNotFound",
  });
  await cluster.api.apply(values({ logLevel: "loud" }));
  await restart();
  await expectVerdicts(cluster, holder, {
    Accepted: "False/InvalidParameters",
    ResolvedRefs: "True/ResolvedRefs",
  });
  await expectVerdicts(cluster, edge, { Accepted: "False/InvalidParameters" });
  await expect(deploymentOf(edge)).rejects.toThrow("404");

  await cluster.api.apply(values({ logLevel: "error" }));
  const gate = await balancerOf(cluster, edge);
  await deployRoutes(cluster, httpRoute(`web/${name}`, `web/${name}`, undefined, [rule("/", "a")]));
  const { generation } = (await deploymentOf(edge)).metadata;
  const load = steadyLoad(gate, "http://site.test", 1);

  for (const [edit, resolved] of [
    [() => cluster.api.apply(values({ replicas: -1 })), "True/ResolvedRefs"],
    [() => cluster.api.delete(values({})), "False/ParametersNotFound"],
    [() => cluster.api.apply(holders[kind](name, "elsewhere").holder), "False/ParametersNotFound"],
  ]) {
    await edit();
    await expectVerdicts(cluster, holder, { Accepted: "True/InvalidParameters", ResolvedRefs: resolved });
    await restart();
    await expectVerdicts(cluster, holder, { Accepted: "True/InvalidParameters", ResolvedRefs: resolved });
    expect(await messageOf(cluster, holder, "Accepted")).toMatch(/^Fall Back/);
    expect((await deploymentOf(edge)).metadata.generation).toBe(generation);
  }
  if (kind === "GatewayClass") {
    const newcomer = gateway("web/newcomer", { gatewayClassName: name });
    await cluster.api.apply(newcomer);
    await expect.poll(() => logLevelOf(newcomer)).toBe("error");
    await cluster.api.delete(newcomer);
  }
  expect(Object.keys(await load.stop())).toEqual(["a"]);

  await cluster.api.apply(holders[kind](name, undefined).holder);
  await expectVerdicts(cluster, holder, { Accepted: "True/Accepted", ResolvedRefs: "True/ResolvedRefs" });
  await expect.poll(() => logLevelOf(edge)).toBe("warn");
  await cluster.api.delete(edge);
  await expect.poll(() => node.running(`gateway-${name}-`)).toEqual([]);
});

test("a Gateway's fields win, but it cannot set an image, nor take an object that is not its own", async () => {
  const edge = gateway("web/own", { infrastructure: { parametersRef: parametersRef("own") } });
  await cluster.api.apply(parameters("web/own", { image: "example.com/shell:1" }), edge);
  await expectVerdicts(cluster, edge, { Accepted: "False/InvalidParameters" });
  await expect.poll(() => messageOf(cluster, edge, "Accepted")).toContain("only a GatewayClass may");

  const occupant = service("web/gateway-own", 1234);
  const own = {
    replicas: 0,
    serviceType: "ClusterIP",
    resources: { limits: { cpu: 1, memory: "1Gi" } },
    nodeSelector: { pool: "edge" },
    tolerations: [{ operator: "Exists" }],
  };
  await cluster.api.apply(occupant);
  await cluster.api.apply(parameters("web/own", own));
  await expect
    .poll(() => messageOf(cluster, edge, "Programmed"))
    .toContain("Service web/gateway-own exists, and is not this Gateway's");
  expect((await cluster.api.get(occupant)).spec.ports).toMatchObject([{ port: 1234 }]);

  await cluster.api.delete(occupant);
  await expect
    .poll(async () => (await deploymentOf(edge)).spec)
    .toMatchObject({
      replicas: 0,
      template: {
        spec: {
          nodeSelector: own.nodeSelector,
          tolerations: own.tolerations,
          terminationGracePeriodSeconds: 286,
          containers: [{ resources: { limits: { memory: "1Gi" } } }],
        },
      },
    });
  expect((await cluster.api.get(workload("Service", edge))).spec.type).toBe("ClusterIP");

  await cluster.api.apply(
    gatewayClass("theirs", undefined, "example.com/other"),
    gateway("web/own", { gatewayClassName: "theirs" }),
  );
  await expect.poll(() => deploymentOf(edge).catch((error) => error.message)).toContain("404");
});

test("the first request after Ready succeeds, on a new Gateway and on a new port", async () => {
  const edge = gateway("web/first");
  await deployRoutes(cluster, edge, httpRoute("web/first", "web/first", undefined, [rule("/", "a")]));
  const address = (await cluster.api.get(workload("Service", edge))).spec.clusterIP;
  expect(await new Gate(address, { http: 80, https: 0 }).outcome("http://site.test")).toBe("a");

  const late = httpRoute("web/late", "web/first", "late.test", [rule("/", "a")]);
  late.spec.parentRefs[0].port = 81;
  await deployRoutes(
    cluster,
    gateway("web/first", { listeners: [listener("HTTP", 80), listener("HTTP", 81)] }),
    late,
  );
  expect(await new Gate(address, { http: 81, https: 0 }).outcome("http://late.test")).toBe("a");
  await cluster.api.delete(edge);
});

test("status quotes the quota that keeps a Gateway's Pods from being made", async () => {
  const hard = { "limits.cpu": "4" };
  const quota = object("v1", "ResourceQuota", "frugal/limits", { spec: { hard } });
  await cluster.api.apply(quota);
  await cluster.api.patch(quota, { status: { hard, used: { "limits.cpu": "0" } } }, "/status");
  const edge = gateway("frugal/edge", { infrastructure: { parametersRef: parametersRef("edge") } });
  await cluster.api.apply(parameters("frugal/edge", {}), edge);
  await expect
    .poll(() => messageOf(cluster, edge, "Programmed"))
    .toMatch(/None of its Envoys is ready: .*FailedCreate: .*failed quota: limits: must specify limits.cpu/);

  await cluster.api.apply(parameters("frugal/edge", { resources: { limits: { cpu: 1 } } }));
  await expectVerdicts(cluster, edge, { Programmed: "True/Programmed" });
  await cluster.api.delete(edge);
});

test("drift is repaired, and a new listener rolls nothing", async () => {
  const edge = gateway("web/drift");
  await cluster.api.apply(edge);
  await balancerOf(cluster, edge);
  const pods = node.running("gateway-drift");
  await cluster.api.patch(workload("Service", edge), {
    metadata: { labels: null },
    spec: { selector: { "bulkhead.dev/gateway": "x" } },
  });
  await cluster.api.patch(workload("Deployment", edge), {
    spec: { strategy: { rollingUpdate: { maxUnavailable: 1 } } },
  });
  await cluster.api.delete(workload("Secret", edge), workload("ServiceAccount", edge));
  await expect
    .poll(async () => (await deploymentOf(edge)).spec.strategy.rollingUpdate.maxUnavailable)
    .toBe(0);
  await expect
    .poll(async () => (await cluster.api.get(workload("Service", edge))).spec.selector)
    .toEqual({ "bulkhead.dev/gateway": "gateway-drift" });
  for (const kind of ["Secret", "ServiceAccount"])
    await expect.poll(() => cluster.api.get(workload(kind, edge))).toBeDefined();

  await cluster.api.apply(
    tlsSecret("web/drift", await cluster.certificate("drift.test")),
    gateway("web/drift", { listeners: [listener("HTTP", 80), httpsListener("drift.test", "drift")] }),
  );
  await deployRoutes(cluster, httpRoute("web/drift", "web/drift", undefined, [rule("/", "a")]));
  await expectOutcomes(await balancerOf(cluster, edge), { "https://drift.test": "a" });
  expect(node.running("gateway-drift")).toEqual(pods);
});

/** The first answer that a holder of this Gateway's certificate gets, whoever it says that it is. */
async function ask(edge, claimed: string, type: string, names: string[]) {
  const { data } = await cluster.api.get(workload("Secret", edge));
  const [ca, key, cert] = ["ca.crt", "tls.key", "tls.crt"].map((entry) => Buffer.from(data[entry], "base64"));
  const client = new Client(`${GATEWAY}:${controller.xdsPort}`, credentials.createSsl(ca, key, cert), {
    "grpc.ssl_target_name_override": "contour",
    "grpc.enable_http_proxy": 0,
  });
  const method = serviceDefinition(
    "envoy.service.discovery.v3.AggregatedDiscoveryService",
  ).DeltaAggregatedResources;
  const call = client.makeBidiStreamRequest(method.path, method.requestSerialize, method.responseDeserialize);
  call.write({
    node: { id: "thief", cluster: claimed },
    type_url: `type.googleapis.com/${type}`,
    resource_names_subscribe: names,
  });
  const [answer] = await once(call, "data");
  call.on("error", () => undefined).cancel();
  client.close();
  return answer;
}

test("one Gateway's Envoy gets nothing of another's, whatever it claims or asks for", async () => {
  const [rich, poor] = [
    gateway("web/rich", { listeners: [httpsListener("rich.test", "rich")] }),
    gateway("other/poor"),
  ];
  await cluster.api.apply(tlsSecret("web/rich", await cluster.certificate("rich.test")), rich, poor);
  await Promise.all([balancerOf(cluster, rich), balancerOf(cluster, poor)]);
  const claimed = await fleetUri(cluster, rich);

  const SECRET = "envoy.extensions.transport_sockets.tls.v3.Secret";
  expect(
    (await ask(rich, claimed, SECRET, ["web/rich/tls"])).resources[0].resource.value.toString(),
  ).toContain("PRIVATE KEY");
  const stolen = await ask(poor, claimed, SECRET, ["web/rich/tls"]);
  expect([stolen.resources ?? [], stolen.removed_resources]).toEqual([[], ["web/rich/tls"]]);

  const impostor = await cluster
    .envoy(controller, {
      serviceCluster: claimed,
      bootstrapFlags: await cluster.envoyCertificateFlags("other", "gateway-poor"),
    })
    .start();
  expect(await impostor.admin("/listeners")).toContain("tcp-10080");
  expect(await impostor.admin("/config_dump")).not.toMatch(/rich\.test|web\/rich\/tls/);
});
