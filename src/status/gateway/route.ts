import { type Fields, type GatewayRouteSpec, POLICY_AFFECTED, type Specified } from "../../api/index.ts";
import type { Table } from "../../incremental/index.ts";
import {
  dropsRule,
  type MissingParentsReport,
  type ObjectId,
  type Report,
  type RouteParentReport,
  type RouteReport,
  splitObjectId,
  uniqueProblems,
} from "../../model/index.ts";
import { type AffectingPolicies, shownReady } from "../affecting-policies.ts";
import { type DesiredStatus, isSameGeneration, type StatusBuilder } from "../builder.ts";
import {
  type DesiredCondition,
  describeFaults,
  fromFaults,
  partiallyInvalid,
  resolvedRefs,
  subCondition,
} from "../conditions.ts";
import type { Observed } from "../observed.ts";
import { type Readiness, type Subject, withoutRecord } from "../ready.ts";
import { mergeLimited, withWarnings } from "./conditions.ts";
import { ownEntries, refKey, type SharedList, withOwnEntries } from "./entries.ts";

const TYPES = ["Accepted", "ResolvedRefs", "PartiallyInvalid", "Ready", POLICY_AFFECTED];

/** A route is often applied just before its Gateway. */
const MISSING_PARENT_DELAY = 2000;

/** For routes of all five kinds. */
export class RouteStatusBuilder implements StatusBuilder {
  private readonly list: SharedList;

  constructor(
    private readonly routes: Table<Specified<GatewayRouteSpec>>,
    private readonly reports: Table<RouteReport>,
    private readonly missingParents: Table<MissingParentsReport>,
    private readonly readiness: Readiness,
    private readonly policies: AffectingPolicies,
    controllerName: string,
  ) {
    this.list = { refField: "parentRef", controllerName, max: 32 };
  }

  build(id: ObjectId, observed: Observed): DesiredStatus | undefined {
    const route = this.routes.get(id);
    const object = route && {
      ...splitObjectId(id),
      uid: route.metadata.uid,
      generation: route.metadata.generation,
    };
    const shown = ownEntries(observed.status.parents, this.list);
    const { parents = [], recording = "settled" } = this.reports.get(id) ?? {};
    if (parents.length === 0) this.forget(id);
    if (!object || !isSameGeneration(observed, object)) return undefined;
    const notices = (this.missingParents.get(id)?.problems ?? []).map((problem) => ({
      repeats: true,
      delay: MISSING_PARENT_DELAY,
      ...subCondition(problem),
    }));
    if (parents.length + shown.size === 0)
      return { object, isForeign: true, problems: [], notices, status: () => ({}) };

    const before = parents.map(({ ref }) => shown.get(refKey(ref))?.conditions);
    const affected = parents.map(({ fleet }, index) =>
      this.policies.conditionOf(id, before[index], (one) => (one.fleet ?? fleet) === fleet),
    );
    const subjects = parents.map((parent, index) =>
      subjectOf(parent, shownReady(before[index], affected[index])),
    );
    const { conditions, ...timing } = this.readiness.evaluate(id, subjects);
    const status = (recordFault: string | undefined): Fields => {
      const entries = parents.map(({ ref, report }, index) => {
        const all = [
          ...parentConditions(report),
          withoutRecord(conditions[index], recordFault),
          affected[index],
        ];
        return { ref, conditions: mergeLimited(all, object.generation, before[index], TYPES) };
      });
      return { parents: withOwnEntries(observed.status.parents, entries, this.list) };
    };
    const problems = uniqueProblems(parents.flatMap(({ report }) => report.problems));
    return { ...timing, object, record: { recording, spec: route.spec }, problems, notices, status };
  }

  forget(id: ObjectId): void {
    this.readiness.forget(id);
  }
}

function subjectOf({ ref, fleet, report }: RouteParentReport, shown: Subject["shown"]): Subject {
  return { slot: `${fleet} ${refKey(ref)}`, fleet, report, shown, mayShowNack: shown.reason === "Failed" };
}

function parentConditions(report: Report): (DesiredCondition | undefined)[] {
  const { notAccepted, problems, fallback } = report;
  const accepted = withWarnings(fromFaults("Accepted", notAccepted, "The route is attached"), problems);
  if (accepted.status !== "True") return [accepted, resolvedRefs(problems)];
  // By the specification, Accepted has the generation that is being served.
  return [
    fallback ? { ...accepted, observedGeneration: fallback.generation } : accepted,
    resolvedRefs(problems),
    partiallyInvalidCondition(report),
  ];
}

function partiallyInvalidCondition(report: Report): DesiredCondition | undefined {
  const partial = partiallyInvalid(report);
  const cause = report.fallback ? "" : `, because of ${describeFaults(report.problems.filter(dropsRule))}`;
  return partial && { ...partial, reason: "UnsupportedValue", message: partial.message + cause };
}
