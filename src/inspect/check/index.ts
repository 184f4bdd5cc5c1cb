import { isStored } from "../admission/index.ts";
import type { ClusterAccess } from "../dry-run/cluster.ts";
import { DryRun } from "../dry-run/dry-run.ts";
import { type InspectSettings, loadCluster, loadFiles } from "../dry-run/index.ts";
import { addPlaceholders, isParentKind } from "../dry-run/missing.ts";
import { type Finding, inOrder, nameOf } from "../finding.ts";
import type { Reading } from "../manifests/index.ts";
import { statusesIn } from "../view.ts";
import { type Change, changesBetween, stateOf, type TreeState } from "./blast-radius.ts";
import { problemKey } from "./cost.ts";
import type { NginxAudit, SettingsWith } from "./ingress-nginx/index.ts";
import { Evaluation, OTHER_CLASS } from "./problems.ts";
import { MISTYPED_CLASS, mistypedClasses, unclaimedIn } from "./unclaimed.ts";

export interface CheckResult {
  /** How many objects were checked. */
  readonly objects: number;
  readonly findings: readonly Finding[];
  /** Only for files over a cluster. */
  readonly blastRadius?: readonly Change[];
  /** Only for the audit of a cluster that has ingress-nginx. */
  readonly ingressNginx?: readonly NginxAudit[];
  /** Only over a cluster: the objects that these settings take, as findings name them. */
  readonly takes?: ReadonlySet<string>;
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
    findings: inOrder([
      ...findings,
      ...evaluation.ofFiles(stored, missing),
      ...causedElsewhere,
      ...mistypedClasses(dryRun, stored),
    ]),
    blastRadius: changesBetween(before, stateOf(dryRun)),
    takes: takenIn([dryRun]),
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
        ...unclaimedIn(dryRun),
      ]),
      ...installations.flatMap(({ findings }) => findings),
      ...cluster.findings,
    ];
    const takes = takenIn(dryRuns);
    return {
      objects: takes.size,
      takes,
      findings: inOrder(unique(found)),
      ...(installations.length > 0 && { ingressNginx: installations.map((one) => one.audit) }),
    };
  });
}

/** Joins the results under each installation's settings. An object is another controller's only if none of them takes it. */
export function combineResults(results: readonly CheckResult[]): CheckResult {
  const isNotTaken = ({ code }: Finding): boolean => code === OTHER_CLASS || code === MISTYPED_CLASS;
  const isLeftByAll = ({ object }: Finding): boolean =>
    results.every(({ takes }) => !takes?.has(object ?? ""));
  const findings = results
    .flatMap((result) => result.findings)
    .filter((one) => !isNotTaken(one) || isLeftByAll(one));
  const isOverFiles = results.some(({ blastRadius }) => blastRadius);
  const ingressNginx = unique(results.flatMap((result) => result.ingressNginx ?? []));
  return {
    objects: isOverFiles
      ? (results[0]?.objects ?? 0)
      : new Set(results.flatMap(({ takes = [] }) => [...takes])).size,
    findings: inOrder(unique(findings)),
    ...(isOverFiles && { blastRadius: unique(results.flatMap(({ blastRadius = [] }) => blastRadius)) }),
    ...(ingressNginx.length > 0 && { ingressNginx }),
  };
}

function takenIn(dryRuns: readonly DryRun[]): Set<string> {
  return new Set(dryRuns.flatMap((dryRun) => [...statusesIn(dryRun)].map(({ id }) => nameOf(id))));
}

function unique<Item>(items: readonly Item[]): Item[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}
