import { z } from "zod";
import { nonEmptyText } from "../fields.ts";

export const headerValue = z.object({
  name: nonEmptyText.describe("The header's name."),
  value: nonEmptyText.describe("The header's value."),
});
export type HeaderValue = z.infer<typeof headerValue>;

export const headersPolicy = z.object({
  set: z.array(headerValue).optional().describe("Headers to write, in place of any with the same name."),
  remove: z.array(z.string()).optional().describe("Names of headers to take out."),
});
export type HeadersPolicy = z.infer<typeof headersPolicy>;
