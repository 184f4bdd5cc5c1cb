import type { PolicyValue } from "../../model/index.ts";
import type { PolicyDescriptor } from "./descriptor.ts";

export const tracing: PolicyDescriptor<PolicyValue<"tracing">> = {
  name: "trace sampling",
  fields: ["tracingPolicy"],
  controlsAccess: false,
  read: ({ tracingPolicy }, { settings }) =>
    settings.envoy.extensionServices.tracing && {
      samplingPercent: Math.min(Number(tracingPolicy?.overallSampling) || 0, 100),
    },
  warnIfIgnored(_spec, { envoy }, findings) {
    if (envoy.extensionServices.tracing) return;
    findings
      .at("tracingPolicy")
      .warn("SpecError/IgnoredField", "has no effect, because the administrator has no tracing");
  },
  describe: ({ samplingPercent }) => `${samplingPercent}% of requests are traced`,
};
