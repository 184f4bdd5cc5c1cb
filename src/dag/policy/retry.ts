import type { Limits } from "../../config/index.ts";
import { quote, type Retry, type Timeout } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { boundCount, boundTimeout } from "../limits.ts";
import { LARGEST_UINT32 } from "../text.ts";
import type { PolicyDescriptor, PolicySpec } from "./descriptor.ts";
import { FORWARDING } from "./descriptor.ts";
import { isInfinity, parseMilliseconds } from "./timeouts.ts";

export const retry: PolicyDescriptor<Retry> = {
  name: "retries",
  fields: ["retryPolicy"],
  ...FORWARDING,
  read: ({ retryPolicy }, { limits }, findings) => readRetry(retryPolicy, limits, findings.at("retryPolicy")),
  combine,
  sharedInSplit: (value) => ({ ...value, hasDefaultConditions: undefined }),
  describe: ({ count, on, onIfIdempotent = [] }) =>
    count > 0 ? `up to ${count} retries, on ${[...on, ...onIfIdempotent].join(", ")}` : "no retries",
};

function combine(outer: Retry, inner: Retry): Retry {
  if (inner.isDefault) return outer;
  const { on, onIfIdempotent, statusCodes, hasDefaultConditions } =
    inner.hasDefaultConditions && outer.on.length > 0 ? outer : inner;
  return {
    ...inner,
    on,
    onIfIdempotent,
    statusCodes,
    hasDefaultConditions,
    perTryTimeout: inner.perTryTimeout ?? outer.perTryTimeout,
  };
}

export const NO_RETRIES: Retry = { count: 0, on: [], statusCodes: [], perTryTimeout: undefined };

function readRetry(policy: PolicySpec["retryPolicy"], limits: Limits, findings: Findings): Retry | undefined {
  if (!policy) return undefined;
  const {
    count,
    retryOn = [],
    retryOnIfIdempotent: onIfIdempotent,
    retriableStatusCodes: statusCodes = [],
  } = policy;
  for (const [index, code] of statusCodes.entries()) {
    if (code >= 0 && code <= LARGEST_UINT32) continue;
    findings
      .at("retriableStatusCodes", index)
      .error("RouteError/RetryPolicyNotValid", `${code} is not a status`);
  }
  if (statusCodes.length > 0 && ![...retryOn, ...(onIfIdempotent ?? [])].includes("retriable-status-codes")) {
    findings
      .at("retriableStatusCodes")
      .warn("RouteError/IgnoredField", "has no effect until retryOn lists retriable-status-codes");
  }
  const hasDefaultConditions = retryOn.length === 0 && !onIfIdempotent?.length;
  return {
    count: boundCount(
      count < 0 ? 0 : Math.min(count || 1, LARGEST_UINT32),
      "retries",
      limits,
      findings.at("count"),
    ),
    on: hasDefaultConditions ? ["5xx"] : retryOn,
    ...(onIfIdempotent?.length && { onIfIdempotent }),
    hasDefaultConditions,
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
