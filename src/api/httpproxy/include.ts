import { z } from "zod";
import { matchCondition } from "./match.ts";

export const proxyReference = z.object({
  name: z.string().describe("The child HTTPProxy. It must not be a root."),
  namespace: z.string().optional().describe("The child's namespace, if it is not this one."),
});

export const includeSpec = proxyReference.extend({
  conditions: z
    .array(matchCondition)
    .optional()
    .describe("Inherited by everything in the child. A prefix goes in front of the child's paths."),
});
export type IncludeSpec = z.infer<typeof includeSpec>;
