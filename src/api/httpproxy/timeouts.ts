import { z } from "zod";
import { timeout } from "../fields.ts";

export const timeoutPolicy = z.object({
  response: timeout
    .optional()
    .describe("How long the backend has for its whole response. The default is 15s."),
  idle: timeout
    .optional()
    .describe(
      "How long a request may go with no data either way. If absent, 5m, or a longer `response` that is not infinity.",
    ),
  idleConnection: timeout
    .optional()
    .describe("How long an unused connection to the backend stays open. 1h if absent."),
});
