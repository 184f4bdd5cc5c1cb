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

/** `isApplied` chooses which of the files' objects the dry run gets. */
export function loadFiles(reading: Reading, options: InspectSettings, isApplied = isStored): Loaded {
  const { objects, findings } = admit(reading.manifests, options.namespace ?? "default");
  const dryRun = new DryRun(options.settings);
  overlay(dryRun, objects.filter(isApplied));
  return { dryRun, objects, findings: [...reading.findings, ...findings] };
}

/** Assumes that missing objects exist, except for a Gateway or ListenerSet, whose ports and hostnames cannot be guessed. */
export function withPlaceholders({ dryRun, objects, findings }: Loaded): Loaded {
  const isGuessable = (kind: string): boolean => kind !== "Gateway" && kind !== "ListenerSet";
  const missing = addPlaceholders(dryRun, objects.filter(isStored), isGuessable);
  const unknown = missing.flatMap((one) => (one.isAssumed ? [] : notInFiles(one, "warning")));
  return { dryRun: dryRun.settle(), objects, findings: inOrder([...findings, ...unknown]) };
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
