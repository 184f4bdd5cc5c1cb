import { z } from "zod";
import { nonEmptyText, optionalList } from "../fields.ts";

const replacePrefix = z.object({
  prefix: nonEmptyText
    .optional()
    .describe(
      "This entry applies where the route's whole prefix, with all that it inherits, is this text. An entry without a prefix applies everywhere else.",
    ),
  replacement: nonEmptyText.describe("What the backend sees in place of the prefix."),
});

export const pathRewritePolicy = z.object({
  replacePrefix: optionalList(replacePrefix, "Replacements for the matched prefix."),
});
