import { z } from "zod";
import { DNS_NAME, text } from "../fields.ts";

/** DEL and the 32 control characters, as escapes for a character class. */
const CONTROLS = [0x7f, ...Array(0x20).keys()]
  .map((code) => `\\x${code.toString(16).padStart(2, "0")}`)
  .join("");

const SEPARATORS = String.raw`()<>@,;:\\"\/[\]?={} \t`;

function cookieText(pattern: string): z.ZodString {
  return text({ minLength: 1, maxLength: 4096, pattern });
}

export const cookieRewritePolicy = z.object({
  name: cookieText(`^[^${SEPARATORS}${CONTROLS}]+$`).describe(
    "The cookie whose Set-Cookie header is edited.",
  ),
  pathRewrite: z
    .object({ value: cookieText(`^[^;${CONTROLS}]+$`).describe("The new path.") })
    .optional()
    .describe("Sets the cookie's Path."),
  domainRewrite: z
    .object({ value: cookieText(`^${DNS_NAME}$`).describe("The new domain.") })
    .optional()
    .describe("Sets the cookie's Domain."),
  secure: z.boolean().optional().describe("True adds Secure, false removes it, absent leaves it."),
  sameSite: z.enum(["Strict", "Lax", "None"]).optional().describe("Sets the cookie's SameSite."),
});
export type CookieRewritePolicy = z.infer<typeof cookieRewritePolicy>;
