import { dequal } from "dequal";
import type { Table } from "../../incremental/index.ts";
import type { ObjectId, Report } from "../../model/index.ts";
import type { StatusBuilder } from "../builder.ts";
import { mergeConditions, resolvedRefs } from "../conditions.ts";
import type { Readiness } from "../ready.ts";
import { evaluateInDefaultFleet } from "./default-fleet.ts";
import { CONDITION_TYPES, valid } from "./status.ts";

export function extensionServiceStatusBuilder(reports: Table<Report>, readiness: Readiness): StatusBuilder {
  return {
    build(id, observed) {
      const evaluation = evaluateInDefaultFleet(id, observed, reports, readiness);
      if (!evaluation) return undefined;
      const [{ report, ready, timing }, shown] = [evaluation, observed.status];
      const { object, problems } = report;
      const all = [valid(report), resolvedRefs(problems), ready];
      const status = {
        observedGeneration: object.generation,
        conditions: mergeConditions(all, object.generation, shown.conditions, CONDITION_TYPES),
      };
      // Contour's CRD prunes observedGeneration, so its absence is no reason to write.
      const isShown = shown.observedGeneration === undefined && dequal(shown.conditions, status.conditions);
      return { ...timing, object, problems, status: () => (isShown ? {} : status) };
    },
    forget: (id: ObjectId) => readiness.forget(id),
  };
}
