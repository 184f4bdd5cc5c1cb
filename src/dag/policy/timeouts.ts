import { parseDuration } from "../../api/duration.ts";
import type { Limits, Settings } from "../../config/index.ts";
import type { Code, Timeouts } from "../../model/index.ts";
import { quote, type Timeout } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { boundTimeout, DEFAULT_TIMEOUTS, describeDuration } from "../limits.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { FORWARDING } from "./descriptor.ts";

export const timeouts: PolicyDescriptor<Timeouts> = {
  name: "timeouts",
  fields: ["timeoutPolicy"],
  ...FORWARDING,
  describe: ({ response, idle }) =>
    Object.entries({ response, idle })
      .flatMap(([name, value]) => (value ? `the ${name} timeout is ${describeDuration(value)}` : []))
      .join(", and "),
};

/** Undefined if both are Envoy's defaults, so that most routes need no policy. */
export function timeoutsOf(response: Timeout, idle: Timeout): Timeouts | undefined {
  return response === undefined && idle === undefined ? undefined : { response, idle };
}

interface TimeoutContext {
  readonly limits: Limits;
  readonly settings: Settings;
}

/** What was written, or else the configured default, within the administrator's limits. */
export function responseTimeout(
  written: Timeout,
  context: TimeoutContext,
  findings: Findings,
  byDefault: Timeout = context.settings.envoy.timeouts.response,
): Timeout {
  return boundTimeout(written, "response", context.limits, findings, byDefault) ?? byDefault;
}

/** Stands for no idle timeout. An Envoy that is short of memory can shorten a long one, but not one that is off. */
const LONGEST_IDLE = 30 * 24 * 3_600_000;

/** For a route that sets no idle timeout. The default must not end a request before the `wait` that the route allows. */
export function idleTimeoutFor(wait: Timeout, context: TimeoutContext, findings: Findings): Timeout {
  const { streamIdle = DEFAULT_TIMEOUTS.idle } = context.settings.envoy.timeouts;
  const longer = wait !== undefined && wait > streamIdle ? Math.min(wait, LONGEST_IDLE) : undefined;
  return boundTimeout(undefined, "idle", context.limits, findings, longer ?? streamIdle) ?? longer;
}

export function isInfinity(text: string | undefined): boolean {
  return text === "infinity" || text === "infinite";
}

/** Whole milliseconds, rounded up: Envoy counts in them, and reads zero as "never". */
export function parseMilliseconds(text: string): number | undefined {
  const milliseconds = parseDuration(text);
  return milliseconds === undefined || milliseconds < 0 ? undefined : Math.ceil(milliseconds);
}

/** An empty text and `0s` leave the default. */
export function readTimeout(
  text: string | undefined,
  findings: Findings,
  code: Code = "RouteError/TimeoutPolicyNotValid",
): Timeout {
  if (!text) return undefined;
  if (isInfinity(text)) return Infinity;
  const milliseconds = parseMilliseconds(text);
  if (milliseconds !== undefined) return milliseconds || undefined;
  return findings.error(code, `${quote(text)} is not a duration; write it like 30s, 1m30s or infinity`);
}
