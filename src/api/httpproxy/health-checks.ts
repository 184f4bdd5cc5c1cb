import { z } from "zod";
import { int32, int64, optionalList, optionalText } from "../fields.ts";

const statusRange = z.object({
  start: int64({ minimum: 100, maximum: 599 }).describe("The first status in the range."),
  end: int64({ minimum: 101, maximum: 600 }).describe("The first status past the range."),
});

const intervalSeconds = int64().optional().describe("Seconds between probes. 10 if absent.");
const timeoutSeconds = int64().optional().describe("Seconds before a probe fails. 2 if absent.");
const UNHEALTHY = "Failures that take an endpoint out. 3 if absent.";
const HEALTHY = "Successes that bring an endpoint back. 2 if absent.";

export const httpHealthCheckPolicy = z.object({
  path: z.string().describe("The path that a probe requests."),
  host: optionalText("A probe's Host header. `contour-envoy-healthcheck` if absent."),
  expectedStatuses: optionalList(statusRange, "The statuses that pass. 200 if absent."),
  intervalSeconds,
  timeoutSeconds,
  unhealthyThresholdCount: int64({ minimum: 0 }).optional().describe(UNHEALTHY),
  healthyThresholdCount: int64({ minimum: 0 }).optional().describe(HEALTHY),
});
export type HTTPHealthCheckPolicy = z.infer<typeof httpHealthCheckPolicy>;

export const tcpHealthCheckPolicy = z.object({
  intervalSeconds,
  timeoutSeconds,
  unhealthyThresholdCount: int32().optional().describe(UNHEALTHY),
  healthyThresholdCount: int32().optional().describe(HEALTHY),
});
export type TCPHealthCheckPolicy = z.infer<typeof tcpHealthCheckPolicy>;
