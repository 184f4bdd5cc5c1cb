import { z } from "zod";
import { nonEmptyText, optionalList } from "../fields.ts";

export const headerValue = z.object({
  name: nonEmptyText.describe("The header's name."),
  value: nonEmptyText.describe("The header's value."),
});
export type HeaderValue = z.infer<typeof headerValue>;

export const headersPolicy = z.object({
  set: optionalList(headerValue, "Headers to write, in place of any with the same name."),
  remove: optionalList(z.string(), "The names of headers to remove."),
});
export type HeadersPolicy = z.infer<typeof headersPolicy>;
