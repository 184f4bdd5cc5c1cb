/* Tries an edit on the controller's own graph, and throws the result away. */
import { type Inputs, type Reports, ROWS_WITH_STATUS } from "../../dag/index.ts";
import type { Graph, Peek, Steps, Trial } from "../../incremental/index.ts";
import type { Model, ObjectId, Problem } from "../../model/index.ts";
import type { TrafficChange } from "../check/blast-radius.ts";
import { missingParentsTable, type ObjectStatus, statusTables } from "../view.ts";
import type { Edit } from "./edit.ts";
import { isReasonToRefuse, newProblems } from "./refusal.ts";
import { namedBy, quotesSecret, standInsFor, type TrialSecrets } from "./secrets.ts";
import { trafficChanges } from "./traffic.ts";

export interface LiveGraph {
  readonly graph: Graph;
  readonly inputs: Inputs;
  readonly model: Model;
  readonly reports: Reports;
}

/** What an edit would do. */
export interface Effects {
  /** All the problems that the object would have. */
  readonly problems: readonly Problem[];
  /** Those of them that are new, and are a reason to refuse. */
  readonly refusable: readonly Problem[];
  /** The older generation that would keep serving. */
  readonly fallsBackTo: number | undefined;
  /** The problems that other objects would gain. */
  readonly elsewhere: readonly { readonly id: ObjectId; readonly problem: Problem }[];
  readonly traffic: readonly TrafficChange[];
}

export function* tryEdit(
  live: LiveGraph,
  edit: Edit,
  secrets: TrialSecrets,
  mayGoOn: () => boolean,
): Steps<Effects> {
  const input = edit.kind.input(live.inputs);
  const trial = live.graph.beginTrial();
  try {
    for (const [key, secret] of secrets) trial.set(live.inputs.secrets, key, secret);
    // Our watch may be behind the API server, which knows what the object is now.
    trial.set(input, edit.key, edit.before);
    yield* trial.settle(mayGoOn);
    trial.markBaseline();
    trial.set(input, edit.key, edit.after);
    yield* trial.settle(mayGoOn);

    const [before, after] = ownStatuses(trial, live, edit);
    const standIns = standInsFor([...(before?.problems ?? []), ...(after?.problems ?? [])], edit);
    if ([...standIns.keys()].some((key) => !secrets.has(key)))
      return yield* tryEdit(live, edit, new Map([...secrets, ...standIns]), mayGoOn);
    return yield* effectsOf(trial, live, edit, [before, after]);
  } finally {
    trial.discard();
  }
}

type BeforeAndAfter = readonly [ObjectStatus | undefined, ObjectStatus | undefined];

function ownStatuses(trial: Trial, { inputs, reports }: LiveGraph, { kind, key }: Edit): BeforeAndAfter {
  const row = ROWS_WITH_STATUS.find((name) => inputs[name] === kind.input(inputs));
  const tables = row ? [statusTables(reports)[row], missingParentsTable(reports)] : [];
  const statusIn = (peek: Peek): ObjectStatus | undefined => {
    const found = tables.flatMap(({ table, statusOf }) => statusOf(peek(table, key)) ?? []);
    return found[0] && { ...found[0], problems: found.flatMap(({ problems }) => problems) };
  };
  return [statusIn(trial.before), statusIn(trial.after)];
}

function* effectsOf(
  trial: Trial,
  { inputs, model, reports }: LiveGraph,
  edit: Edit,
  [before, after]: BeforeAndAfter,
): Steps<Effects> {
  // Taken before the first pause, in which other changes may be committed.
  const missing = namedBy(edit).filter((key) => !trial.after(inputs.secrets, key));
  const hosts = trial.changesOf(model.hosts);
  const tables = [...Object.values(statusTables(reports)), missingParentsTable(reports)];
  const changedReports = tables.flatMap(({ table, statusOf }) =>
    trial.changesOf(table).map((change) => ({ change, statusOf })),
  );
  const elsewhere: Effects["elsewhere"][number][] = [];
  for (const { change, statusOf } of changedReports) {
    const status = statusOf(change.after);
    if (!status || status.id === edit.id || status.problems.length === 0) continue;
    for (const problem of newProblems(statusOf(change.before), status))
      elsewhere.push({ id: status.id, problem });
    yield;
  }
  return {
    problems: after?.problems ?? [],
    // An annotation's fault has one reason, whether its value is wrong or the ConfigMap that it names is missing.
    refusable: newProblems(before, after).filter(
      (problem) => isReasonToRefuse(problem) && !missing.some((key) => quotesSecret(problem, key)),
    ),
    fallsBackTo: after?.reports.find(({ report }) => report.fallback)?.report.fallback?.generation,
    elsewhere,
    traffic: yield* trafficChanges(hosts, trial, model),
  };
}
