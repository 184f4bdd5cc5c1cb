import { isStored } from "../admission/index.ts";
import type { ClusterAccess } from "../dry-run/cluster.ts";
import { DryRun } from "../dry-run/dry-run.ts";
import { type InspectSettings, loadCluster, loadFiles } from "../dry-run/index.ts";
import { addPlaceholders, isParentKind } from "../dry-run/missing.ts";
import { type Finding, inOrder } from "../finding.ts";
import type { Reading } from "../manifests/index.ts";
import { statusesIn } from "../view.ts";
import { type Change, changesBetween, stateOf, type TreeState } from "./blast-radius.ts";
import { problemKey } from "./cost.ts";
import type { NginxAudit, SettingsWith } from "./ingress-nginx/index.ts";
import { Evaluation } from "./problems.ts";

export interface CheckResult {
  /** How many objects were checked. */
  readonly objects: number;
  readonly findings: readonly Finding[];
  /** Only for files over a cluster. */
  readonly blastRadius?: readonly Change[];
  /** Only for the audit of a cluster that has ingress-nginx. */
  readonly ingressNginx?: readonly NginxAudit[];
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

export async function auditCluster(
  { settings }: InspectSettings,
  access: ClusterAccess,
  settingsWith: SettingsWith,
): Promise<CheckResult> {
  const [{ audit }, { auditIngressNginx }, { ClusterReader }] = await Promise.all([
    import("./audit.ts"),
    import("./ingress-nginx/index.ts"),
    import("../dry-run/cluster.ts"),
  ]);
  return ClusterReader.with(new DryRun(settings), access, async (cluster) => {
    const installations = await auditIngressNginx(cluster, settingsWith);
    const dryRuns =
      installations.length > 0 ? [...new Set(installations.map(({ dryRun }) => dryRun))] : [cluster.dryRun];
    const found = [
      ...dryRuns.flatMap((dryRun) => [
        ...new Evaluation(dryRun, "cluster").ofCluster(() => true),
        ...audit(dryRun),
      ]),
      ...installations.flatMap(({ findings }) => findings),
      ...cluster.findings,
    ];
    return {
      objects: new Set(dryRuns.flatMap((dryRun) => [...statusesIn(dryRun)].map(({ id }) => id))).size,
      findings: inOrder([...new Map(found.map((finding) => [JSON.stringify(finding), finding])).values()]),
      ...(installations.length > 0 && { ingressNginx: installations.map((one) => one.audit) }),
    };
  });
}
