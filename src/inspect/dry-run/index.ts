/* Loads a dry run from files, from a cluster, or from files applied over a cluster. */
import type { Settings } from "../../config/index.ts";
import { type Admitted, admit, isStored } from "../admission/index.ts";
import { type Finding, inOrder } from "../finding.ts";
import type { Reading } from "../manifests/index.ts";
import type { ClusterAccess } from "./cluster.ts";
import { DryRun } from "./dry-run.ts";
import { addPlaceholders, notInFiles } from "./missing.ts";
import { overlay } from "./overlay.ts";

export interface InspectSettings {
  readonly settings: Settings;
  /** For objects that name no namespace. */
  readonly namespace: string | undefined;
}

export interface Loaded {
  readonly dryRun: DryRun;
  /** The objects in the files, including those that the API server would refuse. */
  readonly objects: readonly Admitted[];
  /** What went wrong while loading. */
  readonly findings: readonly Finding[];
}

/** Assumes that missing objects exist, except for a Gateway or ListenerSet, whose ports and hostnames cannot be guessed. */
export function loadFiles(reading: Reading, { settings, namespace = "default" }: InspectSettings): Loaded {
  const { objects, findings } = admit(reading.manifests, namespace);
  const stored = objects.filter(isStored);
  const dryRun = new DryRun(settings);
  overlay(dryRun, stored);
  const unknown = addPlaceholders(dryRun, stored, (kind) => kind !== "Gateway" && kind !== "ListenerSet")
    .filter(({ isAssumed }) => !isAssumed)
    .map((reference) => notInFiles(reference, "warning"));
  return {
    dryRun: dryRun.settle(),
    objects,
    findings: inOrder([...reading.findings, ...findings, ...unknown]),
  };
}

/** `beforeFiles` is called with the cluster as it is now, before the files are applied over it. */
export async function loadCluster(
  reading: Reading,
  { settings, namespace }: InspectSettings,
  access: ClusterAccess,
  beforeFiles?: (dryRun: DryRun) => void,
): Promise<Loaded> {
  const { ClusterReader } = await import("./cluster.ts");
  const dryRun = new DryRun(settings);
  return ClusterReader.with(dryRun, access, async (cluster) => {
    beforeFiles?.(dryRun);
    const { objects, findings } = admit(reading.manifests, namespace ?? cluster.namespace ?? "default");
    overlay(dryRun, objects.filter(isStored));
    await cluster.readSecrets();
    return { dryRun, objects, findings: inOrder([...reading.findings, ...findings, ...cluster.findings]) };
  });
}
