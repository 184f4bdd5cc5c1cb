import { z } from "zod";
import { labelSelector } from "../label-selector.ts";
import { matchCondition } from "./match.ts";

export const parentReference = z.object({
  name: z.string().describe("The parent HTTPProxy: a root, or a child that has a place under one."),
  namespace: z.string().optional().describe("The parent's namespace, if it is not this one."),
});

export const grantSpec = z.object({
  namespaces: z.array(z.string()).optional().describe("The namespaces that may attach. `*` stands for all."),
  namespaceSelector: labelSelector.optional().describe("Namespaces with these labels may attach too."),
  conditions: z
    .array(matchCondition)
    .optional()
    .describe("Inherited by the children, as from an include. They cannot serve outside these."),
});
export type GrantSpec = z.infer<typeof grantSpec>;
