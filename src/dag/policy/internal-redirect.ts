import type { Limits } from "../../config/index.ts";
import type { InternalRedirect } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { boundCount, deniedBy } from "../limits.ts";
import type { PolicyDescriptor, PolicySpec } from "./descriptor.ts";
import { FORWARDING } from "./descriptor.ts";

export const internalRedirect: PolicyDescriptor<InternalRedirect> = {
  name: "internal redirects",
  fields: ["internalRedirectPolicy"],
  ...FORWARDING,
  read: ({ internalRedirectPolicy }, { limits }, findings) =>
    readInternalRedirect(internalRedirectPolicy, limits, findings.at("internalRedirectPolicy")),
  describe: ({ maxRedirects = 1 }) =>
    `Envoy follows up to ${maxRedirects} of the backend's redirects itself, into routes of the same namespace`,
};

function readInternalRedirect(
  policy: PolicySpec["internalRedirectPolicy"],
  limits: Limits,
  findings: Findings,
): InternalRedirect | undefined {
  if (!policy) return undefined;
  if (!limits.features.internalRedirect)
    return findings.warn(
      "LimitError/FeatureDenied",
      `${deniedBy("internalRedirect")}, so the client gets the redirect`,
    );
  const { maxInternalRedirects = 0, redirectResponseCodes = [], denyRepeatedRouteRedirect = false } = policy;
  if (maxInternalRedirects < 0)
    findings
      .at("maxInternalRedirects")
      .error("RouteError/InternalRedirectPolicyNotValid", "cannot be negative");
  // Envoy tells routes apart by their names, and the routes of a namespace share one.
  if (denyRepeatedRouteRedirect && maxInternalRedirects > 1)
    findings
      .at("denyRepeatedRouteRedirect")
      .warn(
        "RouteError/IgnoredField",
        "refuses any second redirect from a route that sets it, even to a new route",
      );
  return {
    maxRedirects:
      boundCount(
        Math.max(maxInternalRedirects, 0),
        "internalRedirects",
        limits,
        findings.at("maxInternalRedirects"),
      ) || undefined,
    statusCodes: [...new Set(redirectResponseCodes)],
    crossScheme: policy.allowCrossSchemeRedirect,
    denyRepeatedRoute: denyRepeatedRouteRedirect,
  };
}
