import type { RouteSpec } from "../../api/index.ts";
import type { Limits } from "../../config/index.ts";
import { quote, type Retry, type Timeout } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { boundCount, boundTimeout } from "../limits.ts";
import { LARGEST_UINT32 } from "../text.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { FORWARDING } from "./descriptor.ts";
import { isInfinity, parseMilliseconds } from "./timeouts.ts";

export const retry: PolicyDescriptor<Retry> = {
  name: "retries",
  fields: ["retryPolicy"],
  ...FORWARDING,
  read: ({ retryPolicy }, { limits }, findings) => readRetry(retryPolicy, limits, findings.at("retryPolicy")),
  combine,
  describe: ({ count, on }) => (count > 0 ? `up to ${count} retries, on ${on.join(", ")}` : "no retries"),
};

function combine(outer: Retry, inner: Retry): Retry {
  const { on, statusCodes, hasDefaultConditions } =
    inner.hasDefaultConditions && outer.on.length > 0 ? outer : inner;
  return {
    ...inner,
    on,
    statusCodes,
    hasDefaultConditions,
    perTryTimeout: inner.perTryTimeout ?? outer.perTryTimeout,
  };
}

export const NO_RETRIES: Retry = { count: 0, on: [], statusCodes: [], perTryTimeout: undefined };

function readRetry(policy: RouteSpec["retryPolicy"], limits: Limits, findings: Findings): Retry | undefined {
  if (!policy) return undefined;
  const { count, retryOn = [], retriableStatusCodes: statusCodes = [] } = policy;
  for (const [index, code] of statusCodes.entries()) {
    if (code >= 0 && code <= LARGEST_UINT32) continue;
    findings
      .at("retriableStatusCodes", index)
      .error("RouteError/RetryPolicyNotValid", `${code} is not a status`);
  }
  if (statusCodes.length > 0 && !retryOn.includes("retriable-status-codes")) {
    findings
      .at("retriableStatusCodes")
      .warn("RouteError/IgnoredField", "has no effect until retryOn lists retriable-status-codes");
  }
  return {
    count: boundCount(
      count < 0 ? 0 : Math.min(count || 1, LARGEST_UINT32),
      "retries",
      limits,
      findings.at("count"),
    ),
    on: retryOn.length > 0 ? retryOn : ["5xx"],
    hasDefaultConditions: retryOn.length === 0,
    statusCodes,
    perTryTimeout: readPerTryTimeout(policy.perTryTimeout, limits, findings.at("perTryTimeout")),
  };
}

/** An unreadable value is only a warning, because objects that Contour accepts have such values. */
export function readPerTryTimeout(text: string | undefined, limits: Limits, findings: Findings): Timeout {
  if (!text || isInfinity(text)) return undefined;
  const milliseconds = parseMilliseconds(text);
  if (milliseconds !== undefined) return boundTimeout(milliseconds || undefined, "perTry", limits, findings);
  return findings.warn("RouteError/IgnoredField", `${quote(text)} is not a duration; write it like 150ms`);
}
