import type { RuleSpec } from "../../api/index.ts";
import type { Policy } from "../../model/index.ts";
import { quote, type Retry, type Timeout } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { boundRetries, boundTimeout } from "../limits.ts";
import { parseMilliseconds, timeoutsOf } from "../policy/timeouts.ts";
import type { GatewayContext } from "./context.ts";

export type Timing = Pick<Policy, "timeouts" | "retry">;

const CONNECTION_FAULTS = ["connect-failure", "refused-stream", "reset"];

export function readTiming(
  { timeouts = {}, retry }: RuleSpec,
  context: GatewayContext,
  findings: Findings,
): Timing {
  const { limits } = context;
  const [ofWhole, ofEach] = [findings.at("timeouts", "request"), findings.at("timeouts", "backendRequest")];
  const [whole, each] = [readLimit(timeouts.request, ofWhole), readLimit(timeouts.backendRequest, ofEach)];
  const idleTimeout = boundTimeout(
    undefined,
    "idle",
    limits,
    findings,
    context.settings.envoy.timeouts.streamIdle,
  );
  // A gRPC call may stream for ever, and has a deadline of its own. So has each attempt, if that is given.
  const usual = context.object.kind === "GRPCRoute" || each !== undefined ? Infinity : undefined;
  if (retry?.attempts) {
    const policy = readRetry(
      retry,
      each && boundTimeout(each, "perTry", limits, ofEach),
      findings.at("retry"),
    );
    return {
      timeouts: timeoutsOf(boundTimeout(whole, "response", limits, ofWhole, usual) ?? usual, idleTimeout),
      retry: { ...policy, count: boundRetries(policy.count, limits, findings.at("retry", "attempts")) },
    };
  }
  const [written, field] =
    each !== undefined && each <= (whole ?? Infinity) ? [each, ofEach] : [whole, ofWhole];
  return {
    timeouts: timeoutsOf(boundTimeout(written, "response", limits, field, usual) ?? usual, idleTimeout),
  };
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
