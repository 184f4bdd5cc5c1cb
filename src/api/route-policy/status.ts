import { z } from "zod";
import { conditions } from "../conditions.ts";
import { int64, optionalText } from "../fields.ts";
import { MAX_ANCESTORS } from "../gateway/policy.ts";

const ancestor = z.object({
  ancestorRef: z
    .object({
      group: optionalText("Its API group."),
      kind: optionalText("Gateway, HTTPProxy or Ingress."),
      namespace: optionalText("Its namespace."),
      name: z.string().describe("Its name."),
      sectionName: optionalText("One of its listeners."),
    })
    .describe("The object under which the policy applies."),
  controllerName: z.string().describe("The controller that wrote this entry."),
  conditions: conditions.optional().describe("Whether the policy applies there, and works."),
});

export const routePolicyStatus = z
  .object({
    observedGeneration: int64().optional().describe("The generation that the conditions are about."),
    conditions: conditions.optional().describe("`Accepted`, `ResolvedRefs` and `Ready`."),
    ancestors: z
      .array(ancestor)
      .meta({ maxItems: MAX_ANCESTORS })
      .optional()
      .describe("An entry for each Gateway, HTTPProxy or Ingress that the policy affects."),
  })
  .describe("Whether the object is accepted and in effect. Bulkhead writes this.");
