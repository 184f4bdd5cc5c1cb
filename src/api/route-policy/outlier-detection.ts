import { z } from "zod";
import { duration, int32 } from "../fields.ts";

export const outlierDetection = z
  .object({
    ejectOn: z
      .enum(["5xx", "gateway-error"])
      .optional()
      .describe(
        "What counts as an error besides a failed connection: any 5xx (the default), or 502, 503 and 504.",
      ),
    consecutiveErrors: int32({ minimum: 1 })
      .optional()
      .describe("Errors in a row that eject an endpoint. 5 if absent."),
    baseEjectionTime: duration
      .optional()
      .describe("How long its first ejection lasts. Each further one adds as much. 30s if absent."),
    maxEjectionTime: duration.optional().describe("The longest ejection. 5m if absent."),
    maxEjectionPercent: int32({ minimum: 0, maximum: 100 })
      .optional()
      .describe("The share of a backend's endpoints that may be ejected at once. 50 if absent."),
  })
  .optional()
  .describe("Stops sending requests to an endpoint whose answers keep failing.");
