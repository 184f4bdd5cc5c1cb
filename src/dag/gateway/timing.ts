import type { RuleSpec } from "../../api/index.ts";
import { type Forward, quote, type Retry, type Timeout } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { parseMilliseconds } from "../timeouts.ts";

export type Timing = Pick<Forward, "responseTimeout" | "retry">;

const CONNECTION_FAULTS = ["connect-failure", "refused-stream", "reset"];

/** A gRPC call may stream for ever, and has a deadline of its own. */
export function readTiming({ timeouts = {}, retry }: RuleSpec, isGrpc: boolean, findings: Findings): Timing {
  const whole = readLimit(timeouts.request, findings.at("timeouts", "request"));
  const each = readLimit(timeouts.backendRequest, findings.at("timeouts", "backendRequest"));
  if (isGrpc) return { responseTimeout: Infinity, retry: undefined };
  const responseTimeout = whole ?? (each && Infinity);
  if (!retry?.attempts)
    return {
      responseTimeout: responseTimeout && Math.min(responseTimeout, each ?? Infinity),
      retry: undefined,
    };
  return { responseTimeout, retry: readRetry(retry, each, findings.at("retry")) };
}

function readRetry(
  { attempts, codes, backoff }: NonNullable<RuleSpec["retry"]>,
  perTryTimeout: Timeout,
  findings: Findings,
): Retry {
  if (attempts < 0 || attempts > MOST_ATTEMPTS)
    findings.at("attempts").error("GatewayError/UnsupportedValue", `must be from 0 to ${MOST_ATTEMPTS}`);
  const pause = readDuration(backoff, findings.at("backoff"));
  return {
    count: attempts,
    on: codes.length > 0 ? [...CONNECTION_FAULTS, "retriable-status-codes"] : CONNECTION_FAULTS,
    statusCodes: codes,
    perTryTimeout,
    // Envoy refuses a pause of nothing.
    backoff: pause === undefined ? undefined : Math.max(pause, 1),
  };
}

const MOST_ATTEMPTS = 1000;

/** Zero switches a timeout off. */
function readLimit(text: string | undefined, findings: Findings): Timeout {
  const milliseconds = readDuration(text, findings);
  return milliseconds === 0 ? Infinity : milliseconds;
}

function readDuration(text: string | undefined, findings: Findings): number | undefined {
  if (text === undefined) return undefined;
  return (
    parseMilliseconds(text) ??
    findings.error("GatewayError/UnsupportedValue", `${quote(text)} is not a duration`)
  );
}
