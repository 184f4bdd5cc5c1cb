/* What ingress-nginx does by default. No field sets these: the other APIs have header policies. */
import type { PolicyValue } from "../../model/index.ts";
import { FORWARDING, type PolicyDescriptor } from "./descriptor.ts";

export const forwardedHeaders: PolicyDescriptor<PolicyValue<"forwardedHeaders">> = {
  name: "forwarded headers",
  fields: [],
  ...FORWARDING,
  describe: () => "the backend gets X-Real-IP and the X-Forwarded headers of ingress-nginx",
};

export const hsts: PolicyDescriptor<PolicyValue<"hsts">> = {
  name: "HSTS",
  fields: [],
  controlsAccess: false,
  describe: () => "responses on HTTPS get Strict-Transport-Security",
};

export const uncompressed: PolicyDescriptor<true> = {
  name: "no compression",
  fields: [],
  ...FORWARDING,
  describe: () => "responses are not compressed",
};
