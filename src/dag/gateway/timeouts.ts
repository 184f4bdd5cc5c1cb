import type { RuleSpec } from "../../api/index.ts";
import { BEFORE_REQUEST, type Policy, quote, type Retry, type Timeout } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { boundCount, boundTimeout } from "../limits.ts";
import { NO_RETRIES } from "../policy/retry.ts";
import { idleTimeoutFor, parseMilliseconds, responseTimeout, timeoutsOf } from "../policy/timeouts.ts";
import type { GatewayContext } from "./context.ts";

export type Timing = Pick<Policy, "timeouts" | "retry">;

/** The failures after which Gateway API takes a request as not processed. The last is gRPC's status. */
const NOT_PROCESSED = [...BEFORE_REQUEST, "unavailable"];

export function readTiming(
  { timeouts = {}, retry }: RuleSpec,
  context: GatewayContext,
  findings: Findings,
): Timing {
  const { limits } = context;
  const [atRequest, atBackendRequest] = [
    findings.at("timeouts", "request"),
    findings.at("timeouts", "backendRequest"),
  ];
  const [request, backendRequest] = [
    readTimeout(timeouts.request, atRequest),
    readTimeout(timeouts.backendRequest, atBackendRequest),
  ];
  // No default timeout for gRPC, which may stream for ever and has its own deadline, or if each attempt has one.
  const isUnlimited = context.object.kind === "GRPCRoute" || backendRequest !== undefined;
  const timeoutsFor = (written: Timeout, field: Findings): Timing["timeouts"] => {
    const response = responseTimeout(written, context, field, isUnlimited ? Infinity : undefined);
    const wait = written !== undefined || isUnlimited ? response : undefined;
    return timeoutsOf(response, idleTimeoutFor(wait, context, findings), { response: written });
  };
  if (retry?.attempts) {
    const policy = readRetry(
      retry,
      backendRequest && boundTimeout(backendRequest, "perTry", limits, atBackendRequest),
      findings.at("retry"),
    );
    return {
      timeouts: timeoutsFor(request, atRequest),
      retry: {
        ...policy,
        count: boundCount(policy.count, "retries", limits, findings.at("retry", "attempts")),
      },
    };
  }
  const [written, field] =
    backendRequest !== undefined && backendRequest <= (request ?? Infinity)
      ? [backendRequest, atBackendRequest]
      : [request, atRequest];
  return {
    timeouts: timeoutsFor(written, field),
    ...(retry && { retry: NO_RETRIES }),
  };
}

function readRetry(
  { attempts, codes, backoff }: NonNullable<RuleSpec["retry"]>,
  perTryTimeout: Timeout,
  findings: Findings,
): Retry {
  if (attempts < 0 || attempts > MAX_ATTEMPTS)
    findings.at("attempts").error("GatewayError/UnsupportedValue", `must be from 0 to ${MAX_ATTEMPTS}`);
  const interval = readDuration(backoff, findings.at("backoff"));
  return {
    count: attempts,
    on: codes.length > 0 ? [...NOT_PROCESSED, "retriable-status-codes"] : NOT_PROCESSED,
    statusCodes: codes,
    perTryTimeout,
    repeatsSafeMethods: true,
    timesWholeResponse: true,
    // Envoy rejects a backoff of zero.
    backoff: interval === undefined ? undefined : Math.max(interval, 1),
  };
}

const MAX_ATTEMPTS = 1000;

/** Zero switches a timeout off. */
function readTimeout(text: string | undefined, findings: Findings): Timeout {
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
