import { type Fields, fieldsOf, readMeta } from "../../api/index.ts";
import type { Installation, Selector } from "../installations/installation.ts";
import {
  distinct,
  type Fault,
  fault,
  faultsInCondition,
  isError,
  isOwnError,
  ownConditions,
} from "./faults.ts";
import type { Lookups } from "./lookups.ts";

/**
 * - ready: traffic works for this generation. A parent is ready although a child of it is broken.
 * - unconfirmed: it shows no fault, but has asked for no Ready condition.
 * - unreported: we serve it, and write no status on it.
 * - unused: a policy or an ExtensionService that nothing of ours uses.
 * - foreign: another controller's.
 */
export type State = "ready" | "notReady" | "unconfirmed" | "unreported" | "unused" | "foreign";

/** What an object's status says about it. */
export interface Verdict {
  readonly state: State;
  readonly faults: readonly Fault[];
  /** Those whose leader keeps its status fresh. Empty if that is not known. */
  readonly servedBy: readonly Installation[];
  readonly usesSharedEnvoys?: boolean;
}

export interface Context {
  readonly installations: readonly Installation[];
  /** The installations, or if none was found, the defaults with the user's flags. */
  readonly selectors: readonly Selector[];
  readonly lookups: Lookups;
}

export const FOREIGN: Verdict = { state: "foreign", faults: [], servedBy: [] };
export const UNUSED: Verdict = { state: "unused", faults: [], servedBy: [] };

export function notReady(cause: Fault, servedBy: readonly Installation[] = []): Verdict {
  return { state: "notReady", faults: [cause], servedBy };
}

export function unanswered(raw: Fields, servedBy: readonly Installation[], field?: string): Verdict {
  const { generation } = readMeta(raw);
  const subject = field ? " for this parent" : "";
  const edit = generation > 1 ? ` since its last edit (generation ${generation})` : "";
  return notReady(fault("NoAnswer", field, `no controller has answered${subject}${edit}`), servedBy);
}

export function conditionsOf(raw: Fields): Fields[] {
  return ownConditions(fieldsOf(raw.status).conditions);
}

export function isCurrent(raw: Fields, conditions: readonly Fields[]): boolean {
  return conditions.some(({ observedGeneration }) => observedGeneration === readMeta(raw).generation);
}

/** For a kind that has a Ready condition. `more` are faults from outside the conditions. */
export function byReady(
  conditions: readonly Fields[],
  servedBy: readonly Installation[],
  more: readonly Fault[] = [],
): Verdict {
  const faults = distinct([...more, ...conditions.flatMap(faultsInCondition)]);
  const ready = conditions.filter(({ type }) => type === "Ready");
  if (faults.some(isOwnError) || ready.some(({ status }) => status !== "True"))
    return { state: "notReady", faults, servedBy };
  return { state: ready.length > 0 ? "ready" : "unconfirmed", faults, servedBy };
}

/** For a kind that has none. */
export function byFaults(conditions: readonly Fields[], servedBy: readonly Installation[]): Verdict {
  const faults = distinct(conditions.flatMap(faultsInCondition));
  return { state: faults.some(isError) ? "notReady" : "ready", faults, servedBy };
}

const WORST_FIRST: readonly State[] = ["notReady", "unconfirmed", "ready"];

/** For a route, from one verdict for each of its parents. */
export function worstOf(verdicts: readonly Verdict[]): Verdict {
  return {
    state: WORST_FIRST.find((state) => verdicts.some((one) => one.state === state)) ?? "foreign",
    faults: distinct(verdicts.flatMap(({ faults }) => faults)),
    servedBy: [...new Set(verdicts.flatMap(({ servedBy }) => servedBy))],
    usesSharedEnvoys: verdicts.some(({ usesSharedEnvoys }) => usesSharedEnvoys),
  };
}
