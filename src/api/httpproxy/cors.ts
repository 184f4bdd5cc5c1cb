import { z } from "zod";
import { durationOr, flag, nonEmptyList, text } from "../fields.ts";

const tokens = nonEmptyList(text({ pattern: "^[a-zA-Z0-9!#$%&'*+.^_`|~-]+$" }));

export const corsPolicy = z.object({
  allowOrigin: nonEmptyList(z.string()).describe(
    "The origins that may send requests: `*`, exact origins or RE2 expressions.",
  ),
  allowMethods: tokens.describe("The methods that other origins may use."),
  allowHeaders: tokens.optional().describe("The request headers that other origins may send."),
  exposeHeaders: tokens.optional().describe("The response headers that scripts of other origins may read."),
  allowCredentials: flag("Lets other origins send cookies and other credentials."),
  allowPrivateNetwork: flag("Lets a public page call this host on a private network."),
  maxAge: durationOr("0")
    .optional()
    .describe("How long a browser may cache the answer to a preflight request. `0` turns that off."),
});
export type CORSPolicy = z.infer<typeof corsPolicy>;
