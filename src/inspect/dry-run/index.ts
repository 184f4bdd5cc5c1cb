/* The tree that a request is explained in: of files, of a cluster, or of files over a cluster. */
import { admit, isStored } from "../admission/index.ts";
import { inOrder, type Terms } from "../check/index.ts";
import { notInFiles } from "../check/problems.ts";
import type { Finding } from "../finding.ts";
import type { Reading } from "../manifests/index.ts";
import type { ClusterAccess } from "./cluster.ts";
import { World } from "./dry-run.ts";
import { fillGaps } from "./missing.ts";
import { overlay } from "./overlay.ts";

export interface Assembly {
  readonly world: World;
  /** What makes the answer less sure. */
  readonly findings: readonly Finding[];
}

/** Without a Gateway its ports and names are unknown, so none is assumed. */
export function worldOfFiles(reading: Reading, { settings, namespace = "default" }: Terms): Assembly {
  const { objects, findings } = admit(reading.manifests, namespace);
  const stored = objects.filter(isStored);
  const world = new World(settings);
  overlay(world, stored);
  const unknown = fillGaps(world, stored, (kind) => kind !== "Gateway" && kind !== "ListenerSet")
    .filter(({ isAssumed }) => !isAssumed)
    .map((gap) => notInFiles(gap, "warning"));
  return { world: world.settle(), findings: inOrder([...reading.findings, ...findings, ...unknown]) };
}

export async function worldOfCluster(
  reading: Reading,
  { settings, namespace }: Terms,
  access: ClusterAccess,
): Promise<Assembly> {
  const { ClusterReader } = await import("./cluster.ts");
  const world = new World(settings);
  return ClusterReader.with(world, access, async (cluster) => {
    const { objects, findings } = admit(reading.manifests, namespace ?? cluster.namespace ?? "default");
    overlay(world, objects.filter(isStored));
    await cluster.readSecrets();
    return { world, findings: inOrder([...reading.findings, ...findings, ...cluster.findings]) };
  });
}
