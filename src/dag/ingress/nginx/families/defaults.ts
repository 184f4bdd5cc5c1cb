/* What ingress-nginx does to every request, with no annotation. */
import type { Family } from "../family.ts";

export const defaults: Family = {
  rows: {},
  parse: (_annotations, { config, settings }) => ({
    policy: {
      websockets: "byDefault",
      forwardedHeaders: {
        trustsProxy: config.useForwardedHeaders || settings.envoy.trustedHops > 0,
        appendsAddress: config.useForwardedHeaders && config.computeFullForwardedFor,
        dropsUnderscores: !config.allowsUnderscores,
      },
      ...(config.hsts && { hsts: { value: config.hsts, onlyOn: "https" } }),
      ...(!config.compresses && { uncompressed: true }),
    },
  }),
};
