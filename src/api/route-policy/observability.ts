import { z } from "zod";
import { text } from "../fields.ts";
import { routeSpec } from "../httpproxy/route.ts";

const ofHTTPProxy = routeSpec.shape.tracingPolicy.unwrap();

export const observabilityFields = {
  tracingPolicy: z
    .object({
      overallSampling: ofHTTPProxy.shape.overallSampling
        .optional()
        .describe("The percentage of requests that are traced, such as `0.5`. As configured if absent."),
      operationName: text({ minLength: 1, maxLength: 256 })
        .optional()
        .describe("The name of a request's span."),
    })
    .optional()
    .describe("How requests are traced, if the administrator has tracing."),
  accessLogPolicy: z
    .object({ disabled: z.boolean().describe("Leaves the requests out. `false` undoes a broader policy's.") })
    .optional()
    .describe("Whether requests are written to Envoy's access logs."),
};
