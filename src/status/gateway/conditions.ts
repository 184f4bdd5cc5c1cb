import { itemsOf } from "../../api/lenient.ts";
import {
  describeProblem,
  isError,
  type ParametersOutcome,
  type Problem,
  splitCode,
} from "../../model/index.ts";
import { listSome, shorten } from "../budget.ts";
import { type DesiredCondition, describeFaults, mergeConditions } from "../conditions.ts";

/** Gateway API allows no more in one list. */
const MAX_CONDITIONS = 8;

export function condition(type: string, isTrue: boolean, reason: string, message: string): DesiredCondition {
  return { type, status: isTrue ? "True" : "False", reason, message: shorten(message) };
}

export function pending(type: string, message: string): DesiredCondition {
  return { type, status: "Unknown", reason: "Pending", message };
}

export function fromProblem(type: string, isTrue: boolean, problem: Problem): DesiredCondition {
  return condition(type, isTrue, splitCode(problem.code).reason, describeProblem(problem));
}

/** Gateway API has no place for warnings, so they follow the message of Accepted. */
export function withWarnings(accepted: DesiredCondition, problems: readonly Problem[]): DesiredCondition {
  const warnings = problems.filter((problem) => !isError(problem)).map(describeProblem);
  if (warnings.length === 0) return accepted;
  return {
    ...accepted,
    message: shorten(`${accepted.message}. Warning: ${listSome(warnings, 5, "; ")}`, 4000),
  };
}

/** The Accepted condition for invalid parameters, or undefined if they are valid. */
export function acceptedFromParameters({ values, faults }: ParametersOutcome): DesiredCondition | undefined {
  if (faults.length === 0) return undefined;
  const lead = values ? "Fall Back: the last valid parameters apply, because of " : "";
  return condition("Accepted", values !== undefined, "InvalidParameters", `${lead}${describeFaults(faults)}`);
}

/**
 * Like `mergeConditions`, but drops the last of our conditions if the list would be too long. Other controllers' conditions
 * keep their places, or two controllers would reorder the list for ever.
 */
export function mergeLimited(
  conditions: readonly (DesiredCondition | undefined)[],
  generation: number,
  shown: unknown,
  ownTypes: readonly string[],
): unknown[] {
  const foreign = mergeConditions([], generation, shown, ownTypes);
  const kept = conditions.filter((one) => one !== undefined).slice(0, MAX_CONDITIONS - foreign.length);
  const merged = mergeConditions(kept, generation, shown, ownTypes).slice(0, kept.length);
  for (const entry of foreign) merged.splice(itemsOf(shown).indexOf(entry), 0, entry);
  return merged;
}
