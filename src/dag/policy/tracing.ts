import type { PolicyValue } from "../../model/index.ts";
import type { PolicyDescriptor } from "./descriptor.ts";

export const tracing: PolicyDescriptor<PolicyValue<"tracing">> = {
  name: "tracing",
  fields: ["tracingPolicy"],
  controlsAccess: false,
  read({ tracingPolicy: { overallSampling, operationName } = {} }, { settings }) {
    if (!settings.envoy.extensionServices.tracing) return undefined;
    return {
      ...(overallSampling !== undefined && { samplingPercent: Math.min(Number(overallSampling) || 0, 100) }),
      ...(operationName && { operation: [{ text: operationName }] }),
    };
  },
  combine: (outer, inner) => ({ ...outer, ...inner }),
  warnIfIgnored(_spec, { envoy }, findings) {
    if (envoy.extensionServices.tracing) return;
    findings
      .at("tracingPolicy")
      .warn("SpecError/IgnoredField", "has no effect, because the administrator has no tracing");
  },
  describe: ({ samplingPercent }) =>
    samplingPercent === undefined
      ? "requests are traced as configured"
      : `${samplingPercent}% of requests are traced`,
};
