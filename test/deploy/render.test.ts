/* What the chart renders. These tests need Helm, and no cluster. */
import { cpSync, mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { crdCopies, DEPLOY, manifests, manifestsOf, packageChart } from "../../scripts/deploy-files.ts";
import { sandboxFolder } from "../cluster/sandbox.ts";
import {
  CHART,
  configOf,
  emptyChart,
  find,
  objectsIn,
  podsOf,
  render,
  sets,
  template,
} from "../support/chart.ts";

const OPENSHIFT = "--api-versions=security.openshift.io/v1";
const GATEWAY_API = "--api-versions=gateway.networking.k8s.io/v1/GatewayClass";
const envoyPod = (objects) => podsOf(objects).find(({ containers }) => containers[0].name === "envoy");
const controllerArgs = (objects) =>
  find(objects, "Deployment", "edge-controller").spec.template.spec.containers[0].args;

/** Every `enabled` of values.yaml, so that a new optional template is tested without a word here. */
function switchesIn(values, path = ""): string[] {
  return Object.entries(values ?? {}).flatMap(([key, value]) => {
    if (key === "enabled") return [`${path}enabled=true`];
    return typeof value === "object" ? switchesIn(value, `${path}${key}.`) : [];
  });
}
const EVERYTHING = [...sets(switchesIn(parse(readFileSync(`${CHART}/values.yaml`, "utf8")))), GATEWAY_API];

test("the generated files are current; `npm run generate:deploy` writes them", () => {
  for (const [path, content] of [...crdCopies(), ...manifests()])
    expect(readFileSync(DEPLOY + path, "utf8") === content, path).toBe(true);
});

describe("versions and images", () => {
  test("the chart and its default image have the package's version", async () => {
    const { version } = JSON.parse(readFileSync(`${DEPLOY}../package.json`, "utf8"));
    expect(parse(readFileSync(`${CHART}/Chart.yaml`, "utf8"))).toMatchObject({
      version,
      appVersion: version,
    });
    expect(JSON.stringify(await render())).toContain(`"bulkhead:${version}"`);
  });

  test("a release's chart and manifests name only its image, and Envoy's with a registry", () => {
    const folder = mkdtempSync(join(sandboxFolder(), "release-"));
    cpSync(CHART, join(folder, "chart"), { recursive: true });
    const yaml = manifestsOf(packageChart(join(folder, "chart"), "registry.test/team/edge", "7.8.9", folder));
    const images = [...yaml.matchAll(/(?:^ +image: "|-image=)([^"\n]+)/gm)].map(([, image]) => image);
    expect([...new Set(images)].sort()).toEqual([
      expect.stringMatching(/^docker\.io\/envoyproxy\/envoy:/),
      "registry.test/team/edge:7.8.9",
    ]);
  });

  test("a mirror and a digest reach the shared Envoys and the Gateways'", async () => {
    const digest = `sha256:${"a".repeat(64)}`;
    const objects = await render(
      `envoy.image.repository=mirror.test/envoy,envoy.image.tag=v1,envoy.image.digest=${digest}`,
    );
    expect(envoyPod(objects).containers[0].image).toBe(`mirror.test/envoy:v1@${digest}`);
    expect(controllerArgs(objects)).toContain(`--gateway-envoy-image=mirror.test/envoy:v1@${digest}`);
  });
});

