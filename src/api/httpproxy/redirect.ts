import { z } from "zod";
import { DNS_NAME, flag, int32, optionalList, text } from "../fields.ts";

const redirectCode = z.literal([301, 302, 303, 307, 308]).meta({ type: "integer", format: "int32" });

const absolutePath = text({ pattern: "^\\/.*$" });

export const requestRedirectPolicy = z.object({
  scheme: z.enum(["http", "https"]).optional().describe("Replaces the request's scheme in Location."),
  hostname: text({ minLength: 1, maxLength: 253, pattern: `^${DNS_NAME}$` })
    .optional()
    .describe("Replaces the request's host in Location."),
  port: int32({ minimum: 1, maximum: 65535 }).optional().describe("Replaces the request's port in Location."),
  path: absolutePath.optional().describe("Replaces the whole path. Not together with `prefix`."),
  prefix: absolutePath.optional().describe("Replaces the matched prefix. Not together with `path`."),
  statusCode: redirectCode.default(302).describe("The redirect's status."),
});

export const internalRedirectPolicy = z.object({
  maxInternalRedirects: int32().optional().describe("How many redirects Envoy follows for one request."),
  redirectResponseCodes: optionalList(redirectCode, "The statuses to follow. 302 if absent."),
  allowCrossSchemeRedirect: z
    .enum(["Always", "Never", "SafeOnly"])
    .default("Never")
    .describe("Whether the scheme may change. SafeOnly forbids going from HTTP to HTTPS."),
  denyRepeatedRouteRedirect: flag("Stops at a redirect that leads to a route already visited."),
});
