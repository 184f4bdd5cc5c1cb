import { z } from "zod";
import { nonEmptyText, text } from "../fields.ts";

const name = text({ minLength: 1, maxLength: 255 });

export const basicAuth = z
  .object({
    secretName: nonEmptyText.describe(
      "An Opaque Secret in this namespace, with htpasswd lines under the key `auth`. The hashes may be bcrypt, apr1 or SHA.",
    ),
    layout: z
      .enum(["File", "Map"])
      .optional()
      .describe("With `Map`, the Secret has an entry for each user instead, whose value is the hash."),
    realm: text({ maxLength: 255 })
      .optional()
      .describe("The realm that a client is told. `Restricted` by default."),
    userHeader: name
      .optional()
      .describe("A request header that gives the backend the user's name. A client's own is replaced."),
  })
  .describe("Asks for a user name and password. The backend does not get the Authorization header.");

const keySource = z.object({
  header: name.optional().describe("A request header. `Bearer ` before the key is ignored."),
  query: name.optional().describe("A query parameter."),
  cookie: name.optional().describe("A cookie."),
});

export const apiKeyAuth = z
  .object({
    secretName: nonEmptyText.describe(
      "An Opaque Secret in this namespace. Each entry has a client's name, and that client's key as its value.",
    ),
    keySources: z
      .array(keySource)
      .meta({ maxItems: 8 })
      .optional()
      .describe(
        "Where to look for the key, each with one field. The first that a request has decides. The header X-API-Key by default.",
      ),
    clientHeader: name
      .optional()
      .describe("A request header that gives the backend the client's name. A client's own is replaced."),
  })
  .describe("Asks for an API key. The backend does not get the key.");