describe("Pods", () => {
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
    const ofService = find(objects, "Service", "edge-envoy").spec.ports.slice(2);
    const { ports } = envoyPod(objects).containers[0];
    const leadsTo = ({ targetPort }) => ports.find(({ name }) => name === targetPort).containerPort;
    expect(ofService.map((port) => `${port.protocol} ${port.port} ${leadsTo(port)}`)).toEqual([
      "TCP 22 10022",
      "TCP 5432 5432",
      "TCP 8080 18080",
      "UDP 53 10053",
    ]);
  });

  test("two ports that would lead to the same listener are refused, unless one is TCP and one UDP", async () => {
    await expect(render("envoy.service.tcpPorts={22,10022}")).rejects.toThrow(
      "22 in envoy.service.tcpPorts and 10022 in envoy.service.tcpPorts both need Envoy's port 10022",
    );
    await expect(render("envoy.service.tcpPorts={9080}", "envoy.containerPorts.http=9080")).rejects.toThrow(
      "envoy.containerPorts.http and 9080 in envoy.service.tcpPorts both need Envoy's port 9080",
    );
    const objects = await render("envoy.service.tcpPorts={53}", "envoy.service.udpPorts={53}");
    expect(find(objects, "Service", "edge-envoy").spec.ports).toHaveLength(4);
  });

  test.for([
    ["envoy.concurrency=0", ["8"]],
    ["envoy.concurrency=3", ["3"]],
    ["envoy.resources.limits.cpu=1500m", ["2"]],
    ["envoy.resources.limits.cpu=96", ["8"]],
    ['--set-json=envoy.resources={"requests":null,"limits":{"memory":536870912}}', ["4"]],
    ["envoy.resources.limits.memory=100M", ["1"]],
    ["envoy.resources=null", []],
    ["envoy.extraArgs={--concurrency,five}", ["five"]],
  ])("with %s, Envoy is given the workers %j", async ([value, workers]) => {
    const { args } = envoyPod(await render(value)).containers[0];
    expect(args.filter((_, index) => args[index - 1] === "--concurrency")).toEqual(workers);
  });

  test("they run on Linux, beside any selector of the user's", async () => {
    const pods = podsOf(await render("envoy.nodeSelector.pool=edge"));
    expect(pods.map(({ nodeSelector }) => nodeSelector)).toEqual([
      { "kubernetes.io/os": "linux" },
      { "kubernetes.io/os": "linux", pool: "edge" },
    ]);
  });

  const FIXED = { runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532 };
  test.for([
    [[], FIXED],
    [[OPENSHIFT], {}],
    [[`--values=${CHART}/values-openshift.yaml`], {}],
    [[OPENSHIFT, "podSecurityContext.runAsUser=1000680001"], { runAsUser: 1000680001 }],
    [[OPENSHIFT, "openShift=false"], FIXED],
  ])("with %j, they and the Gateways' have the ids %j", async ([values, ids]) => {
    const objects = await render(...values);
    const contexts = [
      ...podsOf(objects).map((pod) => pod.securityContext),
      configOf(objects).gateway.podSecurityContext,
    ];
    expect(contexts).toEqual(
      Array(3).fill({ runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" }, ...ids }),
    );
  });

  test("on the node's network, Envoy finds the controller, is let in by it, and is replaced in place", async () => {
    const objects = await render(
      "envoy.hostNetwork=true",
      "envoy.containerPorts.http=80",
      "networkPolicy.enabled=true",
    );
    expect(envoyPod(objects)).toMatchObject({ hostNetwork: true, dnsPolicy: "ClusterFirstWithHostNet" });
    expect(envoyPod(objects).containers[0].ports).toContainEqual({ name: "http", containerPort: 80 });
    expect(controllerArgs(objects).filter((arg) => /https?-port/.test(arg))).toEqual([
      "--envoy-service-http-port=80",
    ]);
    expect(find(objects, "Deployment", "edge-envoy").spec.strategy.rollingUpdate.maxSurge).toBe(0);
    expect(find(objects, "NetworkPolicy", "edge-controller").spec.ingress).toContainEqual({
      ports: [{ port: "xds" }],
    });
  });

  test("additions land on their own component, and replace no label of ours", async () => {
    const additions = (own) => ({
      env: [{ name: "A", value: own }],
      extraVolumes: [{ name: own, emptyDir: {} }],
      extraVolumeMounts: [{ name: own, mountPath: "/extra" }],
      extraContainers: [{ name: "extra", image: own }],
      annotations: { own },
      serviceAccountAnnotations: { own },
    });
    const labels = { team: "edge", "app.kubernetes.io/name": "other" };
    const values = {
      controller: additions("controller"),
      envoy: { ...additions("envoy"), service: { labels } },
    };
    const objects = await render(`--set-json=${JSON.stringify(values)}`);
    for (const own of ["controller", "envoy"]) {
      const { metadata, spec } = find(objects, "Deployment", `edge-${own}`);
      const { containers, volumes } = spec.template.spec;
      expect({
        env: containers[0].env.slice(-1),
        extraVolumes: volumes.slice(-1),
        extraVolumeMounts: containers[0].volumeMounts.slice(-1),
        extraContainers: containers.slice(-1),
        annotations: metadata.annotations,
        serviceAccountAnnotations: find(objects, "ServiceAccount", `edge-${own}`).metadata.annotations,
      }).toEqual(additions(own));
    }
    expect(find(objects, "Service", "edge-envoy").metadata.labels).toMatchObject({
      team: "edge",
      "app.kubernetes.io/name": "bulkhead",
    });
  });
});

test("Gateways inherit what suits any Envoy, under what the configuration says", async () => {
  const spread = { topologyKey: "rack", maxSkew: 1, whenUnsatisfiable: "DoNotSchedule" };
  const values = {
    imagePullSecrets: [{ name: "registry" }],
    ipFamily: "DualStack",
    config: { gateway: { parameters: { nodeSelector: { pool: "tenants" } } } },
    envoy: {
      replicas: 7,
      nodeSelector: { edge: "yes" },
      tolerations: [{ operator: "Exists" }],
      topologySpreadConstraints: [{ ...spread, labelSelector: {} }],
      resources: { requests: { cpu: 0.5 }, limits: { cpu: 2 } },
      autoscaling: { enabled: true },
      disruptionBudget: { maxUnavailable: 0 },
      drain: { delay: "1m30s" },
      service: {
        loadBalancerClass: "a.test/b",
        annotations: { name: "shared" },
        loadBalancerSourceRanges: ["10.0.0.0/8"],
      },
    },
  };
  expect(configOf(await render(`--set-json=${JSON.stringify(values)}`)).gateway.parameters).toEqual({
    imagePullSecrets: ["registry"],
    ipFamilyPolicy: "PreferDualStack",
    nodeSelector: { pool: "tenants" },
    tolerations: [{ operator: "Exists" }],
    topologySpreadConstraints: [spread],
    resources: { requests: { cpu: 0.5, memory: "256Mi" }, limits: { cpu: 2, memory: "1Gi" } },
    sidecarResources: { requests: { cpu: "50m", memory: "96Mi" }, limits: { memory: "256Mi" } },
    autoscaling: { enabled: true, minReplicas: 2, maxReplicas: 10, targetCPUUtilizationPercentage: 70 },
    drainSeconds: 90,
    loadBalancerClass: "a.test/b",
    logLevel: "warn",
    imagePullPolicy: "IfNotPresent",
    sidecarImagePullPolicy: "IfNotPresent",
  });
});

