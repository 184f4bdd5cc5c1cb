import type { Table } from "../incremental/index.ts";
import { type HostGrantReport, isError } from "../model/index.ts";
import { isSameGeneration, keyIn, type StatusBuilder } from "./builder.ts";
import { fromFaults, mergeConditions } from "./conditions.ts";
import { withWarnings } from "./gateway/conditions.ts";

export function hostGrantStatusBuilder(reports: Table<HostGrantReport>): StatusBuilder {
  return {
    build: (id, observed) => {
      const report = reports.get(keyIn(id));
      if (!report || !isSameGeneration(observed, report.object)) return undefined;
      const { object, problems } = report;
      const accepted = withWarnings(
        fromFaults("Accepted", problems.filter(isError), "The grant applies"),
        problems,
      );
      return {
        object,
        problems,
        status: () => ({
          conditions: mergeConditions([accepted], object.generation, observed.status.conditions, [
            "Accepted",
          ]),
        }),
      };
    },
  };
}
