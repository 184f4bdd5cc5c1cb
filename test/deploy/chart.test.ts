/* The chart's options, validated by the API server. No Pod runs here. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { Cluster } from "../cluster/cluster.ts";
import { labelledNamespace, object } from "../cluster/objects.ts";
import {
  CHART,
  configOf,
  emptyChart,
  find,
  objectsIn,
  podsOf,
  render,
  sets,
  VALUES_FILES,
} from "../support/chart.ts";
import { useCluster } from "../support/stage.ts";

const cluster = useCluster();

/** Has the API server validate what a values file gives, and admit its Pods at that level of Pod Security. */
async function validate(server: Cluster, file: string, level: string): Promise<void> {
  const objects = await render(`--values=${CHART}/${file}`, `--namespace=${level}`);
  configOf(objects);
  await server.api.apply(...objects.filter(({ kind }) => kind === "ServiceAccount"));
  await server.api.apply(labelledNamespace(level, { "pod-security.kubernetes.io/enforce": level }));
  const pods = podsOf(objects).map((spec, index) => object("v1", "Pod", `${level}/pod-${index}`, { spec }));
  const list = join(server.folder, "list.json");
  writeFileSync(list, JSON.stringify({ apiVersion: "v1", kind: "List", items: [...objects, ...pods] }));
  await server.kubectl("apply", "--server-side", "--force-conflicts", "--dry-run=server", "-f", list);
}

test.for(VALUES_FILES.filter((file) => !/ipv6|bare-metal/.test(file)))(
  "%s gives valid objects, and restricted Pods",
  (file) => validate(cluster, file, "restricted"),
);

test("host ports are valid, and need the privileged level", async () => {
  await validate(cluster, "values-bare-metal.yaml", "privileged");
  await expect(validate(cluster, "values-bare-metal.yaml", "baseline")).rejects.toThrow("hostPort");
});

test("a cluster with only IPv6 takes its values file, and `helm install` with no values", async () => {
  const ipv6 = new Cluster();
  onTestFinished(() => ipv6.stop());
  ipv6.apiServer.flags.push("--service-cluster-ip-range=fd00:96::/112", "--advertise-address=::1");
  await ipv6.start();
  await validate(ipv6, "values-ipv6.yaml", "restricted");
  await expect(validate(ipv6, "values-gke.yaml", "restricted")).rejects.toThrow(
    "not configured on this cluster",
  );

  await ipv6.helm("install", "edge", CHART, "--set=crds.install=false");
  const installed = objectsIn(await ipv6.helm("get", "manifest", "edge"));
  expect(find(installed, "Service", "edge-envoy").spec.ipFamilies).toEqual(["IPv6"]);
  expect(configOf(installed).gateway.parameters.ipFamilies).toEqual(["IPv6"]);
  expect(JSON.stringify(podsOf(installed))).not.toContain("0.0.0.0");
});

test("`--reuse-values` from the first release gives what today's defaults give", async () => {
  const released = parse(readFileSync(new URL("first-release-values.yaml", import.meta.url), "utf8"));
  await cluster.helm("install", "kept", emptyChart("bulkhead", released));
  // The one default that has changed since.
  const changed = "--set=envoy.helperResources.requests.cpu=50m,envoy.helperResources.requests.memory=96Mi";
  const upgraded = async (flag: string) => {
    const preview = await cluster.helm(
      "upgrade",
      "kept",
      CHART,
      flag,
      changed,
      "--dry-run=server",
      "-o",
      "json",
    );
    return JSON.parse(preview).manifest;
  };
  const reused = await upgraded("--reuse-values");
  expect(reused).toContain("kind: Deployment");
  expect(reused).toBe(await upgraded("--reset-values"));
});

test("a release with its own name for Gateways says so", async () => {
  const notes = await cluster.helm(
    "install",
    "second",
    CHART,
    "--set=ingressClass.takeUnclassed=false",
    "--dry-run=server",
  );
  expect(notes).toContain(
    "controllerName: bulkhead.dev/gateway-controller/default/second\nThe manual's examples",
  );
});

test("helm finds nothing to lint", async () => {
  expect(await cluster.helm("lint", "--strict", CHART)).toContain("0 chart(s) failed");
});

test.for([
  [
    [
      "envoy.autoscaling.enabled=true",
      "networkPolicy.enabled=true",
      "envoy.service.udpPorts={53}",
      "networkPolicy.metricsFrom[0].namespaceSelector.matchLabels.a=b",
    ],
    ["HorizontalPodAutoscaler", "NetworkPolicy"],
  ],
  [
    ["envoy.kind=DaemonSet", "envoy.hostNetwork=true", "envoy.service.externalIPs={192.0.2.1}"],
    ["DaemonSet"],
  ],
  [
    [
      "envoy.service.type=NodePort",
      "envoy.service.nodePorts.http=30080",
      "envoy.tolerations[0].operator=Exists",
      "imagePullSecrets[0].name=a",
    ],
    ["PodDisruptionBudget"],
  ],
  [
    [
      "certificates.controllerSecret=a",
      "certificates.envoySecret=b",
      "webhook.enabled=true",
      "webhook.certificateSecret=c",
      "networkPolicy.enabled=true",
      "webhook.from[0].ipBlock.cidr=10.0.0.0/8",
      "watchNamespaces={default}",
      "envoy.service.loadBalancerSourceRanges={10.0.0.0/8}",
    ],
    ["Role", "ValidatingWebhookConfiguration"],
  ],
])("the API server takes what %j gives", async ([values, kinds]) => {
  await cluster.helm("install", "options", CHART, ...sets(values));
  const installed = await cluster.helm("get", "manifest", "options");
  await cluster.helm("uninstall", "options");
  for (const kind of kinds) expect(installed).toContain(`kind: ${kind}\n`);
  expect(installed).not.toContain("kind: CustomResourceDefinition");
});

test("CRDs that were installed some other way can be adopted, or skipped", async () => {
  await cluster.helm(
    "install",
    "heir",
    CHART,
    "--set=crds.adopt=true",
    "--take-ownership",
    "--force-conflicts",
  );
  await cluster.helm("upgrade", "heir", CHART, "--reset-values");
  expect(await cluster.helm("get", "manifest", "heir")).toContain("kind: CustomResourceDefinition");
  expect((await render("crds.install=false")).map(({ kind }) => kind)).not.toContain(
    "CustomResourceDefinition",
  );
});
