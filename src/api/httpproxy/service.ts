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
    .describe(
      "This Service's share of the requests. If no Service has a weight, all get the same share. Otherwise one with weight 0 gets nothing.",
    ),
  protocol: z
    .enum(["h2", "h2c", "tls"])
    .optional()
    .describe(
      "`h2` is HTTP/2 with TLS, `h2c` is HTTP/2 without TLS, and `tls` is HTTP/1.1 with TLS. If absent, the Service decides.",
    ),
  validation: upstreamValidation
    .optional()
    .describe("How to verify the backend's certificate. Without this, Envoy accepts any certificate."),
  mirror: flag(
    "Sends this Service copies of the requests, and discards its responses. `weight` is then the percentage to copy.",
  ),
  healthPort: portNumber.optional().describe("The Service's port for health checks, if it is not `port`."),
  requestHeadersPolicy: headersPolicy
    .optional()
    .describe("Edits the headers of requests that go to this Service."),
  responseHeadersPolicy: headersPolicy
    .optional()
    .describe("Edits the headers of responses that come from this Service."),
  cookieRewritePolicies: optionalList(cookieRewritePolicy, "Edits the cookies that this Service sets."),
  slowStartPolicy: slowStartPolicy
    .optional()
    .describe("Raises a new endpoint's share of the requests gradually."),
});
export type ServiceSpec = z.infer<typeof serviceSpec>;
