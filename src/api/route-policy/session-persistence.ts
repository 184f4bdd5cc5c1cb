import { z } from "zod";
import { duration, nonEmptyText, optionalText } from "../fields.ts";

const cookie = z.object({
  name: optionalText("Its name. If absent, each route has a name of its own."),
  path: optionalText("Its Path. `/` if absent."),
  lifetimeType: optionalText(
    "`Session` (the default) ends with the browser. `Permanent` has `absoluteTimeout` as its Max-Age.",
  ),
  domain: optionalText("Its Domain."),
  sameSite: z.enum(["Strict", "Lax", "None"]).optional().describe("Its SameSite."),
  secure: z.boolean().optional().describe("Whether it is Secure. If absent, it is on HTTPS."),
});

/** Gateway API's type of this name, with some more fields. */
export const sessionPersistence = z.object({
  type: optionalText("What carries the session: `Cookie` (the default) or `Header`."),
  cookie: cookie.optional().describe("For the type `Cookie`."),
  header: z
    .object({ name: nonEmptyText.describe("Responses have this header, and the client sends it back.") })
    .optional()
    .describe("For the type `Header`."),
  absoluteTimeout: duration.optional().describe("How long a session lasts. For ever, if absent."),
  idleTimeout: duration.optional().describe("How long a session lasts with no request. For ever, if absent."),
});
export type SessionPersistenceSpec = z.infer<typeof sessionPersistence>;
