import { dequal } from "dequal";
import type { Table } from "../incremental/index.ts";
import type { ObjectId, Report } from "../model/index.ts";
import { resolvedRefs, stamp } from "./conditions.ts";
import { judgeInDefaultFleet } from "./default-fleet.ts";
import { CONDITION_TYPES, valid } from "./httpproxy.ts";
import type { Readiness } from "./ready.ts";
import type { Scribe } from "./scribe.ts";

export function extensionScribe(reports: Table<Report>, readiness: Readiness): Scribe {
  return {
    draft(id, observed) {
      const judged = judgeInDefaultFleet(id, observed, reports, readiness);
      if (!judged) return undefined;
      const [{ report, ready, timing }, shown] = [judged, observed.status];
      const { object, problems } = report;
      const all = [valid(report), resolvedRefs(report), ready].filter((one) => one !== undefined);
      const status = {
        observedGeneration: object.generation,
        conditions: stamp(all, object.generation, shown.conditions, CONDITION_TYPES),
      };
      // Contour's CRD drops the generation, so its lack is no reason to write.
      const isShown = shown.observedGeneration === undefined && dequal(shown.conditions, status.conditions);
      return { ...timing, object, problems, status: () => (isShown ? {} : status) };
    },
    forget: (id: ObjectId) => readiness.forget(id),
  };
}
