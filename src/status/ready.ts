import type { ReadySettings } from "../config/index.ts";
import type { DesiredConfig, Propagation, Tally } from "../delivery/index.ts";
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
import { describeFaults, faultsOf, type Judgement } from "./conditions.ts";

/** One object of any kind, towards one fleet. */
export interface Subject {
  /** Tells it from the object's other subjects. */
  readonly slot: string;
  readonly fleet: string;
  readonly report: Report;
  /** The Ready condition that it shows now. */
  readonly shown: Readonly<Record<string, unknown>>;
  /** Something in the status that it shows now may have come from a refusal by Envoy. */
  readonly mayShowRefusal: boolean;
}

export interface Timing {
  /** The answer is probably moments away, so the whole status should wait for it. */
  readonly isTooEarly?: boolean;
  /** When time alone changes the verdict, on the monotonic clock. */
  readonly until?: number | undefined;
}

interface ReadyVerdict extends Timing {
  /** Absent when the condition is switched off. */
  readonly judgement?: Judgement | undefined;
}

interface Memory {
  /** The content that was confirmed. */
  readonly latched?: string;
  readonly waitingSince?: number;
}

interface Outcome extends ReadyVerdict {
  /** Absent while we have yet to form a view of our own. */
  readonly memory?: Memory;
}

/** Most changes land well within this, and then cost one write and not two. */
const PENDING_AFTER = 1000;

/** Decides the Ready condition. It lives for one term of leadership. */
export class Readiness {
  /** By object, and there by slot. */
  private readonly memories = new Map<ObjectId, Readonly<Record<string, Memory | undefined>>>();
  private readonly waiting = new Set<ObjectId>();
  private readonly graceEndsAt: number;

  constructor(
    private readonly settings: ReadySettings,
    private readonly demands: Pick<Table<DesiredConfig>, "get">,
    private readonly fleets: Pick<Tally, "hasHeard" | "propagationOf">,
    private readonly onConfirmed: (secondsWaited: number) => void,
  ) {
    this.graceEndsAt = performance.now() + settings.vanishedWait;
  }

  /** The objects whose verdict depends on how a fleet fares. */
  get undecided(): Iterable<ObjectId> {
    return this.waiting;
  }

  /** Takes all the subjects of one object, and gives a judgement for each. */
  judge(
    id: ObjectId,
    subjects: readonly Subject[],
  ): Timing & { readonly judgements: (Judgement | undefined)[] } {
    const outcomes = subjects.map((subject) =>
      this.judgeOne(id, subject, this.memories.get(id)?.[subject.slot]),
    );
    this.memories.set(
      id,
      Object.fromEntries(subjects.map(({ slot }, index) => [slot, outcomes[index]?.memory])),
    );
    if (outcomes.some(({ memory }) => !memory || memory.waitingSince !== undefined)) this.waiting.add(id);
    else this.waiting.delete(id);
    const times = outcomes.flatMap(({ until }) => until ?? []);
    return {
      judgements: outcomes.map(({ judgement }) => judgement),
      isTooEarly: outcomes.some(({ isTooEarly }) => isTooEarly),
      until: times.length > 0 ? Math.min(...times) : undefined,
    };
  }

  forget(id: ObjectId): void {
    this.memories.delete(id);
    this.waiting.delete(id);
  }

  private judgeOne(id: ObjectId, subject: Subject, known: Memory | undefined): Outcome {
    if (!known && this.mustHearFleetFirst(subject)) return { isTooEarly: true, until: this.graceEndsAt };
    if (subject.report.readyMode === "Off") return { memory: {} };
    const key = inFleet(subject.fleet, id);
    const demand = this.demands.get(key);
    const obstacle = whyNotReady(subject.report, demand);
    if (obstacle || !demand) return { memory: {}, judgement: obstacle };

    // A True from before our time was confirmed by whoever wrote it.
    const isInherited = isCurrent(subject) && subject.shown.status === "True";
    const { latched, waitingSince = performance.now() }: Memory =
      known ?? (isInherited ? { latched: demand.content } : {});
    const propagation =
      latched === demand.content ? undefined : this.fleets.propagationOf(key, demand.content);
    if (propagation && propagation.state !== "held")
      return { ...this.whileWaiting(propagation, waitingSince, subject.fleet), memory: { waitingSince } };
    if (propagation) this.onConfirmed((performance.now() - waitingSince) / 1000);
    return {
      memory: { latched: demand.content },
      judgement: ready("True", "Ready", "Every Envoy serves it"),
    };
  }

  private whileWaiting(propagation: Propagation, since: number, fleet: string): ReadyVerdict {
    const now = performance.now();
    // While a fleet first catches up, calling every object Pending would only take CPU from it.
    const isStarting = propagation.state === "waiting" && !this.fleets.hasHeard(fleet);
    const speaksAt = Math.max(since + PENDING_AFTER, isStarting ? this.graceEndsAt : 0);
    if (now < speaksAt) return { isTooEarly: true, until: speaksAt };
    if (propagation.state !== "waiting")
      return { judgement: ready("Unknown", "NoDataPlane", "No Envoy is connected") };

    const unconfirmedAt = since + this.settings.unconfirmedAfter;
    if (now < unconfirmedAt)
      return { judgement: ready("False", "Pending", "On its way to Envoy"), until: unconfirmedAt };
    return {
      judgement: ready("Unknown", "Unconfirmed", `No confirmation from ${listSome(propagation.for, 5)}`),
    };
  }

  /** A new leader has yet to learn what Envoy refuses. Until it has, it does not unsay an earlier leader's word. */
  private mustHearFleetFirst(subject: Subject): boolean {
    if (this.fleets.hasHeard(subject.fleet) || performance.now() >= this.graceEndsAt) return false;
    return isCurrent(subject) && (subject.mayShowRefusal || subject.shown.status === "Unknown");
  }
}

/** An object that asked to fall back is not ready until it has something to fall back to. */
export function withoutRecord(
  judgement: Judgement | undefined,
  fault: string | undefined,
): Judgement | undefined {
  if (judgement?.status !== "True" || fault === undefined) return judgement;
  return ready("False", "Pending", `It serves, but its spec cannot be recorded for Fall Back: ${fault}`);
}

function isCurrent({ shown, report }: Subject): boolean {
  return shown.observedGeneration === report.object.generation;
}

/** What makes Ready False whatever Envoy holds, in order of precedence. */
export function whyNotReady(report: Report, demand: DesiredConfig | undefined): Judgement | undefined {
  const faults = report.problems.filter((problem) => isError(problem) && concernOf(problem) !== "delivery");
  if (faults.length > 0) return ready("False", "Blocked", describeFaults(faults));
  const refusals = faultsOf(report, "delivery");
  if (refusals.length > 0) return ready("False", "Failed", describeFaults(refusals));
  if (report.hasOwnLoss || !demand) {
    const losses = uniqueProblems([
      ...report.nodes.flatMap((node) => node.problems),
      ...(report.nodes.length > 0 ? [] : report.problems),
    ]).map(describeProblem);
    return ready("False", "Blocked", listSome(losses, 3, "; ") || "The object has no place in any host");
  }
  const isStarved = report.readyMode === "Full" && demand.starved.length > 0;
  return isStarved ? ready("False", "NoEndpoints", listSome(demand.starved, 3, "; ")) : undefined;
}

function ready(status: Judgement["status"], reason: string, message: string): Judgement {
  return { type: "Ready", status, reason, message: shorten(message) };
}