test("values that a Gateway could not have do not stop the controller", async () => {
  const envoy = {
    concurrency: 2000,
    resources: { limits: { "hugepages-2Mi": "64Mi" }, claims: [{ name: "nic" }] },
    helperResources: null,
    autoscaling: { enabled: true, maxReplicas: 2000 },
    disruptionBudget: { maxUnavailable: "0%" },
    drain: { delay: "2h" },
  };
  const { parameters } = configOf(await render(`--set-json=${JSON.stringify({ envoy })}`)).gateway;
  expect(parameters).toMatchObject({ drainSeconds: 3600, autoscaling: { maxReplicas: 1000 } });
  expect(parameters.resources.limits).toEqual({ memory: "1Gi" });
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

describe("as Argo CD renders it", () => {
  const crdsWith = async (...values) =>
    [
      ...(await template(CHART, ...sets(values))).matchAll(
        /^ {2}name: \w+\.(projectcontour\.io|bulkhead\.dev)$/gm,
      ),
    ].map(([, group]) => group);

  test("no render differs from the last, even once the first has installed the CRDs", async () => {
    const first = await template(CHART, ...EVERYTHING);
    const later = [
      "--is-upgrade",
      "--api-versions=projectcontour.io/v1,projectcontour.io/v1/HTTPProxy,bulkhead.dev/v1alpha1",
    ];
    expect((await template(CHART, ...EVERYTHING, ...later)) === first).toBe(true);
    expect(first).toContain("\nkind: GatewayClass\n");
    const unpruned = first.match(/\n {4}argocd.argoproj.io\/sync-options: Prune=false,Delete=false\n/g);
    expect(unpruned.length).toBe(crdCopies().size / 2);
  });

  test.for(["ownClass", "shadow", "takeOver"])(
    "contour.mode=%s leaves Contour's CRDs alone",
    async (mode) => {
      expect(new Set(await crdsWith(`contour.mode=${mode}`))).toEqual(new Set(["bulkhead.dev"]));
    },
  );

  test("they are taken on request", async () => {
    expect(await crdsWith("contour.mode=takeOver", "crds.adopt=true")).toContain("projectcontour.io");
  });
});

describe("as a subchart", () => {
  const aliases = [{ alias: "outer" }, { alias: "inner" }];
  const second = {
    fullnameOverride: "inner",
    crds: { install: false },
    ingressClass: { takeUnclassed: false },
  };

  test("it takes `global` and `enabled`, and gives the same objects", async () => {
    const values = { global: { team: "edge" }, bulkhead: { enabled: true, crds: { install: false } } };
    const parent = emptyChart("parent", values, [{ condition: "bulkhead.enabled" }]);
    expect(objectsIn(await template(parent))).toEqual(await render());
    expect(objectsIn(await template(parent, "--set=bulkhead.enabled=false"))).toEqual([]);
  });

  test("with fullnameOverride, nothing has the release's name", async () => {
    const yaml = await template(CHART, ...EVERYTHING, "--set=fullnameOverride=inner,crds.install=false");
    expect(yaml.match(/.*\bedge\b.*/g)).toBe(null);
  });

  test("two aliases share no object", async () => {
    const yaml = await template(
      emptyChart("parent", { outer: { crds: { install: false } }, inner: second }, aliases),
      GATEWAY_API,
    );
    const names = objectsIn(yaml).map(({ kind, metadata }) => `${kind} ${metadata.name}`);
    expect(names).toEqual([...new Set(names)]);
    expect(names).toEqual(expect.arrayContaining(["Deployment edge-envoy", "Deployment inner-envoy"]));
  });

  test.for([
    ["fullnameOverride", "set fullnameOverride"],
    ["crds", "set crds.install=false"],
    ["ingressClass", "set ingressClass.takeUnclassed=false"],
  ])("two aliases that do not differ in %s are refused", async ([key, remedy]) => {
    const parent = emptyChart("parent", { inner: { ...second, [key]: undefined } }, aliases);
    await expect(template(parent)).rejects.toThrow(remedy);
  });
});

test.for([
  ["envoy.replcas=3", "replcas"],
  ["ipFamily=v6", "ipFamily"],
  ["certificates.envoySecret=a", "set both"],
  ["enabled=false", "condition: bulkhead.enabled"],
  ["envoy.hostNetwork=true,envoy.hostPorts.enabled=true", "not both"],
])("%s is refused", async ([value, complaint]) => {
  await expect(render(value)).rejects.toThrow(complaint);
});
