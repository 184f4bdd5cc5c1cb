import { parseDuration } from "../../api/duration.ts";
import type { Code } from "../../model/index.ts";
import { quote, type Timeout } from "../../model/index.ts";
import type { Findings } from "../findings.ts";

export function isInfinity(text: string | undefined): boolean {
  return text === "infinity" || text === "infinite";
}

/** Whole milliseconds, rounded up: Envoy counts in them, and reads zero as "never". */
export function parseMilliseconds(text: string): number | undefined {
  const milliseconds = parseDuration(text);
  return milliseconds === undefined || milliseconds < 0 ? undefined : Math.ceil(milliseconds);
}

/** Nothing and `0s` leave the default. */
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
