import { type Fields, fieldsOf, MAX_ANCESTORS, typeOfKind } from "../../api/index.ts";
import { ancestorKey, type PolicyEffects } from "../../dag/index.ts";
import type { Table } from "../../incremental/index.ts";
import {
  idOf,
  type ObjectId,
  objectId,
  type PolicyAncestor,
  type Problem,
  type RoutePolicyReport,
  uniqueProblems,
} from "../../model/index.ts";
import { type DesiredStatus, isSameGeneration, keyIn, type StatusBuilder } from "../builder.ts";
import {
  type DesiredCondition,
  fromFaults,
  mergeConditions,
  resolvedRefs,
  shownCondition,
} from "../conditions.ts";
import type { Observed } from "../observed.ts";
import type { PolicyPropagation } from "../policy-propagation.ts";
import { type Readiness, type Subject, whyNotReady } from "../ready.ts";
import { condition, mergeLimited, withWarnings } from "./conditions.ts";
import { ownEntries, refKey, type SharedList, withOwnEntries } from "./entries.ts";
import { summarise, TYPES } from "./policy-summary.ts";

export interface RoutePolicySources {
  readonly reports: Table<RoutePolicyReport>;
  readonly effects: PolicyEffects;
  readonly readiness: Readiness;
  readonly controllerName: string;
  fleetOf(ancestor: PolicyAncestor): string;
  /** Whether this HTTPProxy or Ingress exists, and has a class that is not ours. */
  isOfAnotherClass(id: ObjectId): boolean;
  follow(objects: readonly ObjectId[], fleet: string): PolicyPropagation;
}

interface Entry {
  readonly ref: object;
  readonly conditions: unknown;
}

export class RoutePolicyStatusBuilder implements StatusBuilder {
  private readonly list: SharedList;
  /** By policy, then by `ancestorKey` and generation: what is still on its way to Envoy. */
  private readonly underWay = new Map<ObjectId, ReadonlyMap<string, PolicyPropagation>>();
  /** By policy: the `refKey` of each ancestor that it has had with us in this term. */
  private readonly served = new Map<ObjectId, Set<string>>();

  constructor(private readonly sources: RoutePolicySources) {
    this.list = { refField: "ancestorRef", controllerName: sources.controllerName, max: MAX_ANCESTORS };
  }

  build(id: ObjectId, observed: Observed): DesiredStatus | undefined {
    const report = this.sources.reports.get(keyIn(id));
    if (!report || !isSameGeneration(observed, report.object)) return undefined;
    const { object } = report;
    const shown = ownEntries(observed.status.ancestors, this.list);
    const subjects = this.subjectsOf(report, shown);
    const { conditions, ...timing } = this.sources.readiness.evaluate(id, subjects);
    const own = report.ancestors.map((ancestor, index): Entry => {
      const ref = refTo(ancestor);
      const all = [...acceptanceOf(report, subjects[index]?.report.problems), conditions[index]];
      return {
        ref,
        conditions: mergeLimited(all, object.generation, shown.get(refKey(ref))?.conditions, TYPES),
      };
    });
    const entries = [...own, ...this.entriesOfOtherInstalls(id, own, shown)];
    const problems = uniqueProblems([...report.problems, ...subjects.flatMap((one) => one.report.problems)]);
    return { ...timing, object, problems, status: () => this.statusOf(report, entries, observed.status) };
  }

  forget(id: ObjectId): void {
    this.sources.readiness.forget(id);
    this.underWay.delete(id);
    this.served.delete(id);
  }

  private subjectsOf(report: RoutePolicyReport, shown: ReadonlyMap<string, Fields>): Subject[] {
    const { effects, fleetOf, follow } = this.sources;
    const id = idOf(report.object);
    const content = `${report.object.uid} ${report.object.generation}`;
    // Only what Ready asks for again is kept, so a policy that was Blocked meanwhile is followed afresh.
    const [before, now] = [this.underWay.get(id), new Map<string, PolicyPropagation>()];
    this.underWay.set(id, now);
    return report.ancestors.map((ancestor) => {
      const fleet = fleetOf(ancestor);
      const key = ancestorKey(id, ancestor.kind === "Gateway" ? fleet : idOf(ancestor));
      const ready = shownCondition(shown.get(refKey(refTo(ancestor)))?.conditions, "Ready");
      return {
        slot: key,
        fleet,
        report: forReady(report, effects.refusals.get(key)),
        shown: ready,
        mayShowNack: ready.reason === "Failed",
        desired: { content, needs: [], missingEndpoints: report.missingEndpoints },
        propagation: () => {
          if (report.isLoading) return { state: "waiting", for: ["the API server, of the policy's Secrets"] };
          const version = `${key} ${content}`;
          const propagation = before?.get(version) ?? follow(effects.objectsUnder.get(key) ?? [], fleet);
          now.set(version, propagation);
          return propagation.current;
        },
      };
    });
  }

  /** Installations that differ only in their Ingress class have one controller name, and must not remove each other's entries. */
  private entriesOfOtherInstalls(
    id: ObjectId,
    own: readonly Entry[],
    shown: ReadonlyMap<string, Fields>,
  ): Entry[] {
    const served = this.served.get(id) ?? new Set<string>();
    for (const key of served) if (!shown.has(key)) served.delete(key);
    for (const { ref } of own) served.add(refKey(ref));
    this.served.set(id, served);
    return [...shown].flatMap(([key, { ancestorRef, conditions }]) => {
      const ref = fieldsOf(ancestorRef);
      const ancestor = objectId(String(ref.kind), String(ref.namespace), String(ref.name));
      return !served.has(key) && this.sources.isOfAnotherClass(ancestor) ? { ref, conditions } : [];
    });
  }

  private statusOf(report: RoutePolicyReport, entries: readonly Entry[], shown: Fields): Fields {
    const { generation } = report.object;
    // The policy applies under every ancestor, listed or not, so the summary covers them all.
    const all = withOwnEntries(shown.ancestors, entries, { ...this.list, max: Infinity }).map(fieldsOf);
    const summary = summarise(all, generation);
    const conditions =
      summary.length > 0 ? summary : [...acceptanceOf(report), readyWithoutAncestors(report)];
    return {
      observedGeneration: generation,
      conditions: mergeConditions(conditions, generation, shown.conditions, TYPES),
      ancestors: all.length > 0 ? all.slice(0, MAX_ANCESTORS) : undefined,
    };
  }
}

function refTo({ kind, namespace, name }: PolicyAncestor): object {
  return { group: typeOfKind(kind)?.group, kind, namespace, name };
}

function acceptanceOf(report: RoutePolicyReport, problems = report.problems): DesiredCondition[] {
  const accepted = fromFaults("Accepted", report.notAccepted, "The policy is accepted");
  return [withWarnings(accepted, problems), resolvedRefs(problems)];
}

function forReady(report: RoutePolicyReport, refusals: readonly Problem[] = []): Subject["report"] {
  const { object, readyMode, problems } = report;
  return { object, readyMode, problems: [...problems, ...refusals], nodes: [], hasOwnLoss: false };
}

/** Never True: its author may be waiting for it to protect a route that we have not seen yet. */
function readyWithoutAncestors(report: RoutePolicyReport): DesiredCondition | undefined {
  if (report.readyMode === "Off") return undefined;
  const fault = whyNotReady(forReady(report), { content: "", needs: [], missingEndpoints: [] });
  return fault ?? condition("Ready", false, "Blocked", "It applies to nothing that Bulkhead serves");
}
