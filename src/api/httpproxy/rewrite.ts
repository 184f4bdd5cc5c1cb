import { z } from "zod";
import { nonEmptyText, optionalList } from "../fields.ts";

const replacePrefix = z.object({
  prefix: nonEmptyText
    .optional()
    .describe("Use this entry where the route's prefix, with all it inherits, is this. Elsewhere if absent."),
  replacement: nonEmptyText.describe("What the backend sees in place of the prefix."),
});

export const pathRewritePolicy = z.object({
  replacePrefix: optionalList(replacePrefix, "Replacements for the matched prefix."),
});
