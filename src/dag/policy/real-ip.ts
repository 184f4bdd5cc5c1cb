import type { RealIp } from "../../model/index.ts";
import type { PolicyDescriptor } from "./descriptor.ts";

/** Only ingress-nginx's ConfigMap sets it. The other APIs have `network.num-trusted-hops`. */
export const realIp: PolicyDescriptor<RealIp> = {
  name: "the client's address",
  fields: [],
  controlsAccess: false,
  describe: ({ header }) => `the client is the last address in ${header} that is not a trusted proxy's`,
};
