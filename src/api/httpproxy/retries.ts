import { z } from "zod";
import { int32, int64, optionalList, timeout } from "../fields.ts";

const retryOn = z.enum([
  "5xx",
  "gateway-error",
  "reset",
  "reset-before-request",
  "connect-failure",
  "envoy-ratelimited",
  "retriable-4xx",
  "refused-stream",
  "retriable-status-codes",
  "retriable-headers",
  "http3-post-connect-failure",
  "cancelled",
  "deadline-exceeded",
  "internal",
  "resource-exhausted",
  "unavailable",
]);

export const RETRY_CONDITIONS = retryOn.options;

export const retryPolicy = z.object({
  count: int64({ minimum: -1 }).default(1).describe("The most retries. 0 means 1, and -1 means none."),
  perTryTimeout: timeout.optional().describe("How long each attempt may take."),
  retryOn: optionalList(retryOn, "The failures to retry, by Envoy's names. `5xx` if absent."),
  retriableStatusCodes: z
    .array(int32())
    .optional()
    .describe("The statuses that `retriable-status-codes` in `retryOn` stands for."),
});
export type RetryPolicy = z.infer<typeof retryPolicy>;
