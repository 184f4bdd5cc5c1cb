/* Loads a dry run from files, from a cluster, or from files applied over a cluster. */
import type { Settings } from "../../config/index.ts";
import { type Admitted, admit, isStored } from "../admission/index.ts";
import { type Finding, inOrder } from "../finding.ts";
import type { Reading } from "../manifests/index.ts";
import type { ClusterAccess } from "./cluster.ts";
import { World } from "./dry-run.ts";
import { fillGaps, notInFiles } from "./missing.ts";
import { overlay } from "./overlay.ts";

export interface Terms {
  readonly settings: Settings;
  /** For objects that name no namespace. */
  readonly namespace: string | undefined;
}

export interface Loaded {
  readonly world: World;
  /** The objects in the files, including those that the API server would refuse. */
  readonly objects: readonly Admitted[];
  /** What went wrong while loading. */
  readonly findings: readonly Finding[];
}

/** Assumes that missing objects exist, except for a Gateway or ListenerSet, whose ports and hostnames cannot be guessed. */
export function loadFiles(reading: Reading, { settings, namespace = "default" }: Terms): Loaded {
  const { objects, findings } = admit(reading.manifests, namespace);
  const stored = objects.filter(isStored);
  const world = new World(settings);
  overlay(world, stored);
  const unknown = fillGaps(world, stored, (kind) => kind !== "Gateway" && kind !== "ListenerSet")
    .filter(({ isAssumed }) => !isAssumed)
    .map((gap) => notInFiles(gap, "warning"));
  return {
    world: world.settle(),
    objects,
    findings: inOrder([...reading.findings, ...findings, ...unknown]),
  };
}

/** `beforeFiles` is called with the cluster as it is now, before the files are applied over it. */
export async function loadCluster(
  reading: Reading,
  { settings, namespace }: Terms,
  access: ClusterAccess,
  beforeFiles?: (world: World) => void,
): Promise<Loaded> {
  const { ClusterReader } = await import("./cluster.ts");
  const world = new World(settings);
  return ClusterReader.with(world, access, async (cluster) => {
    beforeFiles?.(world);
    const { objects, findings } = admit(reading.manifests, namespace ?? cluster.namespace ?? "default");
    overlay(world, objects.filter(isStored));
    await cluster.readSecrets();
    return { world, objects, findings: inOrder([...reading.findings, ...findings, ...cluster.findings]) };
  });
}
