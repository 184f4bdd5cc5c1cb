import { z } from "zod";
import { gatewayParametersSpec } from "../../api/index.ts";
import { defaultSettings } from "../defaults.ts";
import { validateParameters } from "../gateway-parameters.ts";
import { key, reference, section, strictly } from "./fields.ts";

const parameters = strictly(gatewayParametersSpec).superRefine((spec, context) => {
  for (const message of validateParameters(spec)) context.addIssue({ code: "custom", message });
});

export const gateways = section({
  controllerName: key(
    z
      .string()
      .regex(/^[a-z0-9][-.a-z0-9]*\/\S+$/, "must be a domain and a path, such as example.com/edge")
      .default(defaultSettings.gateway.controllerName),
    "GatewayClasses with this `controllerName` are ours.",
    "Each installation in a cluster needs its own.",
  ),
  gatewayRef: reference(
    "A Gateway that the Envoys of HTTPProxies serve, and that gets none of its own.",
    "Set it to move from HTTPProxy to Gateway API behind one address.",
  ),
  parameters: key(
    parameters.optional(),
    "The defaults for every Gateway's own Envoys, as the spec of a GatewayParameters. A GatewayClass's and a Gateway's parameters override them.",
    "The chart fills it from its `envoy` values. Set what your load balancer needs, such as `serviceAnnotations`.",
  ),
  podSecurityContext: key(
    z.record(z.string(), z.unknown()).optional(),
    "The `securityContext` of the Pods of Gateways, as in a Pod's spec. It replaces the default as a whole.",
    "The chart sets it. On OpenShift it must have no user or group id.",
    "User and group 65532, and the runtime's seccomp profile",
  ),
});
