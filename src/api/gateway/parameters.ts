/* The CRD checks only types. A wrong value is reported in the status of the Gateway or GatewayClass that refers to it. */
import { z } from "zod";
import { flag, int32, int64, optionalList, optionalText } from "../fields.ts";
import { textMap } from "./references.ts";

const intOrString = z.union([z.string(), z.number()]).meta({ "x-kubernetes-int-or-string": true });
const quantities = z.record(z.string(), intOrString);

const resources = z.object({
  requests: quantities.optional().describe("What the container is promised."),
  limits: quantities.optional().describe("What it may use at most."),
});

const toleration = z.object({
  key: optionalText("The taint's key. Without it, and with `Exists`, every taint."),
  operator: optionalText("`Equal` or `Exists`."),
  value: optionalText("The taint's value, for `Equal`."),
  effect: optionalText("`NoSchedule`, `PreferNoSchedule` or `NoExecute`. Without it, all three."),
  tolerationSeconds: int64().optional().describe("How long a Pod stays under a `NoExecute` taint."),
});

const spreadConstraint = z.object({
  topologyKey: optionalText(
    "The node label to spread over, such as `topology.kubernetes.io/zone`. It is required.",
  ),
  maxSkew: int32().optional().describe("By how many Pods two domains may differ. The default is 1."),
  whenUnsatisfiable: optionalText("`ScheduleAnyway` (the default) or `DoNotSchedule`."),
  minDomains: int32()
    .optional()
    .describe("Over how many domains the Pods must spread, with `DoNotSchedule`."),
  nodeAffinityPolicy: optionalText(
    "`Honor` (the default) counts only the nodes that `nodeSelector` allows. `Ignore` counts all.",
  ),
  nodeTaintsPolicy: optionalText(
    "`Honor` counts only the nodes whose taints are tolerated. `Ignore` (the default) counts all.",
  ),
});

const autoscaling = z.object({
  enabled: flag("Set it to false to switch off autoscaling that is inherited. The default is true."),
  minReplicas: int32().optional().describe("The fewest Envoys. The default is 2."),
  maxReplicas: int32().optional().describe("The most Envoys. The default is 10."),
  targetCPUUtilizationPercentage: int32()
    .optional()
    .describe("The share of its CPU request that an Envoy should use, on average. The default is 70."),
});

const disruptionBudget = z.object({
  enabled: flag("Set it to false to do without a budget that is inherited. The default is true."),
  maxUnavailable: intOrString
    .optional()
    .describe(
      "How many Envoys may be evicted at once: a number, or a percentage such as `25%`. The default is 1. It cannot be 0, which would keep nodes from being drained.",
    ),
});

const scaling = {
  replicas: int32()
    .optional()
    .describe(
      "How many Envoys. The default is 2. It switches off autoscaling that is inherited, and gives way to an autoscaler of your own.",
    ),
  autoscaling: autoscaling
    .optional()
    .describe("Makes a HorizontalPodAutoscaler, which takes the place of `replicas`."),
  disruptionBudget: disruptionBudget.optional().describe("Makes a PodDisruptionBudget."),
};

const pods = {
  resources: resources
    .optional()
    .describe(
      "Envoy's `cpu`, `memory` and `ephemeral-storage`. Without the chart, the default requests 100m and 128Mi, with a limit of 1Gi. Envoy sheds load to stay below its memory limit.",
    ),
  sidecarResources: resources
    .optional()
    .describe("The same for the sidecar. The default requests 50m and 96Mi, with a limit of 256Mi."),
  nodeSelector: textMap
    .optional()
    .describe("The labels that a node must have. `kubernetes.io/os: linux` is added."),
  tolerations: optionalList(toleration, "The taints that a node may have."),
  topologySpreadConstraints: optionalList(
    spreadConstraint,
    "How this Gateway's Pods are spread. The default is over nodes and zones, where that is possible. An empty list asks for nothing.",
  ),
  priorityClassName: optionalText("The Pods' PriorityClass. A Gateway's own parameters may not change it."),
  logLevel: optionalText(
    "Envoy's own: `trace`, `debug`, `info`, `warn` (the default), `error`, `critical` or `off`.",
  ),
  concurrency: int32()
    .optional()
    .describe(
      "Each Envoy's worker threads. The default, 0, is its CPU limit rounded up, and at most one for each 128Mi of its memory limit.",
    ),
  drainSeconds: int32()
    .optional()
    .describe(
      "How long a stopping Envoy goes on taking connections, for the load balancer to notice. The default is 15.",
    ),
  image: optionalText("Envoy's image. A Gateway's own parameters may not change it."),
  imagePullPolicy: optionalText("For Envoy's image: `Always`, `IfNotPresent` or `Never`."),
  sidecarImagePullPolicy: optionalText("The same for the sidecar's image."),
  imagePullSecrets: optionalList(
    z.string(),
    "The names of Secrets in each Gateway's own namespace. Bulkhead does not copy them there.",
  ),
};

const service = {
  serviceType: optionalText("`LoadBalancer` (the default), `NodePort` or `ClusterIP`."),
  serviceAnnotations: textMap
    .optional()
    .describe(
      "Annotations for the Service alone, so a change rolls no Pod. They add to those that are inherited, key by key.",
    ),
  externalTrafficPolicy: optionalText(
    "`Local` (the default), which keeps the client's address, or `Cluster`.",
  ),
  loadBalancerClass: optionalText(
    "Which load balancer controller serves the Service. A Service that exists keeps its class.",
  ),
  loadBalancerSourceRanges: optionalList(
    z.string(),
    "The CIDR ranges from which the load balancer takes clients.",
  ),
  ipFamilyPolicy: optionalText("`SingleStack` (the default), `PreferDualStack` or `RequireDualStack`."),
  ipFamilies: optionalList(
    z.string(),
    "`IPv4`, `IPv6`, or both in order. The default is the cluster's. A Service that exists keeps its first family.",
  ),
  addressAnnotation: optionalText(
    "The Service annotation that gets the Gateway's `addresses`, with commas between them, such as `metallb.io/loadBalancerIPs`. Without it, the first address goes into `loadBalancerIP`.",
  ),
};

const clients = {
  proxyProtocol: flag(
    "Whether every TCP connection starts with a PROXY protocol header from the load balancer. The default is the controller's `--use-proxy-protocol`.",
  ),
  numTrustedHops: int32()
    .optional()
    .describe(
      "How many proxies in front of Envoy add to `X-Forwarded-For`. The default is the controller's `network.num-trusted-hops`.",
    ),
};

/** Fall Back records store this spec, so never remove a field, and never add one that is required. */
export const gatewayParametersSpec = z
  .object({ ...scaling, ...pods, ...service, ...clients })
  .describe(
    "Each field that a Gateway's parameters set replaces that of its class's, and each of those replaces that of the controller's `gateway.parameters`.",
  );
export type GatewayParametersSpec = z.infer<typeof gatewayParametersSpec>;

export type Autoscaling = Required<Omit<z.infer<typeof autoscaling>, "enabled">>;

/** With its defaults filled in, or undefined if it is off. A default never contradicts the other bound. */
export function autoscalingOf({ autoscaling: written }: GatewayParametersSpec): Autoscaling | undefined {
  if (!written || written.enabled === false) return undefined;
  const minReplicas = written.minReplicas ?? Math.min(2, written.maxReplicas ?? 2);
  const { maxReplicas = Math.max(10, minReplicas), targetCPUUtilizationPercentage = 70 } = written;
  return { minReplicas, maxReplicas, targetCPUUtilizationPercentage };
}
