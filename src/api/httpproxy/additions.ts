import { z } from "zod";
import { text } from "../fields.ts";

export const PERCENTAGE = "^(100(\\.0*)?|[0-9]?[0-9](\\.[0-9]*)?)$";

/** Two fields of both hosts and routes that Contour's HTTPProxy does not have. */
export const addedPolicyFields = {
  luaPolicy: z
    .object({
      script: text({ minLength: 1, maxLength: 65_536 }).describe(
        "Defines `envoy_on_request`, `envoy_on_response` or both.",
      ),
    })
    .optional()
    .describe(
      "Runs Lua on each request, if the administrator allows it. A host's script runs before a route's.",
    ),
  tracingPolicy: z
    .object({
      overallSampling: text({ pattern: PERCENTAGE }).describe(
        "The percentage of requests that are traced, such as `0.5`.",
      ),
    })
    .optional()
    .describe("Overrides the configured sampling. A route's overrides its host's."),
};
