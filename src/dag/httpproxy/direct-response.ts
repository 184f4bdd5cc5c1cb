import type { RouteSpec } from "../../api/index.ts";
import type { DirectResponse } from "../../model/index.ts";
import type { Findings } from "../findings.ts";

const FAULT = "RouteError/DirectResponsePolicyNotValid";

/** Envoy rejects a whole route table if one body is longer. */
const MAX_BODY_BYTES = 4096;

export function readDirectResponse(
  { statusCode, body }: NonNullable<RouteSpec["directResponsePolicy"]>,
  findings: Findings,
): DirectResponse {
  if (statusCode < 200 || statusCode > 599) findings.at("statusCode").error(FAULT, "must be 200 to 599");
  const size = Buffer.byteLength(body ?? "");
  if (size > MAX_BODY_BYTES) {
    findings
      .at("body")
      .error(FAULT, `has ${size} bytes, and the limit is ${MAX_BODY_BYTES}; serve it from a Service`);
  }
  return { kind: "respond", status: statusCode, body };
}
