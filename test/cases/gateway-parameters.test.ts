import { expect, test } from "vitest";
import { gatewayParametersSpec } from "../../src/api/index.ts";
import { parseConfigFile } from "../../src/config/file.ts";
import { validateParameters } from "../../src/config/gateway-parameters.ts";
import { settingsFromFile } from "../../src/config/index.ts";
import { manifestsOf } from "../../src/fleet/manifests.ts";
import { failureOf } from "../../src/fleet/pod-failures.ts";
import {
  gateway,
  gatewayClass,
  httpRoute,
  parameters,
  parametersRef,
  rule,
} from "../cluster/gateway-objects.ts";
import { service } from "../cluster/objects.ts";
import { GatewayStatuses, messageIn, verdictsIn } from "../support/gateway-status.ts";

const edge = gateway("web/edge", { infrastructure: { parametersRef: parametersRef("own") } });
const settingsOf = (config: object) => settingsFromFile(parseConfigFile(JSON.stringify(config), "f"));
const POD_SETTINGS = {
  controllerName: "a.test/b",
  envoyImage: "envoy",
  xds: { address: "xds", port: 1 },
  dnsLookupFamily: "v4",
};

function layered(defaults: object, ofClass: object, own: object, config: object = {}) {
  const classParameters = parameters("admin/class", ofClass);
  const statuses = new GatewayStatuses(
    [classParameters, gatewayClass("bulkhead", classParameters), parameters("web/own", own), edge],
    settingsOf({ ...config, gateway: { parameters: defaults } }),
  );
  const plan = statuses.offline.pipeline.plans.get("web/edge");
  const manifests = plan ? manifestsOf(plan, POD_SETTINGS, undefined) : [];
  const specs = Object.fromEntries(manifests.map(({ body }) => [body.kind, body.spec]));
  return { statuses, plan, specs, status: statuses.of(edge) };
}

test("a Gateway's parameters override its class's, and those the controller's", () => {
  const { plan } = layered(
    { logLevel: "info", drainSeconds: 1, concurrency: 1, serviceAnnotations: { a: "1", b: "1" } },
    { drainSeconds: 2, concurrency: 2 },
    { concurrency: 3, serviceAnnotations: { b: "3" }, imagePullSecrets: ["mine"] },
  );
  expect(plan.parameters).toEqual({
    logLevel: "info",
    drainSeconds: 2,
    concurrency: 3,
    serviceAnnotations: { a: "1", b: "3" },
    imagePullSecrets: ["mine"],
  });
});

test.for([
  [{}, ["PodDisruptionBudget", "HorizontalPodAutoscaler"], 4],
  [{ replicas: 1 }, ["PodDisruptionBudget"], 1],
  [{ autoscaling: { enabled: false }, disruptionBudget: { enabled: false } }, [], 2],
])("with %j a Gateway keeps of what it inherits %j", ([own, kinds, replicas]) => {
  const { specs } = layered({ autoscaling: { minReplicas: 4 }, disruptionBudget: {} }, {}, own);
  expect([Object.keys(specs).slice(3), specs.Deployment.replicas]).toEqual([kinds, replicas]);
});

test.for(["image", "priorityClassName"])(
  "a Gateway may repeat the %s that it inherits, and name no other",
  (field) => {
    expect(layered({ [field]: "low" }, {}, { [field]: "low" }).plan.parameters[field]).toBe("low");
    const { plan, status } = layered({ [field]: "low" }, {}, { [field]: "system-node-critical" });
    expect([plan, verdictsIn(status).Accepted]).toEqual([undefined, "False/InvalidParameters"]);
    expect(messageIn(status, "Accepted")).toContain(`spec.${field}, which only a GatewayClass may`);
  },
);

test("the limit on a Gateway's replicas bounds its autoscaler, by default too", () => {
  const limited = (max: number, autoscaling: object) =>
    layered({}, {}, { autoscaling }, { limits: { gatewayReplicas: { max } } }).specs;
  expect(limited(3, {}).HorizontalPodAutoscaler).toMatchObject({ minReplicas: 2, maxReplicas: 3 });
  expect(limited(3, { minReplicas: 50 })).toMatchObject({
    Deployment: { replicas: 3 },
    HorizontalPodAutoscaler: { minReplicas: 3, maxReplicas: 3 },
  });
  expect([limited(0, {}).Deployment.replicas, limited(0, {}).HorizontalPodAutoscaler]).toEqual([
    0,
    undefined,
  ]);
});

test.for([
  [{}, "8"],
  [{ concurrency: 20 }, "20"],
  [{ resources: { limits: { cpu: "1500m", memory: "1Gi" } } }, "2"],
  [{ resources: { limits: { cpu: 16, memory: "100Mi" } } }, "1"],
  [{ resources: {} }, undefined],
])("with %j Envoy has %s workers", ([own, workers]) => {
  const args = layered({}, {}, own).specs.Deployment.template.spec.containers[0].args.join(" ");
  expect(/--concurrency (\d+)/.exec(args)?.[1]).toBe(workers);
});

