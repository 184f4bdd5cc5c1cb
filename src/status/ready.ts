import type { ReadySettings } from "../config/index.ts";
import type { AckAggregator, DesiredConfig, Propagation } from "../delivery/index.ts";
import type { Table } from "../incremental/index.ts";
import {
  concernOf,
  describeProblem,
  inFleet,
  isError,
  type ObjectId,
  type Report,
  uniqueProblems,
} from "../model/index.ts";
import { listSome, shorten } from "./budget.ts";
import { type DesiredCondition, describeFaults, faultsOf } from "./conditions.ts";
import type { Reachability, Unreachable } from "./reachability.ts";

type ReadyReport = Pick<Report, "object" | "readyMode" | "problems" | "nodes" | "hasOwnLoss">;

/** One object of any kind, towards one fleet. */
export interface Subject {
  /** Distinguishes the subjects of one object. */
  readonly slot: string;
  readonly fleet: string;
  readonly report: ReadyReport;
  /** Its current Ready condition. */
  readonly shown: Readonly<Record<string, unknown>>;
  /** Its current status may reflect a NACK. */
  readonly mayShowNack: boolean;
  /** These two are for a policy, which reaches Envoy only as a part of other objects. */
  readonly desired?: DesiredConfig;
  propagation?(): Propagation;
}

export interface Timing {
  /** An ACK is probably moments away, so the status write should wait for it. */
  readonly isTooEarly?: boolean;
  /** When to evaluate again even if nothing changes, on the monotonic clock. */
  readonly until?: number | undefined;
}

interface ReadyVerdict extends Timing {
  /** Absent when the condition is switched off. */
  readonly condition?: DesiredCondition | undefined;
}

interface ReadyState {
  /** The content that was confirmed. */
  readonly latched?: string;
  readonly waitingSince?: number;
}

interface Outcome extends ReadyVerdict {
  /** Absent while a new leader keeps the previous leader's status. */
  readonly state?: ReadyState;
}

/** Most changes are acknowledged well within this, and then cost one status write instead of two. */
const PENDING_AFTER = 1000;

/** Decides the Ready condition. It lives for one term of leadership. */
export class Readiness {
  /** By object, then by slot. */
  private readonly states = new Map<ObjectId, Readonly<Record<string, ReadyState | undefined>>>();
  private readonly waiting = new Set<ObjectId>();
  private readonly graceEndsAt: number;

  constructor(
    private readonly settings: ReadySettings,
    private readonly desiredConfigs: Pick<Table<DesiredConfig>, "get">,
    private readonly fleets: Pick<AckAggregator, "hasCaughtUp" | "propagationOf">,
    private readonly onConfirmed: (secondsWaited: number) => void,
    private readonly reachability?: Reachability,
  ) {
    this.graceEndsAt = performance.now() + settings.vanishedWait;
  }

  /** The objects that are waiting for a fleet. */
  get undecided(): Iterable<ObjectId> {
    return this.waiting;
  }

  isUndecided(id: ObjectId): boolean {
    return this.waiting.has(id);
  }

  /** Takes all the subjects of one object, and returns a Ready condition for each. */
  evaluate(
    id: ObjectId,
    subjects: readonly Subject[],
  ): Timing & { readonly conditions: (DesiredCondition | undefined)[] } {
    const before = this.states.get(id);
    // A slot that appears in this term inherits nothing: its status may be about a deleted Gateway of the same name.
    const stateOf = ({ slot }: Subject): ReadyState | undefined =>
      before && !(slot in before) ? {} : before?.[slot];
    const outcomes = subjects.map((subject) => this.evaluateSubject(id, subject, stateOf(subject)));
    this.states.set(
      id,
      Object.fromEntries(subjects.map(({ slot }, index) => [slot, outcomes[index]?.state])),
    );
    if (outcomes.some(({ state }) => !state || state.waitingSince !== undefined)) this.waiting.add(id);
    else this.waiting.delete(id);
    const times = outcomes.flatMap(({ until }) => until ?? []);
    return {
      conditions: outcomes.map(({ condition }) => condition),
      isTooEarly: outcomes.some(({ isTooEarly }) => isTooEarly),
      until: times.length > 0 ? Math.min(...times) : undefined,
    };
  }

  forget(id: ObjectId): void {
    this.states.delete(id);
    this.waiting.delete(id);
  }

