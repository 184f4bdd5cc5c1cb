import { z } from "zod";
import { duration, nonEmptyText, optionalText } from "../fields.ts";

const cookie = z.object({
  name: optionalText("The cookie's name. If absent, each route has a name of its own."),
  path: optionalText("The cookie's Path. The default is `/`."),
  lifetimeType: optionalText(
    "`Session` (the default) ends with the browser. `Permanent` has `absoluteTimeout` as its Max-Age.",
  ),
  domain: optionalText("The cookie's Domain."),
  sameSite: z.enum(["Strict", "Lax", "None"]).optional().describe("The cookie's SameSite."),
  secure: z
    .boolean()
    .optional()
    .describe("Whether the cookie is Secure. If absent, it is Secure on HTTPS only."),
});

/** Gateway API's type of this name, with some more fields. */
export const sessionPersistence = z.object({
  type: optionalText("What carries the session: `Cookie` (the default) or `Header`."),
  cookie: cookie.optional().describe("The cookie that carries the session, for the type `Cookie`."),
  header: z
    .object({ name: nonEmptyText.describe("Responses have this header, and the client sends it back.") })
    .optional()
    .describe("The header that carries the session, for the type `Header`."),
  absoluteTimeout: duration.optional().describe("How long a session lasts. For ever, if absent."),
  idleTimeout: duration.optional().describe("How long a session lasts with no request. For ever, if absent."),
});
export type SessionPersistenceSpec = z.infer<typeof sessionPersistence>;
