import type { RouteSpec } from "../../api/index.ts";
import type { DirectResponse } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import type { PolicyDescriptor } from "./descriptor.ts";

const FAULT = "RouteError/DirectResponsePolicyNotValid";

/** Envoy rejects a whole route table if one body is longer. */
const MAX_BODY_BYTES = 4096;

/** On an HTTPProxy's route the field is an action. In a RoutePolicy it replaces the action of each target. */
export const directResponse: PolicyDescriptor<DirectResponse> = {
  name: "a direct response",
  fields: ["directResponsePolicy"],
  controlsAccess: false,
  readRoutePolicy({ directResponsePolicy: spec }, _context, outer) {
    if (!spec) return undefined;
    const findings = outer.at("directResponsePolicy");
    if (Buffer.byteLength(spec.body ?? "") <= MAX_BODY_BYTES) return readDirectResponse(spec, findings);
    // The status may be there to keep clients out, so it stays.
    findings.at("body").warn(FAULT, `is left out, because it has over ${MAX_BODY_BYTES} bytes`);
    return readDirectResponse({ statusCode: spec.statusCode }, findings);
  },
  applyTo: (route, action) => ({ ...route, action }),
  describe: ({ status }) => `Envoy answers ${status} itself`,
};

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
