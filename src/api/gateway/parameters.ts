/* The CRD checks only types. A wrong value is reported in the status of the Gateway or GatewayClass that refers to it. */
import { z } from "zod";
import { int32, int64, optionalList, optionalText } from "../fields.ts";
import { textMap } from "./references.ts";

const quantities = z.record(
  z.string(),
  z.union([z.string(), z.number()]).meta({ "x-kubernetes-int-or-string": true }),
);

const toleration = z.object({
  key: optionalText("The taint's key. Without it, and with `Exists`, every taint."),
  operator: optionalText("`Equal` or `Exists`."),
  value: optionalText("The taint's value, for `Equal`."),
  effect: optionalText("`NoSchedule`, `PreferNoSchedule` or `NoExecute`. Without it, all three."),
  tolerationSeconds: int64().optional().describe("How long a Pod stays under a `NoExecute` taint."),
});

/** Fall Back records store this spec, so never remove a field. */
export const gatewayParametersSpec = z
  .object({
    replicas: int32().optional().describe("How many Envoys. The default is 2."),
    resources: z
      .object({
        requests: quantities.optional().describe("What each Envoy is promised."),
        limits: quantities.optional().describe("What each may use at most."),
      })
      .optional()
      .describe(
        "Of `cpu`, `memory` and `ephemeral-storage`. The default requests 100m and 128Mi, with a limit of 1Gi. Envoy sheds load to stay below its memory limit.",
      ),
    serviceType: optionalText("`LoadBalancer` (the default), `NodePort` or `ClusterIP`."),
    externalTrafficPolicy: optionalText(
      "`Local` (the default), which keeps the client's address, or `Cluster`.",
    ),
    nodeSelector: textMap.optional().describe("The labels that a node must have."),
    tolerations: optionalList(toleration, "The taints that a node may have."),
    logLevel: optionalText(
      "Envoy's own: `trace`, `debug`, `info`, `warn` (the default), `error`, `critical` or `off`.",
    ),
    concurrency: int32()
      .optional()
      .describe("Each Envoy's worker threads. The default, 0, leaves the choice to Envoy."),
    drainSeconds: int32()
      .optional()
      .describe(
        "How long a stopping Envoy goes on taking connections, for the load balancer to notice. The default is 15.",
      ),
    image: optionalText("Envoy's image. Only a GatewayClass may set it."),
    imagePullSecrets: optionalList(
      z.string(),
      "Secrets in each Gateway's namespace. Only a GatewayClass may set them.",
    ),
  })
  .describe("Each field that a Gateway's parameters set replaces that of its class's.");
export type GatewayParametersSpec = z.infer<typeof gatewayParametersSpec>;
