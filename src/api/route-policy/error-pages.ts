import { z } from "zod";
import { integer, nonEmptyList, nonEmptyText, portNumber, text } from "../fields.ts";

const configMap = z.object({
  name: nonEmptyText.describe("The ConfigMap's name, in this namespace."),
  key: nonEmptyText.describe("The entry of its `data` that has the page, of 32 KiB at most."),
  contentType: text({ minLength: 1, maxLength: 256 })
    .optional()
    .describe("The page's Content-Type. By default `text/html; charset=utf-8`."),
});

const service = z.object({
  name: nonEmptyText.describe("The Service's name, in this namespace."),
  port: portNumber.describe("The Service's port."),
  path: text({ pattern: "^/", maxLength: 1024 })
    .optional()
    .describe(
      "The path to GET, `/` by default. The header X-Code has the status, and X-Format the client's Accept.",
    ),
});

const errorPage = z.object({
  statusCodes: nonEmptyList(integer({ minimum: 400, maximum: 599 })).describe(
    "The statuses that get this page, whether the backend or Envoy answers with them. The status stays.",
  ),
  configMap: configMap.optional().describe("The page, from a ConfigMap. Give this or `service`."),
  service: service.optional().describe("The page, from a Service that Envoy asks each time."),
});

export const errorPages = z
  .array(errorPage)
  .meta({ maxItems: 16 })
  .optional()
  .describe("Pages that replace the body of error responses. For each status, the narrowest policy's wins.");
