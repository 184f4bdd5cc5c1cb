import { setTimeout as sleep } from "node:timers/promises";
import type { Envoy } from "../cluster/envoy.ts";

/** Envoy prints a map in any order. */
function canonical(key: string, value: unknown): unknown {
  if (["version_info", "last_updated", "draining_state"].includes(key)) return undefined;
  return value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;
}

/** All that an Envoy has from xDS, one resource to a line, without when it came. */
async function configurationOf(envoy: Envoy): Promise<Set<string>> {
  const { configs } = JSON.parse(await envoy.admin("/config_dump?include_eds"));
  const lists = configs.flatMap((section) =>
    Object.entries(section).filter(([name]) => name.startsWith("dynamic_")),
  );
  return new Set(
    lists.flatMap(([name, entries]) => entries.map((entry) => `${name} ${JSON.stringify(entry, canonical)}`)),
  );
}

/** Waits for old clusters and filter chains to go. Returns what still differs, and how many resources were compared. */
export async function compareWith(
  fresh: Envoy,
  envoy: Envoy,
): Promise<{ differences: string[]; size: number }> {
  for (const deadline = Date.now() + 60_000; ; await sleep(1000)) {
    const [expected, actual] = [await configurationOf(fresh), await configurationOf(envoy)];
    const differences = [
      ...[...expected]
        .filter((line) => !actual.has(line))
        .map((line) => `${envoy.id} lacks ${line.slice(0, 400)}`),
      ...[...actual]
        .filter((line) => !expected.has(line))
        .map((line) => `${envoy.id} has ${line.slice(0, 400)}`),
    ];
    if (differences.length === 0 || Date.now() > deadline) return { differences, size: expected.size };
  }
}
