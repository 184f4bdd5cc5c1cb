import type { Condition, SubCondition } from "../api/index.ts";
import { fieldsOf, itemsOf, textOf } from "../api/lenient.ts";
import { concernOf, describeProblem, isError, type Problem, type Report, splitCode } from "../model/index.ts";
import { listSome, shorten, withinBudget } from "./budget.ts";

/** A condition without its transition time. It has a generation only if that is not the current one. */
export type DesiredCondition = Omit<Condition, "lastTransitionTime">;

export function subCondition(problem: Problem): SubCondition {
  return { ...splitCode(problem.code), status: "True", message: shorten(describeProblem(problem)) };
}

/** A NACK shows on the object itself, on its ancestors, and on the children of a host that lost HTTPS to it. */
export const NACK_REASONS: readonly string[] = [
  "RefusedByEnvoy",
  "UnsupportedByEnvoy",
  "ChildHasErrors",
  "HostNotServing",
];

/** As many as fit in this many bytes, and then how many more there are. */
export function listProblems(problems: readonly Problem[], bytes: number): SubCondition[] {
  const listed = withinBudget(problems, subCondition, bytes);
  const rest = problems.length - listed.length;
  if (rest === 0) return listed;
  return [
    ...listed,
    { type: "SpecError", status: "True", reason: "NotAllListed", message: `and ${rest} more` },
  ];
}

export function resolvedRefs(problems: readonly Problem[]): DesiredCondition {
  return fromFaults(
    "ResolvedRefs",
    faultsOf(problems, "reference"),
    "All that it names exists and may be used",
  );
}

/** Present only while some of the object's tree serves and some does not, or while it falls back. */
export function partiallyInvalid({ servesAny, losses, fallback }: Report): DesiredCondition | undefined {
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

export function faultsOf(problems: readonly Problem[], concern: ReturnType<typeof concernOf>): Problem[] {
  return problems.filter((problem) => isError(problem) && concernOf(problem) === concern);
}

export function describeFaults(faults: readonly Problem[]): string {
  return shorten(listSome(faults.map(describeProblem), 3, "; "));
}

export function fromFaults(type: string, faults: readonly Problem[], okMessage: string): DesiredCondition {
  const [first] = faults;
  if (!first) return { type, status: "True", reason: type, message: okMessage };
  return { type, status: "False", reason: splitCode(first.code).reason, message: describeFaults(faults) };
}

/** The condition of this type in an object's current status. */
export function shownCondition(conditions: unknown, type: string): Readonly<Record<string, unknown>> {
  return fieldsOf(itemsOf(conditions).find((entry) => fieldsOf(entry).type === type));
}

/** Adds transition times to our conditions, and keeps those of other controllers. `ownTypes` are all the types that we write. */
export function mergeConditions(
  conditions: readonly (DesiredCondition | undefined)[],
  generation: number,
  shown: unknown,
  ownTypes: readonly string[],
): unknown[] {
  const now = new Date().toISOString().replace(/\.\d+/, "");
  const ours = conditions
    .filter((one) => one !== undefined)
    .map((condition): Condition => {
      const before = shownCondition(shown, condition.type);
      const since = before.status === condition.status ? textOf(before.lastTransitionTime) : undefined;
      return { observedGeneration: generation, ...condition, lastTransitionTime: since ?? now };
    });
  const foreign = itemsOf(shown).filter((entry) => !ownTypes.includes(textOf(fieldsOf(entry).type) ?? ""));
  return [...ours, ...foreign];
}
