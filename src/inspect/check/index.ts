import type { Settings } from "../../config/index.ts";
import { compareText, describeProblem } from "../../model/index.ts";
import { admit, isStored } from "../admission/index.ts";
import type { ClusterAccess } from "../dry-run/cluster.ts";
import { World } from "../dry-run/dry-run.ts";
import { fillGaps, isParentKind } from "../dry-run/missing.ts";
import { overlay } from "../dry-run/overlay.ts";
import type { Finding } from "../finding.ts";
import type { Reading } from "../manifests/index.ts";
import { judgedIn } from "../view.ts";
import { type Change, changesBetween, stateOf } from "./blast-radius.ts";
import { Costs } from "./cost.ts";
import { asFinding, judge } from "./problems.ts";

export interface CheckResult {
  /** How many objects were judged. */
  readonly objects: number;
  readonly findings: readonly Finding[];
  /** Only for files over a cluster. */
  readonly blastRadius?: readonly Change[];
}

export interface Terms {
  readonly settings: Settings;
  /** For objects that name none. */
  readonly namespace: string | undefined;
}

export function checkFiles(
  reading: Reading,
  { settings, namespace = "default" }: Terms,
  isStrict: boolean,
): CheckResult {
  const { objects, findings } = admit(reading.manifests, namespace);
  const world = new World(settings);
  overlay(world, objects);
  // Without its parents a route would not be judged at all.
  const gaps = fillGaps(world, objects, (kind) => !isStrict || isParentKind(kind));
  const judged = judge(world.settle(), objects, gaps, isStrict ? "closed" : "open");
  return { objects: objects.length, findings: inOrder([...reading.findings, ...findings, ...judged]) };
}

export async function checkOverCluster(
  reading: Reading,
  { settings, namespace }: Terms,
  access: ClusterAccess,
): Promise<CheckResult> {
  const { ClusterReader } = await import("../dry-run/cluster.ts");
  const world = new World(settings);
  return ClusterReader.with(world, access, async (cluster) => {
    const { objects, findings } = admit(reading.manifests, namespace ?? cluster.namespace ?? "default");
    const before = stateOf(world);
    const known = new Set(
      [...judgedIn(world)].flatMap(({ id, problems }) =>
        problems.map((problem) => `${id} ${describeProblem(problem)}`),
      ),
    );
    const stored = objects.filter(isStored);
    overlay(world, stored);
    await cluster.readSecrets();
    const judged = judge(
      world,
      stored,
      fillGaps(world, stored, () => false),
      "cluster",
    );
    const ofOthers = newProblems(world, known, new Set(stored.map(({ id }) => id)));
    return {
      objects: objects.length,
      findings: inOrder([...reading.findings, ...findings, ...judged, ...ofOthers, ...cluster.findings]),
      blastRadius: changesBetween(before, stateOf(world)),
    };
  });
}

/** What the files would do to objects that are not among them. */
function newProblems(world: World, known: ReadonlySet<string>, given: ReadonlySet<string>): Finding[] {
  const costs = new Costs(world);
  return [...judgedIn(world)]
    .filter(({ id }) => !given.has(id))
    .flatMap((judged) =>
      judged.problems
        .filter((problem) => !known.has(`${judged.id} ${describeProblem(problem)}`))
        .map((problem) => asFinding({ id: judged.id }, judged, problem, costs)),
    );
}

export async function auditCluster(settings: Settings, access: ClusterAccess): Promise<CheckResult> {
  const [{ ClusterReader }, { audit }] = await Promise.all([
    import("../dry-run/cluster.ts"),
    import("./audit.ts"),
  ]);
  const world = new World(settings);
  return ClusterReader.with(world, access, async (cluster) => ({
    objects: [...judgedIn(world)].length,
    findings: inOrder([...audit(world), ...cluster.findings]),
  }));
}

/** By file and line, and then those of the cluster by object. */
export function inOrder(findings: readonly Finding[]): Finding[] {
  return findings.toSorted(
    (a, b) =>
      Number(!a.file) - Number(!b.file) ||
      compareText(a.file ?? a.object ?? "", b.file ?? b.object ?? "") ||
      (a.line ?? 0) - (b.line ?? 0) ||
      (a.column ?? 0) - (b.column ?? 0),
  );
}
