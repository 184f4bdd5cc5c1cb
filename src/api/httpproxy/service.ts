import { z } from "zod";
import { flag, int64, optionalList, portNumber } from "../fields.ts";
import { slowStartPolicy } from "./balancing.ts";
import { cookieRewritePolicy } from "./cookies.ts";
import { headersPolicy } from "./headers.ts";
import { upstreamValidation } from "./upstream-tls.ts";

export const serviceSpec = z.object({
  name: z.string().describe("A Service in this namespace."),
  port: portNumber.describe("One of the Service's ports, by number."),
  weight: int64({ minimum: 0 })
    .optional()
    .describe("Its share of requests. With no weights all share alike; otherwise 0 gets nothing."),
  protocol: z
    .enum(["h2", "h2c", "tls"])
    .optional()
    .describe("HTTP/2 with TLS, HTTP/2 without, or HTTP/1.1 with TLS. If absent, the Service decides."),
  validation: upstreamValidation
    .optional()
    .describe("How to verify the backend's certificate. Without this, any is taken."),
  mirror: flag("Gets copies of requests, and its answers are dropped. `weight` is then a percentage."),
  healthPort: portNumber.optional().describe("The Service's port for health checks, if it is not `port`."),
  requestHeadersPolicy: headersPolicy.optional().describe("Edits requests that go to this Service."),
  responseHeadersPolicy: headersPolicy.optional().describe("Edits answers that come from this Service."),
  cookieRewritePolicies: optionalList(cookieRewritePolicy, "Edits cookies that it sets."),
  slowStartPolicy: slowStartPolicy.optional().describe("Eases new endpoints into traffic."),
});
export type ServiceSpec = z.infer<typeof serviceSpec>;
