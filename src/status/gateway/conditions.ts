import {
  concernOf,
  describeProblem,
  isError,
  type ParametersOutcome,
  type Problem,
  splitCode,
} from "../../model/index.ts";
import { listSome, shorten } from "../budget.ts";
import { describeFaults, type Judgement, stamp, unlessFaulted } from "../conditions.ts";

/** Gateway API allows no more in one list. */
const MOST_CONDITIONS = 8;

export function judgement(type: string, holds: boolean, reason: string, message: string): Judgement {
  return { type, status: holds ? "True" : "False", reason, message: shorten(message) };
}

export function because(type: string, holds: boolean, problem: Problem): Judgement {
  return judgement(type, holds, splitCode(problem.code).reason, describeProblem(problem));
}

/** Gateway API has no place for warnings, so they follow the message of Accepted. */
export function withWarnings(accepted: Judgement, problems: readonly Problem[]): Judgement {
  const warnings = problems.filter((problem) => !isError(problem)).map(describeProblem);
  if (warnings.length === 0) return accepted;
  return {
    ...accepted,
    message: shorten(`${accepted.message}. Warning: ${listSome(warnings, 5, "; ")}`, 4000),
  };
}

export function unresolvedAmong(problems: readonly Problem[]): Problem[] {
  return problems.filter((problem) => isError(problem) && concernOf(problem) === "reference");
}

export function resolvedRefs(problems: readonly Problem[]): Judgement {
  return unlessFaulted("ResolvedRefs", unresolvedAmong(problems), "All that it names exists and may be used");
}

/** Gives nothing while the parameters are valid. */
export function acceptedDespite({ values, faults }: ParametersOutcome): Judgement | undefined {
  if (faults.length === 0) return undefined;
  const lead = values ? "Fall Back: the last valid parameters hold, because of " : "";
  return judgement("Accepted", values !== undefined, "InvalidParameters", `${lead}${describeFaults(faults)}`);
}

/** Like `stamp`. Where the list would be too long, the last of ours give way. */
export function stampSome(
  judgements: readonly (Judgement | undefined)[],
  generation: number,
  shown: unknown,
  ownTypes: readonly string[],
): unknown[] {
  const room = MOST_CONDITIONS - stamp([], generation, shown, ownTypes).length;
  return stamp(judgements.filter((one) => one !== undefined).slice(0, room), generation, shown, ownTypes);
}
