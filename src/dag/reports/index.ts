import { type Graph, mapInSteps, type Source, type Steps, type Table } from "../../incremental/index.ts";
import {
  applyHolds,
  compareText,
  describeProblem,
  type FieldPath,
  formatPath,
  type Hold,
  type Host,
  type NodeReport,
  type Problem,
  type Report,
  type Score,
  uniqueProblems,
} from "../../model/index.ts";
import { type Placement, placementsIn } from "./placements.ts";

/** For each object id, its placements on all hosts. `holds` are keyed by host. */
export function definePlacements(
  graph: Graph,
  hosts: Table<Host>,
  holds: Source<readonly Hold[]>,
): Source<readonly Placement[]> {
  const byHost = graph.mapInSteps(hosts, (read, host, key) =>
    placementsIn(applyHolds(host, read(holds, key)), key),
  );
  const byObject = graph.group(byHost, (entries) => entries);
  return graph.derive((read, id) => read(byObject, id)?.flat());
}

/** The part of a report that follows from an object's placements. */
export type Outcome = Omit<Report, "object" | "readyMode" | "recording" | "fallback">;

/** Merges an object's placements with `own`, the problems that it has on every host. */
export function* mergePlacements(own: readonly Problem[], places: readonly Placement[]): Steps<Outcome> {
  const nodes = places.flatMap((place) => place.nodes);
  const parents = places.flatMap((place) => place.parent ?? []);
  const servesAny = places.some((place) => place.serving > 0);
  const conflicts = nodes.flatMap(
    (node) => node.problems.find(({ code }) => code === "RouteError/RouteConflict") ?? [],
  );
  return {
    notAccepted: !servesAny && conflicts.length === nodes.length ? uniqueProblems(conflicts) : [],
    isOrphan: false,
    shares: places.flatMap((place) => place.shares),
    problems: (yield* uniqueBy([...own, ...places.flatMap((place) => place.problems)], describeProblem)).sort(
      byField,
    ),
    nodes: (yield* uniqueBy(nodes, nodeIdentity)).sort(byField),
    parents: yield* uniqueBy(parents, (parent) => JSON.stringify(parent)),
    score: places.map(({ serving, total }) => ({ serving, total })).reduce(worse),
    servesAny,
    losses: [...new Set(places.flatMap((place) => place.losses))],
    hasOwnLoss: places.some((place) => place.hasOwnLoss),
  };
}

function nodeIdentity({ at, match, verdict }: NodeReport): string {
  return JSON.stringify([formatPath(at), match, verdict]);
}

function* uniqueBy<T>(items: readonly T[], identity: (item: T) => string): Steps<T[]> {
  return [...new Map(yield* mapInSteps(items, (item) => [identity(item), item] as const)).values()];
}

function worse(a: Score, b: Score): Score {
  const order = b.total - b.serving - (a.total - a.serving) || b.total - a.total;
  return order > 0 ? b : a;
}

/** In the order of the fields, with `routes[2]` before `routes[10]`. */
function byField(a: { readonly at: FieldPath }, b: { readonly at: FieldPath }): number {
  for (const [index, step] of a.at.entries()) {
    const other = b.at[index];
    if (other === undefined) return 1;
    if (step === other) continue;
    return typeof step === "number" && typeof other === "number"
      ? step - other
      : compareText(`${step}`, `${other}`);
  }
  return a.at.length - b.at.length;
}
