import { z } from "zod";
import { nonEmptyText, portNumber, text } from "../fields.ts";
import { upstreamValidation } from "../httpproxy/upstream-tls.ts";

const service = z.object({
  name: nonEmptyText.describe("The Service's name."),
  namespace: nonEmptyText
    .optional()
    .describe("Its namespace, if it is not this one. A ReferenceGrant there must allow it."),
  port: portNumber.describe("The Service's port."),
});

/** How a policy names a server that Envoy calls. */
export const serverFields = {
  service: service.optional().describe("The server, as a Service. Give this or `url`."),
  url: text({ minLength: 1, maxLength: 2048 })
    .optional()
    .describe(
      "The server, as a URL. Unless it is that of a Service in this namespace, the administrator's `limits` must allow it.",
    ),
  validation: upstreamValidation
    .optional()
    .describe("Which certificate the server must present. It overrides a BackendTLSPolicy."),
};
export type ServerSpec = z.infer<z.ZodObject<typeof serverFields>>;
