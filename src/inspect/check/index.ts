import { admit, isStored } from "../admission/index.ts";
import type { ClusterAccess } from "../dry-run/cluster.ts";
import { World } from "../dry-run/dry-run.ts";
import { loadCluster, type Terms } from "../dry-run/index.ts";
import { fillGaps, isParentKind } from "../dry-run/missing.ts";
import { overlay } from "../dry-run/overlay.ts";
import { type Finding, inOrder } from "../finding.ts";
import type { Reading } from "../manifests/index.ts";
import { judgedIn } from "../view.ts";
import { type Change, changesBetween, stateOf, type TreeState } from "./blast-radius.ts";
import { problemKey } from "./cost.ts";
import { Evaluation } from "./problems.ts";

export interface CheckResult {
  /** How many objects were checked. */
  readonly objects: number;
  readonly findings: readonly Finding[];
  /** Only for files over a cluster. */
  readonly blastRadius?: readonly Change[];
}

export function checkFiles(
  reading: Reading,
  { settings, namespace = "default" }: Terms,
  isStrict: boolean,
): CheckResult {
  const { objects, findings } = admit(reading.manifests, namespace);
  const world = new World(settings);
  overlay(world, objects);
  // A route without its parents would not be checked at all, so even --strict gives them placeholders.
  const missing = fillGaps(world, objects, (kind) => !isStrict || isParentKind(kind));
  const problems = new Evaluation(world.settle(), isStrict ? "strict" : "lenient").ofFiles(objects, missing);
  return { objects: objects.length, findings: inOrder([...reading.findings, ...findings, ...problems]) };
}

export async function checkOverCluster(
  reading: Reading,
  terms: Terms,
  access: ClusterAccess,
): Promise<CheckResult> {
  let before: TreeState = new Map();
  const known = new Set<string>();
  const { world, objects, findings } = await loadCluster(reading, terms, access, (cluster) => {
    before = stateOf(cluster);
    for (const { id, problems } of judgedIn(cluster))
      for (const problem of problems) known.add(problemKey(id, problem));
  });
  const stored = objects.filter(isStored);
  const given = new Set(stored.map(({ id }) => id));
  const missing = fillGaps(world, stored, () => false);
  const evaluation = new Evaluation(world, "cluster");
  const causedElsewhere = evaluation.ofCluster(
    (id, problem) => !given.has(id) && !known.has(problemKey(id, problem)),
  );
  return {
    objects: objects.length,
    findings: inOrder([...findings, ...evaluation.ofFiles(stored, missing), ...causedElsewhere]),
    blastRadius: changesBetween(before, stateOf(world)),
  };
}

export async function auditCluster(terms: Terms, access: ClusterAccess): Promise<CheckResult> {
  const { audit } = await import("./audit.ts");
  const { world, findings } = await loadCluster({ manifests: [], findings: [] }, terms, access);
  const problems = new Evaluation(world, "cluster").ofCluster(() => true);
  return {
    objects: [...judgedIn(world)].length,
    findings: inOrder([...problems, ...audit(world), ...findings]),
  };
}
