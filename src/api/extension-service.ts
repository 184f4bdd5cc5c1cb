import { z } from "zod";
import { conditions } from "./conditions.ts";
import { int32, int64, integer, nonEmptyList } from "./fields.ts";
import { readSpecified, type Specified } from "./gateway/index.ts";
import { loadBalancerPolicy } from "./httpproxy/balancing.ts";
import { timeoutPolicy } from "./httpproxy/timeouts.ts";
import { upstreamValidation } from "./httpproxy/upstream-tls.ts";
import { fieldsOf } from "./lenient.ts";

const target = z.object({
  name: z.string().describe("A Service in this namespace."),
  port: integer({ minimum: 1, maximum: 65_536 }).describe("One of the Service's ports, by number."),
  weight: int32().optional().describe("Its share of the calls. With no weights all endpoints share alike."),
});

export const circuitBreakerPolicy = z.object({
  maxConnections: int32().optional().describe("The most connections from one Envoy."),
  perHostMaxConnections: int32().optional().describe("The most connections from one Envoy to one endpoint."),
  maxPendingRequests: int32().optional().describe("The most calls that may wait for a connection."),
  maxRequests: int32().optional().describe("The most calls in flight."),
  maxRetries: int32().optional().describe("The most retries in flight."),
});

export const extensionServiceSpec = z
  .object({
    services: nonEmptyList(target).describe("Where the server runs."),
    protocol: z
      .enum(["h2", "h2c", "http/1.1"])
      .optional()
      .describe(
        "HTTP/2 with TLS (the default) or without, or HTTP/1.1, which has TLS only beside `validation`.",
      ),
    protocolVersion: z.enum(["v3"]).optional().describe("The version of Envoy's API that the server speaks."),
    validation: upstreamValidation
      .optional()
      .describe("How to verify the server's certificate. Without this, Envoy accepts any certificate."),
    loadBalancerPolicy: loadBalancerPolicy
      .optional()
      .describe("How an endpoint is chosen. Nothing is hashed here."),
    timeoutPolicy: timeoutPolicy
      .optional()
      .describe("`response` bounds each authorization or rate limit call."),
    circuitBreakerPolicy: circuitBreakerPolicy
      .optional()
      .describe("Limits on what one Envoy sends to the server at once."),
  })
  .describe("Where the server runs, and how Envoy calls it.");
export type ExtensionServiceSpec = z.infer<typeof extensionServiceSpec>;

export const extensionServiceStatus = z
  .object({
    observedGeneration: int64()
      .optional()
      .describe("The generation of the object that this status is about, or -1 before Bulkhead has seen it."),
    conditions: conditions
      .optional()
      .describe("`Valid` lists every fault. `Ready` says that Envoy has it, with endpoints."),
  })
  .describe("Whether Envoy can call the server.");

/** The CRD lets the whole spec be absent. */
export function readExtensionService(raw: unknown): Specified<ExtensionServiceSpec> {
  return readSpecified(extensionServiceSpec, {
    ...fieldsOf(raw),
    spec: fieldsOf(raw).spec ?? { services: [] },
  });
}
