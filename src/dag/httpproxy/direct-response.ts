import type { RouteSpec } from "../../api/index.ts";
import type { DirectResponse } from "../../model/index.ts";
import type { Findings } from "../findings.ts";

const FAULT = "RouteError/DirectResponsePolicyNotValid";

/** Envoy refuses a whole route table over one longer body. */
const LONGEST_BODY = 4096;

export function readDirectResponse(
  { statusCode, body }: NonNullable<RouteSpec["directResponsePolicy"]>,
  findings: Findings,
): DirectResponse {
  if (statusCode < 200 || statusCode > 599) findings.at("statusCode").error(FAULT, "must be 200 to 599");
  const size = Buffer.byteLength(body ?? "");
  if (size > LONGEST_BODY) {
    findings
      .at("body")
      .error(FAULT, `has ${size} bytes, and ${LONGEST_BODY} is the most; serve it from a Service`);
  }
  return { kind: "respond", status: statusCode, body };
}