  private evaluateSubject(id: ObjectId, subject: Subject, known: ReadyState | undefined): Outcome {
    if (!known && this.mustWaitForFleet(subject)) return { isTooEarly: true, until: this.graceEndsAt };
    if (subject.report.readyMode === "Off") return { state: {} };
    const key = inFleet(subject.fleet, id);
    const desired = subject.desired ?? this.desiredConfigs.get(key);
    const notReady = whyNotReady(subject.report, desired);
    if (notReady || !desired) return { state: {}, condition: notReady };

    // A True that a previous leader wrote for this generation counts as confirmed.
    const isInherited = isCurrent(subject) && subject.shown.status === "True";
    const { latched, waitingSince = performance.now() }: ReadyState =
      known ?? (isInherited ? { latched: desired.content } : {});
    const propagation =
      latched === desired.content
        ? undefined
        : (subject.propagation?.() ?? this.fleets.propagationOf(key, desired.content));
    if (propagation && propagation.state !== "acked")
      return { ...this.whileWaiting(propagation, waitingSince, subject.fleet), state: { waitingSince } };
    const unreachable =
      propagation && this.reachability?.whyUnreachable(id, subject.fleet, listenersIn(desired));
    if (unreachable) return { ...whileUnreachable(unreachable, waitingSince), state: { waitingSince } };
    if (propagation) this.onConfirmed((performance.now() - waitingSince) / 1000);
    return {
      state: { latched: desired.content },
      condition: ready("True", "Ready", "Every Envoy serves it"),
    };
  }

  private whileWaiting(propagation: Propagation, since: number, fleet: string): ReadyVerdict {
    const now = performance.now();
    // While a fleet first catches up, calling every object Pending would only take CPU from it.
    const isStarting = propagation.state === "waiting" && !this.fleets.hasCaughtUp(fleet);
    const writeAt = Math.max(since + PENDING_AFTER, isStarting ? this.graceEndsAt : 0);
    if (now < writeAt) return { isTooEarly: true, until: writeAt };
    if (propagation.state !== "waiting")
      return { condition: ready("Unknown", "NoDataPlane", "No Envoy is connected") };

    const unconfirmedAt = since + this.settings.unconfirmedAfter;
    if (now < unconfirmedAt)
      return { condition: ready("False", "Pending", "On its way to Envoy"), until: unconfirmedAt };
    return {
      condition: ready("Unknown", "Unconfirmed", `No confirmation from ${listSome(propagation.for, 5)}`),
    };
  }

  /** A new leader does not know yet what Envoy rejects. Until it does, it keeps the previous leader's status. */
  private mustWaitForFleet(subject: Subject): boolean {
    if (this.fleets.hasCaughtUp(subject.fleet) || performance.now() >= this.graceEndsAt) return false;
    return isCurrent(subject) && (subject.mayShowNack || subject.shown.status === "Unknown");
  }
}

function listenersIn({ needs }: DesiredConfig): string[] {
  return needs.flatMap(({ type, name }) => (type === "listener" ? name : []));
}

function whileUnreachable({ message, until }: Unreachable, since: number): ReadyVerdict {
  const writeAt = since + PENDING_AFTER;
  if (performance.now() < writeAt) return { isTooEarly: true, until: Math.min(writeAt, until ?? Infinity) };
  return { condition: ready("False", "Pending", `Envoy has it, but ${message}`), until };
}

/** An object that asks for Fall Back is not ready until its record is stored. */
export function withoutRecord(
  condition: DesiredCondition | undefined,
  fault: string | undefined,
): DesiredCondition | undefined {
  if (condition?.status !== "True" || fault === undefined) return condition;
  return ready("False", "Pending", `It serves, but its spec cannot be recorded for Fall Back: ${fault}`);
}

function isCurrent({ shown, report }: Subject): boolean {
  return shown.observedGeneration === report.object.generation;
}

/** The reason why Ready is False whatever Envoy has acknowledged, if there is one. The checks are in order of precedence. */
export function whyNotReady(
  report: ReadyReport,
  desired: DesiredConfig | undefined,
): DesiredCondition | undefined {
  const faults = report.problems.filter((problem) => isError(problem) && concernOf(problem) !== "delivery");
  if (faults.length > 0) return ready("False", "Blocked", describeFaults(faults));
  const nacks = faultsOf(report.problems, "delivery");
  if (nacks.length > 0) return ready("False", "Failed", describeFaults(nacks));
  if (report.hasOwnLoss || !desired) {
    const losses = uniqueProblems([
      ...report.nodes.flatMap((node) => node.problems),
      ...(report.nodes.length > 0 ? [] : report.problems),
    ]).map(describeProblem);
    return ready("False", "Blocked", listSome(losses, 3, "; ") || "The object has no place in any host");
  }
  const lacksEndpoints = report.readyMode === "Full" && desired.missingEndpoints.length > 0;
  return lacksEndpoints
    ? ready("False", "NoEndpoints", listSome(desired.missingEndpoints, 3, "; "))
    : undefined;
}

function ready(status: DesiredCondition["status"], reason: string, message: string): DesiredCondition {
  return { type: "Ready", status, reason, message: shorten(message) };
}
