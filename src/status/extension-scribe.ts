import { dequal } from "dequal";
import type { Table } from "../incremental/index.ts";
import { DEFAULT_FLEET, type ObjectId, type Report } from "../model/index.ts";
import { resolvedRefs, shownCondition, stamp } from "./conditions.ts";
import { CONDITION_TYPES, mayShowRefusal, valid } from "./httpproxy.ts";
import type { Readiness } from "./ready.ts";
import { isAbout, keyIn, type Scribe } from "./scribe.ts";

export function extensionScribe(reports: Table<Report>, readiness: Readiness): Scribe {
  return {
    draft(id, observed) {
      const report = reports.get(keyIn(id));
      if (!report) readiness.forget(id);
      if (!report || !isAbout(observed, report.object)) return undefined;
      const { object, problems } = report;
      const { status: shown } = observed;
      const subject = {
        slot: "",
        fleet: DEFAULT_FLEET,
        report,
        shown: shownCondition(shown.conditions, "Ready"),
        mayShowRefusal: mayShowRefusal(shown),
      };
      const { judgements, ...timing } = readiness.judge(id, [subject]);
      const all = [valid(report), resolvedRefs(report), ...judgements].filter((one) => one !== undefined);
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
