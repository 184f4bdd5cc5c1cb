/* Policies that HTTPProxy has too, with the fields that only a RoutePolicy adds. */

import { z } from "zod";
import { duration, nonEmptyText, optionalList, text } from "../fields.ts";
import { loadBalancerPolicy } from "../httpproxy/balancing.ts";
import { rateLimitPolicy } from "../httpproxy/rate-limit.ts";
import { retryPolicy } from "../httpproxy/retries.ts";
import { pathRewritePolicy } from "../httpproxy/rewrite.ts";
import { timeoutPolicy } from "../httpproxy/timeouts.ts";

const localFields = rateLimitPolicy.shape.local.unwrap();

const perClient = z.object({
  also: localFields
    .pick({ requests: true, unit: true, burst: true })
    .optional()
    .describe("A second limit for each client, over a longer `unit`."),
  headerName: nonEmptyText
    .optional()
    .describe(
      "Tells clients apart by this header, and not by their address. Requests without it share one limit.",
    ),
  exemptCIDRs: optionalList(nonEmptyText, "Addresses or ranges that are not limited. Not with `headerName`."),
});

const localRateLimit = localFields.extend({
  perClient: perClient.optional().describe("Counts for each client. `{}` is for each address."),
});

export const widerRateLimitPolicy = rateLimitPolicy
  .extend({ local: localRateLimit.optional().describe("A limit that each Envoy counts for each route.") })
  .optional()
  .describe("Limits the rate of requests.");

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

export const widerRetryPolicy = retryPolicy
  .extend({
    retryOnIfIdempotent: retryPolicy.shape.retryOn.describe(
      "Further failures to retry, unless the method is POST, PATCH or LOCK.",
    ),
  })
  .optional()
  .describe("Tries a failed request again.");

const requestHashPolicy = loadBalancerPolicy.shape.requestHashPolicies.unwrap().element.extend({
  cookieHashOptions: z
    .object({ cookieName: nonEmptyText.describe("The cookie's name.") })
    .optional()
    .describe("Hashes a cookie that the application sets."),
  hashPath: z.enum(["WithQuery", "WithoutQuery"]).optional().describe("Hashes the request's path."),
});

export const widerLoadBalancerPolicy = loadBalancerPolicy
  .extend({ requestHashPolicies: optionalList(requestHashPolicy, "What RequestHash hashes, in order.") })
  .optional()
  .describe("How an endpoint is chosen.");
