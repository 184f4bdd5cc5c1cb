import type { Table } from "../../incremental/index.ts";
import type { ClassReport } from "../../model/index.ts";
import { isSameGeneration, keyIn, type StatusBuilder } from "../builder.ts";
import { type DesiredCondition, resolvedRefs } from "../conditions.ts";
import { acceptedFromParameters, condition, mergeLimited, pending } from "./conditions.ts";
import { SUPPORTED_FEATURES } from "./features.ts";

const TYPES = ["Accepted", "ResolvedRefs", "SupportedVersion"];
const NEWEST_MINOR = 7;

export function gatewayClassStatusBuilder(reports: Table<ClassReport>): StatusBuilder {
  return {
    build: (id, observed) => {
      const report = reports.get(keyIn(id));
      if (!report || !isSameGeneration(observed, report.object)) return undefined;
      const { object, parameters, releases } = report;
      const accepted =
        acceptedFromParameters(parameters) ??
        condition("Accepted", true, "Accepted", "Bulkhead serves this class");
      const conditions = [accepted, resolvedRefs(parameters.faults), supportedVersion(releases)];
      // Before v1.2 the field had another shape.
      const takesFeatures = !releases.some((release) => /^v(0|1\.[01])\./.test(release));
      return {
        object,
        record: { recording: parameters.recording, spec: parameters.values },
        problems: parameters.faults,
        status: () => ({
          conditions: mergeLimited(conditions, object.generation, observed.status.conditions, TYPES),
          supportedFeatures: takesFeatures ? SUPPORTED_FEATURES.map((name) => ({ name })) : undefined,
        }),
      };
    },
  };
}

function supportedVersion(releases: readonly string[]): DesiredCondition {
  const type = "SupportedVersion";
  if (releases.length === 0) return pending(type, "Bulkhead may not list CustomResourceDefinitions");
  const unknown = releases.filter((release) => !(Number(/^v1\.(\d+)\./.exec(release)?.[1]) <= NEWEST_MINOR));
  if (unknown.length === 0) return condition(type, true, type, `The CRDs are of ${releases.join(", ")}`);
  return condition(
    type,
    false,
    "UnsupportedVersion",
    `Bulkhead knows v1.0 to v1.${NEWEST_MINOR}, and does its best with ${unknown.join(", ")}`,
  );
}
