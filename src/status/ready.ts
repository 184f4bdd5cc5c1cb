import type { ReadySettings } from "../config/index.ts";
import type { Demand, Propagation, Tally } from "../delivery/index.ts";
import { concernOf, describeProblem, isError, type Report } from "../model/index.ts";
import { listSome, shorten } from "./budget.ts";
import { describeFaults, faultsOf, type Judgement } from "./conditions.ts";

/** One object of any kind, towards one fleet. */
export interface Subject {
  /** The key of its demand. */
  readonly key: string;
  readonly report: Report;
  readonly demand: Demand | undefined;
  /** The Ready condition that it shows now. */
  readonly shown: Readonly<Record<string, unknown>>;
  /** Something in the status that it shows now may have come from a refusal by Envoy. */
  readonly mayShowRefusal: boolean;
}

export interface ReadyVerdict {
  /** Absent when the condition is switched off. */
  readonly judgement?: Judgement;
  /** The answer is probably moments away, so the whole status should wait for it. */
  readonly isTooEarly?: boolean;
  /** When time alone changes the verdict, on the monotonic clock. */
  readonly until?: number;
}

interface Memory {
  /** The content that was confirmed. */
  readonly latched?: string;
  readonly waitingSince?: number;
}

/** Most changes land well within this, and then cost one write and not two. */
const PENDING_AFTER = 1000;

/** Decides the Ready condition. It lives for one term of leadership. */
export class Readiness {
  private readonly memories = new Map<string, Memory>();
  private readonly waiting = new Set<string>();
  private readonly graceEndsAt: number;

  constructor(
    private readonly settings: ReadySettings,
    private readonly fleet: Pick<Tally, "isHeard" | "propagationOf">,
    private readonly onConfirmed: (secondsWaited: number) => void,
  ) {
    this.graceEndsAt = performance.now() + settings.vanishedWait;
  }

  /** The subjects whose verdict depends on how the fleet fares. */
  get undecided(): Iterable<string> {
    return this.waiting;
  }

  judge(subject: Subject): ReadyVerdict {
    const { key, report, demand } = subject;
    if (this.mustHearFleetFirst(subject)) {
      this.waiting.add(key);
      return { isTooEarly: true, until: this.graceEndsAt };
    }
    const obstacle = obstacleTo(subject);
    if (report.readyMode === "Off" || obstacle || !demand) {
      this.remember(key, {});
      return report.readyMode === "Off" ? {} : { judgement: obstacle };
    }
    // A True from before our time was confirmed by whoever wrote it.
    const isInherited = isCurrent(subject) && subject.shown.status === "True";
    const memory = this.memories.get(key) ?? (isInherited ? { latched: demand.content } : {});
    const propagation =
      memory.latched === demand.content ? undefined : this.fleet.propagationOf(key, demand.content);
    if (!propagation || propagation.state === "held") {
      if (propagation)
        this.onConfirmed((performance.now() - (memory.waitingSince ?? performance.now())) / 1000);
      this.remember(key, { latched: demand.content });
      return { judgement: ready("True", "Ready", "Every Envoy serves it") };
    }
    const waitingSince = memory.waitingSince ?? performance.now();
    this.remember(key, { waitingSince });
    return this.whileWaiting(propagation, waitingSince);
  }

  forget(key: string): void {
    this.memories.delete(key);
    this.waiting.delete(key);
  }

  private remember(key: string, memory: Memory): void {
    this.memories.set(key, memory);
    if (memory.waitingSince === undefined) this.waiting.delete(key);
    else this.waiting.add(key);
  }

  private whileWaiting(propagation: Propagation, since: number): ReadyVerdict {
    const now = performance.now();
    const speaksAt = since + PENDING_AFTER;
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
    if (this.fleet.isHeard || performance.now() >= this.graceEndsAt || this.memories.has(subject.key))
      return false;
    return isCurrent(subject) && (subject.mayShowRefusal || subject.shown.status === "Unknown");
  }
}

/** An object that asked to fall back is not ready until it has something to fall back to. */
export function withoutRecord(judgement: Judgement | undefined, fault: string): Judgement | undefined {
  if (judgement?.status !== "True") return judgement;
  return ready("False", "Pending", `It serves, but its spec cannot be recorded for Fall Back: ${fault}`);
}

function isCurrent({ shown, report }: Subject): boolean {
  return shown.observedGeneration === report.object.generation;
}

/** What makes Ready False whatever Envoy holds, in order of precedence. */
function obstacleTo({ report, demand }: Subject): Judgement | undefined {
  const faults = report.problems.filter((problem) => isError(problem) && concernOf(problem) !== "delivery");
  if (faults.length > 0) return ready("False", "Blocked", describeFaults(faults));
  const refusals = faultsOf(report, "delivery");
  if (refusals.length > 0) return ready("False", "Failed", describeFaults(refusals));
  if (report.hasOwnLoss || !demand) {
    const losses = report.nodes.flatMap((node) => node.problems).map(describeProblem);
    return ready("False", "Blocked", listSome(losses, 3, "; ") || "The object has no place in any host");
  }
  const isStarved = report.readyMode === "Full" && demand.starved.length > 0;
  return isStarved ? ready("False", "NoEndpoints", listSome(demand.starved, 3, "; ")) : undefined;
}

function ready(status: Judgement["status"], reason: string, message: string): Judgement {
  return { type: "Ready", status, reason, message: shorten(message) };
}
