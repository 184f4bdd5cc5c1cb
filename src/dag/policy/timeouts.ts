import { parseDuration } from "../../api/duration.ts";
import type { Code, Timeouts } from "../../model/index.ts";
import { quote, type Timeout } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { describeDuration } from "../limits.ts";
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
