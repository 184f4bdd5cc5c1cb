import type { RouteSpec } from "../../api/index.ts";
import type { Redirect } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { replacementFault } from "../hosts/paths.ts";
import { hasControlCharacter } from "../text.ts";

const FAULT = "RouteError/RequestRedirectPolicy";

export function readRedirect(
  policy: NonNullable<RouteSpec["requestRedirectPolicy"]>,
  findings: Findings,
): Redirect {
  if (policy.path !== undefined && policy.prefix !== undefined) {
    findings.error(FAULT, "sets both path and prefix; keep one");
  }
  for (const field of ["hostname", "path"] as const) {
    if (hasControlCharacter(policy[field] ?? ""))
      findings.at(field).error(FAULT, "contains a control character");
  }
  const fault = replacementFault(policy.prefix ?? "");
  if (fault) findings.at("prefix").error(FAULT, fault);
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
