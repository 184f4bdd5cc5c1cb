/* Gives the commands that read a cluster the settings of the controllers that run in it. */
import type { Settings } from "../config/index.ts";
import type { ClusterAccess } from "../inspect/dry-run/cluster.ts";
import type { Search } from "../inspect/installations/discover.ts";
import type { Installation } from "../inspect/installations/installation.ts";
import { type InspectFlags, reportSettings, settingsOf } from "./inspecting.ts";

/** Where the manual installs it. */
const USUAL_NAMESPACE = "bulkhead";

export function searchFor(given: Partial<InspectFlags>): Search {
  // A mistake in the user's own file must not pass for one in what a controller published.
  settingsOf(given);
  const { installation, controllerNamespace } = given;
  return { installation, controllerNamespace, settingsOf: (published) => settingsOf(given, published) };
}

interface Under {
  /** Absent if no installation was found. */
  readonly name: string | undefined;
  readonly settings: Settings;
  readonly access: ClusterAccess;
  /** The same settings, with more keys in their file. */
  settingsWith(additions: object): Settings;
}

/** Calls `use` for each installation in turn, or if none is found, once with the defaults. */
export async function underEachInstallation<Result>(
  given: Partial<InspectFlags>,
  use: (under: Under) => Promise<Result>,
): Promise<Result[]> {
  const [{ discoverRunning }, { namespaceOf }, { ObjectReader }] = await Promise.all([
    import("../inspect/installations/discover.ts"),
    import("../inspect/installations/installation.ts"),
    import("../inspect/object-reader.ts"),
  ]);
  const kube = { kubeconfig: given.kubeconfig, context: given.context };
  const { installations, notes } = await ObjectReader.with(kube, (reader) =>
    discoverRunning(reader, searchFor(given)),
  );
  reportSettings(
    installations.map(({ name }) => name),
    notes,
  );
  const results: Result[] = [];
  const all: readonly Partial<Installation>[] = installations.length > 0 ? installations : [{}];
  for (const { name, published, leftToOthers } of all) {
    const controllerNamespace = given.controllerNamespace ?? (name ? namespaceOf(name) : USUAL_NAMESPACE);
    const settingsWith = (additions: object): Settings => settingsOf(given, published, additions);
    results.push(
      await use({
        name,
        settings: settingsWith({}),
        access: { ...kube, controllerNamespace, leftToOthers },
        settingsWith,
      }),
    );
  }
  return results;
}
