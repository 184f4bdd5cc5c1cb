import type { Condition, SubCondition } from "../api/index.ts";
import { fieldsOf, itemsOf, textOf } from "../api/lenient.ts";
import { concernOf, describeProblem, isError, type Problem, type Report, splitCode } from "../model/index.ts";
import { listSome, shorten } from "./budget.ts";

/** A condition before it has its time. It has a generation only if that is not the current one. */
export type Judgement = Omit<Condition, "lastTransitionTime">;

export function subCondition(problem: Problem): SubCondition {
  return { ...splitCode(problem.code), status: "True", message: shorten(describeProblem(problem)) };
}

export function accepted(report: Report): Judgement {
  return unlessFaulted("Accepted", report.notAccepted, "The object has a place in a host");
}

export function resolvedRefs(report: Report): Judgement {
  return unlessFaulted(
    "ResolvedRefs",
    faultsOf(report, "reference"),
    "All that it names exists and may be used",
  );
}

/** Present only while some of the object's tree serves and some does not, or while it falls back. */
export function partiallyInvalid({ servesAny, losses, fallback }: Report): Judgement | undefined {
  if (fallback) {
    const message = shorten(
      `Fall Back: generation ${fallback.generation} serves, because of ${describeFaults(fallback.faults)}`,
    );
    return { type: "PartiallyInvalid", status: "True", reason: "FallBack", message };
  }
  if (!servesAny || losses.length === 0) return undefined;
  const message = shorten(`Dropped Rule: ${listSome(losses, 10)}`);
  return { type: "PartiallyInvalid", status: "True", reason: "DroppedRule", message };
}

export function faultsOf({ problems }: Report, concern: ReturnType<typeof concernOf>): Problem[] {
  return problems.filter((problem) => isError(problem) && concernOf(problem) === concern);
}

export function describeFaults(faults: readonly Problem[]): string {
  return shorten(listSome(faults.map(describeProblem), 3, "; "));
}

export function unlessFaulted(type: string, faults: readonly Problem[], allIsWell: string): Judgement {
  const [first] = faults;
  if (!first) return { type, status: "True", reason: type, message: allIsWell };
  return { type, status: "False", reason: splitCode(first.code).reason, message: describeFaults(faults) };
}

/** One of the conditions that an object shows now. */
export function shownCondition(conditions: unknown, type: string): Readonly<Record<string, unknown>> {
  return fieldsOf(itemsOf(conditions).find((condition) => fieldsOf(condition).type === type));
}

/** Dates each judgement, and keeps the conditions of other controllers. `ownTypes` are all that we ever write. */
export function stamp(
  judgements: readonly Judgement[],
  generation: number,
  shown: unknown,
  ownTypes: readonly string[],
): unknown[] {
  const now = new Date().toISOString().replace(/\.\d+/, "");
  const ours = judgements.map((judgement): Condition => {
    const before = shownCondition(shown, judgement.type);
    const since = before.status === judgement.status ? textOf(before.lastTransitionTime) : undefined;
    return { observedGeneration: generation, ...judgement, lastTransitionTime: since ?? now };
  });
  const foreign = itemsOf(shown).filter(
    (condition) => !ownTypes.includes(textOf(fieldsOf(condition).type) ?? ""),
  );
  return [...ours, ...foreign];
}
