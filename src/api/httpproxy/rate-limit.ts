import { z } from "zod";
import { flag, int32, nonEmptyList, nonEmptyText, optionalList, optionalText } from "../fields.ts";
import { headerValue } from "./headers.ts";
import { headerCondition } from "./match.ts";

const localRateLimit = z.object({
  requests: int32({ minimum: 1 }).describe("Requests allowed in each `unit` of time."),
  unit: z.enum(["second", "minute", "hour"]).describe("The time over which requests are counted."),
  burst: int32()
    .optional()
    .describe("How many requests above the limit may pass in a burst, after a quiet time."),
  responseStatusCode: int32({ minimum: 400, maximum: 599 })
    .optional()
    .describe("The status that a request over the limit gets. The default is 429."),
  responseHeadersToAdd: optionalList(headerValue, "Headers for the response to a request over the limit."),
});

const genericKey = z.object({
  key: optionalText("The entry's key. `generic_key` if absent."),
  value: nonEmptyText.describe("The entry's value."),
});

const requestHeader = z.object({
  headerName: nonEmptyText.describe("The header that gives the value."),
  descriptorKey: nonEmptyText.describe("The entry's key."),
});

const requestHeaderValueMatch = z.object({
  headers: nonEmptyList(headerCondition).optional().describe("Tests that must all pass to count as a match."),
  expectMatch: z
    .boolean()
    .default(true)
    .describe("If false, the entry is sent when the headers do not match."),
  value: nonEmptyText.describe("The entry's value."),
});

const descriptorEntry = z.object({
  genericKey: genericKey.optional().describe("An entry with a fixed value."),
  requestHeader: requestHeader.optional().describe("An entry with the value of a request header."),
  requestHeaderValueMatch: requestHeaderValueMatch
    .optional()
    .describe("An entry with a fixed value, which is sent only if the request's headers match."),
  remoteAddress: z.object({}).optional().describe("The client's address."),
});

const descriptor = z.object({
  entries: nonEmptyList(descriptorEntry).describe("The descriptor's parts, each of one kind."),
});

export const globalRateLimit = z.object({
  descriptors: nonEmptyList(descriptor)
    .optional()
    .describe("What Envoy tells the rate limit service about each request."),
  disabled: flag("Opts out of the default policy in the controller's configuration."),
});

export const rateLimitPolicy = z.object({
  local: localRateLimit.optional().describe("A limit that each Envoy counts for itself."),
  global: globalRateLimit
    .optional()
    .describe("A limit that the rate limit service counts for all Envoys together."),
});
export type RateLimitPolicy = z.infer<typeof rateLimitPolicy>;
export type GlobalRateLimit = z.infer<typeof globalRateLimit>;
