import type { PolicyDescriptor } from "./descriptor.ts";

export const websockets: PolicyDescriptor<true> = {
  name: "websockets",
  fields: ["enableWebsockets"],
  controlsAccess: false,
  needsBackends: true,
  describe: () => "websockets are allowed",
};
