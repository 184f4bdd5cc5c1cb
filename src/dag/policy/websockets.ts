import type { PolicyDescriptor } from "./descriptor.ts";
import { FORWARDING } from "./descriptor.ts";

export const websockets: PolicyDescriptor<true> = {
  name: "websockets",
  fields: ["enableWebsockets"],
  ...FORWARDING,
  describe: () => "websockets are allowed",
};