test.for([
  [{ autoscaling: { minReplicas: 0 } }, "autoscaling.minReplicas"],
  [{ autoscaling: { minReplicas: 5, maxReplicas: 4 } }, "autoscaling.maxReplicas"],
  [{ disruptionBudget: { maxUnavailable: 0 } }, "disruptionBudget.maxUnavailable"],
  [{ disruptionBudget: { maxUnavailable: "0%" } }, "disruptionBudget.maxUnavailable"],
  [{ sidecarResources: { limits: { cpu: "much" } } }, "sidecarResources.limits"],
  [{ topologySpreadConstraints: [{}] }, "topologySpreadConstraints[0].topologyKey"],
  [
    { topologySpreadConstraints: [{ topologyKey: "a", minDomains: 2 }] },
    "topologySpreadConstraints[0].minDomains",
  ],
  [{ topologySpreadConstraints: [{ topologyKey: "a" }, { topologyKey: "a" }] }, "topologySpreadConstraints"],
  [{ priorityClassName: "High" }, "priorityClassName"],
  [{ imagePullPolicy: "always" }, "imagePullPolicy"],
  [{ serviceAnnotations: { "a b": "" } }, "serviceAnnotations"],
  [{ addressAnnotation: "" }, "addressAnnotation"],
  [{ loadBalancerClass: "a/b/c" }, "loadBalancerClass"],
  [{ loadBalancerSourceRanges: ["10.0.0.0/33"] }, "loadBalancerSourceRanges"],
  [{ ipFamilies: ["IPv4", "IPv6"] }, "ipFamilies"],
  [{ ipFamilyPolicy: "DualStack" }, "ipFamilyPolicy"],
  [{ numTrustedHops: -1 }, "numTrustedHops"],
])("%j is refused at %s, in the configuration file too", ([spec, field]) => {
  expect(validateParameters(spec).map((message) => message.split(": ")[0])).toEqual([field]);
  expect(() => settingsOf({ gateway: { parameters: spec } })).toThrow(`gateway.parameters: ${field}: `);
});

test("the configuration file refuses a field that parameters do not have", () => {
  expect(() => settingsOf({ gateway: { parameters: { autoscaling: { max: 3 } } } })).toThrow(
    "gateway.parameters.autoscaling.max: is not a known key",
  );
});

test("the Fall Back record of an earlier release's parameters opens whole", () => {
  const spec = {
    ...{
      replicas: 3,
      concurrency: 0,
      drainSeconds: 5,
      logLevel: "info",
      image: "envoy:1",
      imagePullSecrets: ["a"],
    },
    ...{ serviceType: "NodePort", externalTrafficPolicy: "Cluster", nodeSelector: { a: "b" } },
    ...{ resources: { limits: { cpu: 1 } }, tolerations: [{ operator: "Exists" }] },
  };
  expect([gatewayParametersSpec.parse(spec), validateParameters(spec)]).toEqual([spec, []]);
});

test.for([{ proxyProtocol: true }, { numTrustedHops: 1 }])("Ready waits for Envoy to get %j", (own) => {
  const { statuses } = layered({}, {}, {});
  statuses.apply(service("web/a"), httpRoute("web/site", "web/edge", "site.test", [rule("/", "a")]));
  const contents = () =>
    [...statuses.offline.pipeline.desiredConfigs.entries()].map(([, { content }]) => content);
  const before = contents();
  statuses.apply(parameters("web/own", own));
  expect(contents()).not.toEqual(before);
});

const container = (state: object, lastState = {}) => ({
  containerStatuses: [{ name: "envoy", state, lastState }],
});

test.for([
  [
    {
      conditions: [{ type: "PodScheduled", status: "False", reason: "Unschedulable", message: "0/3 nodes" }],
    },
    "Pod p: Unschedulable: 0/3 nodes",
  ],
  [
    container(
      { waiting: { reason: "CrashLoopBackOff", message: "back-off 10s" } },
      { terminated: { reason: "OOMKilled", exitCode: 137 } },
    ),
    "Pod p: container envoy: CrashLoopBackOff: it last ended with OOMKilled, exit code 137",
  ],
  [
    container({ waiting: { reason: "CreateContainerConfigError", message: "runs as root" } }),
    "Pod p: container envoy: CreateContainerConfigError: runs as root",
  ],
  [container({ waiting: { reason: "ContainerCreating" } }), undefined],
  [container({ running: {} }, { terminated: { exitCode: 1 } }), undefined],
])("a Pod with the status %j fails as %s", ([status, message]) => {
  expect(failureOf({ metadata: { name: "p" }, status })?.message).toBe(message);
});
