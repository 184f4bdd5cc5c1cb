/* What only ingress-nginx's classes ask for. No field sets the headers: the other APIs have header policies. */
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

export const successHeaders: PolicyDescriptor<PolicyValue<"successHeaders">> = {
  name: "headers for successful responses",
  fields: [],
  controlsAccess: false,
  describe: () => "responses that are no errors get more headers",
};

export const uncompressed: PolicyDescriptor<true> = {
  name: "no compression",
  fields: ["disableCompression"],
  ...FORWARDING,
  readRoutePolicy: (spec) => spec.disableCompression,
  describe: () => "responses are not compressed",
};
