import { z } from "zod";
import { nonEmptyText } from "../fields.ts";

const replacePrefix = z.object({
  prefix: nonEmptyText
    .optional()
    .describe("Use this entry where the route's prefix, with all it inherits, is this. Elsewhere if absent."),
  replacement: nonEmptyText.describe("What the backend sees in place of the prefix."),
});

export const pathRewritePolicy = z.object({
  replacePrefix: z.array(replacePrefix).optional().describe("Replacements for the matched prefix."),
});
