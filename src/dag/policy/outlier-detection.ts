import type { OutlierDetection } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { describeDuration } from "../limits.ts";
import type { PolicyDescriptor, PolicySpec } from "./descriptor.ts";
import { FORWARDING } from "./descriptor.ts";
import { withBalancing, withUpstreams } from "./forwarding.ts";
import { readDurationBetween } from "./timeouts.ts";

const FAULT = "RouteError/OutlierDetectionNotValid";
const EJECTION_TIMES = { min: 1000, max: 3_600_000 };

const DEFAULTS = {
  ejectOn: "5xx",
  consecutiveErrors: 5,
  baseEjectionTime: 30_000,
  maxEjectionTime: 300_000,
  maxEjectionPercent: 50,
} as const satisfies OutlierDetection;

export const outlierDetection: PolicyDescriptor<Partial<OutlierDetection>> = {
  name: "outlier detection",
  fields: ["outlierDetection"],
  ...FORWARDING,
  sharedInSplit: () => undefined,
  readRoutePolicy: ({ outlierDetection: spec }, _context, findings) =>
    spec && readOutlierDetection(spec, findings.at("outlierDetection")),
  combine: (outer, inner) => ({ ...outer, ...inner }),
  applyTo: (route, written) =>
    withUpstreams(route, (upstream) =>
      withBalancing(upstream, { outlierDetection: { ...DEFAULTS, ...written } }),
    ),
  describe(written) {
    const { consecutiveErrors, ejectOn, baseEjectionTime } = { ...DEFAULTS, ...written };
    return `an endpoint is ejected for ${describeDuration(baseEjectionTime)} after ${consecutiveErrors} ${ejectOn} in a row`;
  },
};

/** Has only the fields that were written. */
function readOutlierDetection(
  { baseEjectionTime, maxEjectionTime, ...counts }: NonNullable<PolicySpec["outlierDetection"]>,
  findings: Findings,
): Partial<OutlierDetection> {
  const base = readDurationBetween(baseEjectionTime, EJECTION_TIMES, FAULT, findings.at("baseEjectionTime"));
  const max = readDurationBetween(maxEjectionTime, EJECTION_TIMES, FAULT, findings.at("maxEjectionTime"));
  if (base && max && max < base)
    findings.at("maxEjectionTime").error(FAULT, "is shorter than baseEjectionTime");
  return { ...counts, ...(base && { baseEjectionTime: base }), ...(max && { maxEjectionTime: max }) };
}
