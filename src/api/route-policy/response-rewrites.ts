import { z } from "zod";
import { text } from "../fields.ts";

const part = text({ minLength: 1, maxLength: 1024 });

function replacement(description: string) {
  return z
    .object({
      from: part.describe("What the backend writes."),
      to: part.describe("What the client gets instead."),
    })
    .optional()
    .describe(description);
}

export const responseRewritePolicy = z
  .object({
    location: replacement("Replaces the beginning of the URL in `Location` and `Refresh`."),
    cookieDomain: replacement(
      "Replaces the `Domain` of any cookie. Letter case and a leading dot are ignored.",
    ),
    cookiePath: replacement("Replaces the beginning of the `Path` of any cookie."),
  })
  .optional()
  .describe(
    "Rewrites redirects and cookies, for a backend that does not know the address under which clients reach it.",
  );
