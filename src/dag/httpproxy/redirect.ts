import type { RouteSpec } from "../../api/index.ts";
import type { InternalRedirect, Redirect } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { hasControlCharacter } from "../text.ts";

const FAULT = "RouteError/RequestRedirectPolicy";

export function readRedirect(
  policy: NonNullable<RouteSpec["requestRedirectPolicy"]>,
  findings: Findings,
): Redirect {
  if (policy.path !== undefined && policy.prefix !== undefined) {
    findings.error(FAULT, "sets both path and prefix; keep one");
  }
  for (const field of ["hostname", "path", "prefix"] as const) {
    if (hasControlCharacter(policy[field] ?? ""))
      findings.at(field).error(FAULT, "holds a control character");
  }
  return {
    kind: "redirect",
    status: policy.statusCode,
    scheme: policy.scheme,
    host: policy.hostname,
    port: policy.port,
    path: policy.path,
    newPrefix: policy.prefix,
  };
}

export function readFollowing(
  policy: RouteSpec["internalRedirectPolicy"],
  findings: Findings,
): InternalRedirect | undefined {
  if (!policy) return undefined;
  const {
    maxInternalRedirects: most = 0,
    redirectResponseCodes = [],
    denyRepeatedRouteRedirect = false,
  } = policy;
  if (most < 0)
    findings
      .at("maxInternalRedirects")
      .error("RouteError/InternalRedirectPolicyNotValid", "cannot be negative");
  return {
    most: most || undefined,
    statuses: [...new Set(redirectResponseCodes)],
    acrossSchemes: policy.allowCrossSchemeRedirect,
    stopsAtRepeat: denyRepeatedRouteRedirect,
  };
}
