/* The chart's options, validated by the API server. No Pod runs here. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { crdCopies, DEPLOY, manifests } from "../../scripts/deploy-files.ts";
import { useCluster } from "../support/stage.ts";

const CHART = `${DEPLOY}helm/bulkhead`;
const cluster = useCluster();
const sets = (values) => values.map((value) => `--set=${value}`);
const render = async (...values: string[]) =>
  parseAllDocuments(await cluster.helm("template", "edge", CHART, ...sets(values))).flatMap(
    (document) => document.toJS() ?? [],
  );

test("the generated files are current; `npm run generate:deploy` writes them", () => {
  for (const [path, content] of [...crdCopies(), ...manifests()])
    expect(readFileSync(DEPLOY + path, "utf8") === content, path).toBe(true);
});

test("the chart's default image has the package's version", async () => {
  const { version } = JSON.parse(readFileSync(`${DEPLOY}../package.json`, "utf8"));
  expect(JSON.stringify(await render())).toContain(`"bulkhead:${version}"`);
});

test("Envoy's bootstrap gets its container's memory limit, and the limit on connections", async () => {
  const flagsWith = async (...values) =>
    JSON.stringify(await render(...values)).match(/--(memory-limit|overload)[^"]*/g);
  expect(await flagsWith()).toEqual(["--memory-limit=1Gi"]);
  expect(await flagsWith("envoy.resources.limits=null", "envoy.maxConnections=2000000")).toEqual([
    "--overload-downstream-max-conn=2000000",
  ]);
});

test("the ports of tcp-services and udp-services lead to those that Envoy listens on", async () => {
  const objects = await render("envoy.service.tcpPorts={22,5432,8080}", "envoy.service.udpPorts={53}");
  const all = (list) => list.flat().filter((port) => /^(tcp|udp)-/.test(port?.name));
  const ofService = all(objects.map(({ spec }) => spec?.ports));
  const ofPod = all(objects.flatMap(({ spec }) => spec?.template?.spec.containers.map(({ ports }) => ports)));
  const leadsTo = ({ targetPort }) => ofPod.find(({ name }) => name === targetPort).containerPort;
  expect(ofService.map((port) => `${port.protocol} ${port.port} ${leadsTo(port)}`)).toEqual([
    "TCP 22 10022",
    "TCP 5432 5432",
    "TCP 8080 18080",
    "UDP 53 10053",
  ]);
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
  [["envoy.kind=DaemonSet", "envoy.hostPorts.enabled=true", "envoy.service.type=ClusterIP"], ["DaemonSet"]],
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

test("each ServiceMonitor finds a Service with its port", async () => {
  const objects = await render("serviceMonitor.enabled=true", "serviceMonitor.labels.release=prometheus");
  const scraped = objects
    .filter(({ kind }) => kind === "ServiceMonitor")
    .flatMap(({ spec }) =>
      objects.filter(
        ({ kind, metadata, spec: service }) =>
          kind === "Service" &&
          Object.entries(spec.selector.matchLabels).every(
            ([label, value]) => metadata.labels[label] === value,
          ) &&
          service.ports.some(({ name }) => name === spec.endpoints[0].port),
      ),
    );
  expect(scraped.map(({ metadata }) => metadata.name)).toEqual(["edge-controller", "edge-stats"]);
});

test.for([
  ["envoy.replcas=3", "replcas"],
  ["ipFamily=v6", "ipFamily"],
  ["certificates.envoySecret=a", "set both"],
])("%s is refused", async ([value, complaint]) => {
  await expect(render(value)).rejects.toThrow(complaint);
});
