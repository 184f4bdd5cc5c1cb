import { isStored } from "../admission/index.ts";
import type { ClusterAccess } from "../dry-run/cluster.ts";
import { type InspectSettings, loadCluster, loadFiles } from "../dry-run/index.ts";
import { addPlaceholders, isParentKind } from "../dry-run/missing.ts";
import { type Finding, inOrder } from "../finding.ts";
import type { Reading } from "../manifests/index.ts";
import { statusesIn } from "../view.ts";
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

export function checkFiles(reading: Reading, options: InspectSettings, isStrict: boolean): CheckResult {
  // An object that the API server would refuse is checked too, so that one run shows all its problems.
  const { dryRun, objects, findings } = loadFiles(reading, options, () => true);
  // A route without its parents would not be checked at all, so even --strict gives them placeholders.
  const missing = addPlaceholders(dryRun, objects, (kind) => !isStrict || isParentKind(kind));
  const problems = new Evaluation(dryRun.settle(), isStrict ? "strict" : "lenient").ofFiles(objects, missing);
  return { objects: objects.length, findings: inOrder([...findings, ...problems]) };
}

export async function checkOverCluster(
  reading: Reading,
  options: InspectSettings,
  access: ClusterAccess,
): Promise<CheckResult> {
  let before: TreeState = new Map();
  const known = new Set<string>();
  const { dryRun, objects, findings } = await loadCluster(reading, options, access, (cluster) => {
    before = stateOf(cluster);
    for (const { id, problems } of statusesIn(cluster))
      for (const problem of problems) known.add(problemKey(id, problem));
  });
  const stored = objects.filter(isStored);
  const given = new Set(stored.map(({ id }) => id));
  const missing = addPlaceholders(dryRun, stored, () => false);
  const evaluation = new Evaluation(dryRun, "cluster");
  const causedElsewhere = evaluation.ofCluster(
    (id, problem) => !given.has(id) && !known.has(problemKey(id, problem)),
  );
  return {
    objects: objects.length,
    findings: inOrder([...findings, ...evaluation.ofFiles(stored, missing), ...causedElsewhere]),
    blastRadius: changesBetween(before, stateOf(dryRun)),
  };
}

export async function auditCluster(options: InspectSettings, access: ClusterAccess): Promise<CheckResult> {
  const { audit } = await import("./audit.ts");
  const { dryRun, findings } = await loadCluster({ manifests: [], findings: [] }, options, access);
  const found = [...new Evaluation(dryRun, "cluster").ofCluster(() => true), ...audit(dryRun), ...findings];
  return { objects: [...statusesIn(dryRun)].length, findings: inOrder(found) };
}
