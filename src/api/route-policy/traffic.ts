/* Policies that HTTPProxy has too, with the fields that only a RoutePolicy adds. */
import { z } from "zod";
import { duration, nonEmptyText, optionalList, text } from "../fields.ts";
import { rateLimitPolicy } from "../httpproxy/rate-limit.ts";
import { pathRewritePolicy } from "../httpproxy/rewrite.ts";
import { timeoutPolicy } from "../httpproxy/timeouts.ts";

const perClient = z.object({
  headerName: nonEmptyText
    .optional()
    .describe(
      "Tells clients apart by this header, and not by their address. Requests without it share one limit.",
    ),
  exemptCIDRs: optionalList(nonEmptyText, "Addresses or ranges that are not limited. Not with `headerName`."),
});

const localRateLimit = rateLimitPolicy.shape.local.unwrap().extend({
  perClient: perClient.optional().describe("Counts for each client. `{}` is for each address."),
});

export const widerRateLimitPolicy = rateLimitPolicy
  .extend({ local: localRateLimit.optional().describe("A limit that each Envoy counts for each route.") })
  .optional()
  .describe("Limits requests.");

const replaceRegex = z.object({
  pattern: nonEmptyText.describe(
    "An RE2 expression for the whole path. A path that does not match stays as it is.",
  ),
  replacement: text({ minLength: 1, maxLength: 1024 }).describe(
    "The new path. `$1` to `$9` are the pattern's groups, and `$$` is a dollar sign.",
  ),
});

export const widerPathRewritePolicy = pathRewritePolicy
  .extend({
    replaceRegex: replaceRegex.optional().describe("Replaces the path, in place of `replacePrefix`."),
  })
  .optional()
  .describe("Edits the path before it is forwarded.");

export const widerTimeoutPolicy = timeoutPolicy
  .extend({
    connect: duration
      .optional()
      .describe("How long a connection to the backend may take to open. 2s if absent."),
  })
  .optional()
  .describe("Time limits, such as `1m30s`, or `infinity` for none.");
