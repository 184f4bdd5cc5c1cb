import { z } from "zod";
import { durationOr, flag, nonEmptyList, text } from "../fields.ts";

const tokens = nonEmptyList(text({ pattern: "^[a-zA-Z0-9!#$%&'*+.^_`|~-]+$" }));

export const corsPolicy = z.object({
  allowOrigin: nonEmptyList(z.string()).describe("Who may call: `*`, exact origins or RE2 expressions."),
  allowMethods: tokens.describe("The methods that they may use."),
  allowHeaders: tokens.optional().describe("The request headers that they may send."),
  exposeHeaders: tokens.optional().describe("The response headers that their scripts may read."),
  allowCredentials: flag("Lets them send cookies and other credentials."),
  allowPrivateNetwork: flag("Lets a public page call this host on a private network."),
  maxAge: durationOr("0")
    .optional()
    .describe("How long a browser may remember a preflight. `0` is not at all."),
});
export type CORSPolicy = z.infer<typeof corsPolicy>;
