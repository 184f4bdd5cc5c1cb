import type { Table } from "../../incremental/index.ts";
import { type ListenerSetReport, type ObjectId, splitObjectId } from "../../model/index.ts";
import { type Judgement, shownCondition } from "../conditions.ts";
import type { Observed } from "../observed.ts";
import { type Draft, isAbout, keyIn, type Scribe } from "../scribe.ts";
import { because, judgement, stampSome } from "./conditions.ts";
import { describeIdle, listenerStatuses } from "./listeners.ts";
import { Pacing } from "./pacing.ts";

const TYPES = ["Accepted", "Programmed"];

export function listenerSetScribe(reports: Table<ListenerSetReport>): Scribe {
  const pacing = new Pacing();
  return {
    forget: (id) => pacing.forget(id),
    draft: (id, observed) => {
      const report = reports.get(keyIn(id));
      if (!report) return abandoned(id, observed);
      if (!isAbout(observed, report.object)) return undefined;
      const { object, listeners, refusals, isParentAccepted } = report;
      const shown = observed.status;
      const status = {
        conditions: stampSome(
          TYPES.map((type) => judgeSet(type, report)),
          object.generation,
          shown.conditions,
          TYPES,
        ),
        listeners:
          listeners.length > 0
            ? listenerStatuses(listeners, isParentAccepted, object.generation, shown.listeners)
            : undefined,
      };
      const problems = [...refusals, ...listeners.flatMap((listener) => listener.problems)];
      return { ...pacing.of(id, status, shown), object, problems, status: () => status };
    },
  };
}

const SERVED = "Bulkhead serves its listeners";

function judgeSet(
  type: string,
  { refusals: [refusal], isParentAccepted, listeners }: ListenerSetReport,
): Judgement {
  if (refusal) return because(type, false, refusal);
  if (!isParentAccepted) return judgement(type, false, "ParentNotAccepted", "Its Gateway is not accepted");
  const idle = describeIdle(listeners) ?? "";
  if (!listeners.some(({ isServing }) => isServing)) return judgement(type, false, "ListenersNotValid", idle);
  return idle && type === "Accepted"
    ? judgement(type, true, "ListenersNotValid", idle)
    : judgement(type, true, type, SERVED);
}

/** Its status names no controller, so only our own words tell that it is ours to take back. */
function abandoned(id: ObjectId, { status, uid, generation }: Observed): Draft | undefined {
  if (shownCondition(status.conditions, "Programmed").message !== SERVED) return undefined;
  const waiting = TYPES.map(
    (type): Judgement => ({ type, status: "Unknown", reason: "Pending", message: "Waiting for controller" }),
  );
  const conditions = stampSome(waiting, generation, status.conditions, TYPES);
  return {
    object: { ...splitObjectId(id), uid, generation },
    problems: [],
    status: () => ({ conditions, listeners: undefined }),
  };
}
