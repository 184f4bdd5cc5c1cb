import type { RouteSpec, ServiceSpec } from "../../api/index.ts";
import type { Code } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { isSet } from "./guards.ts";

export const NOT_IMPLEMENTED = "is not implemented yet; remove it to serve without it";

/** Reports each of these fields that asks for something. An accepted field is never ignored in silence. */
export function refuseUnbuilt<Spec>(
  spec: Spec,
  fields: readonly (keyof Spec & string)[],
  code: Code,
  findings: Findings,
): void {
  for (const field of fields) {
    if (isSet(spec[field])) findings.at(field).error(code, NOT_IMPLEMENTED);
  }
}

const routeFields = [
  "authPolicy",
  "cookieRewritePolicies",
  "healthCheckPolicy",
  "internalRedirectPolicy",
  "ipAllowPolicy",
  "ipDenyPolicy",
  "jwtVerificationPolicy",
  "loadBalancerPolicy",
  "rateLimitPolicy",
] as const;

const serviceFields = ["cookieRewritePolicies", "healthPort", "mirror", "slowStartPolicy"] as const;

export function refuseUnbuiltRouteFields(route: RouteSpec, findings: Findings): void {
  refuseUnbuilt(route, routeFields, "RouteError/NotImplemented", findings);
}

export function refuseUnbuiltServiceFields(service: ServiceSpec, findings: Findings): void {
  refuseUnbuilt(service, serviceFields, "ServiceError/NotImplemented", findings);
}
