/* A RoutePolicy's own conditions, for `kubectl wait` and Helm: the worst of those under its ancestors. */
import { type Fields, textOf } from "../../api/lenient.ts";
import { type DesiredCondition, shownCondition } from "../conditions.ts";

export const TYPES = ["Accepted", "ResolvedRefs", "Ready"];

const WORST_FIRST = ["False", "Unknown", "True"] as const;

/** It reads other controllers' entries too, so that two installations that share a policy write the same summary. */
export function summarise(entries: readonly Fields[], generation: number): DesiredCondition[] {
  return TYPES.flatMap((type) => {
    const all = entries
      .map(({ conditions }) => shownCondition(conditions, type))
      .filter(({ observedGeneration }) => observedGeneration === generation);
    const status = WORST_FIRST.find((one) => all.some((condition) => condition.status === one));
    const { reason, message } = all.find((condition) => condition.status === status) ?? {};
    return status ? { type, status, reason: textOf(reason) ?? type, message: textOf(message) ?? "" } : [];
  });
}
