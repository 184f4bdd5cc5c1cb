import type { ClientCertificate } from "../../model/index.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { clientRequirement } from "./layer.ts";

const DESCRIPTIONS = {
  required: "a valid client certificate, or 400",
  optional: "a valid client certificate or none",
  unverified: "any client certificate or none",
} as const;

/** Only an Ingress's annotations set it. An HTTPProxy and a Gateway validate clients in the handshake. */
export const clientCertificate: PolicyDescriptor<ClientCertificate> = {
  name: "a client certificate",
  fields: [],
  controlsAccess: true,
  requirements: ({ trust, mode, subjectRegex }) => [
    clientRequirement(clientCertificate.name, [trust, mode, subjectRegex]),
  ],
  describe: ({ mode, subjectRegex }) => DESCRIPTIONS[mode] + (subjectRegex ? "; its subject must match" : ""),
};
