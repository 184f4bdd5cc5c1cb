/* Random edits under steady load, while replicas, Envoys and the API server are killed and frozen. docs/platform-teams/resilience.md has the method. */
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { Cluster } from "../cluster/cluster.ts";
import { compareWith } from "./configuration.ts";
import { CONFIG, Fleet } from "./fleet.ts";
import { fill, Work } from "./work.ts";

const options = {
  minutes: { type: "string", default: "20" },
  seed: { type: "string", default: "1" },
} as const;
const { values, positionals } = parseArgs({ options, strict: false });
const [minutes, seed] = [Number(values.minutes), Number(values.seed)];
if (!(minutes > 0) || !Number.isInteger(seed) || Object.keys(values).length + positionals.length > 2) {
  console.error("usage: npm run soak -- [--minutes 20] [--seed 1]");
  process.exit(2);
}

const BETWEEN_FAULTS = 5000;
/** Compiled code and Envoy's caches of names go on growing a little after the warm-up. */
const allowance = (mebibytes: number): number => mebibytes * 1.15 + 3;

const cluster = await new Cluster().start();
await Promise.all([cluster.installCrds(), cluster.installGatewayApi()]);
await fill(cluster);
const fleet = await new Fleet(cluster).start();
const work = new Work(cluster, fleet, seed * 1_000_000);

/** With the edits undone, and once Envoy has let go of what they left. */
async function restingMemory() {
  await work.undoEdits();
  await sleep(8000);
  return fleet.memory();
}

work.start();
await sleep(Math.max(minutes * 3000, 10_000));
await work.stop();
const before = await restingMemory();

work.start();
const faults = Object.entries(fleet.faults);
let inflicted = 0;
for (const end = Date.now() + minutes * 60_000; Date.now() < end || inflicted < faults.length; inflicted++) {
  const [name, inflict] = faults[inflicted % faults.length];
  console.log(`${new Date().toISOString()} ${name}; ${work.failures.length} failures so far`);
  await inflict(Math.floor(inflicted / faults.length));
  await sleep(BETWEEN_FAULTS);
}
await work.stop();

const fresh = await cluster
  .envoy(await cluster.controller({ config: CONFIG, flags: ["--shadow"] }).start())
  .start();
const comparisons = await Promise.all(fleet.envoys.map((envoy) => compareWith(fresh, envoy)));
const after = await restingMemory();
const counted = async (metric: string) =>
  (await Promise.all(fleet.replicas.map((replica) => replica.metric(metric)))).flatMap((count) =>
    count > 0 ? `${metric} is ${count}` : [],
  );
const failures = [
  ...work.failures,
  ...comparisons.flatMap(({ differences }) => differences),
  ...Object.keys(before).flatMap((part) =>
    after[part] > allowance(before[part]) ? `the ${part}'s memory has not returned to its level` : [],
  ),
  ...Object.entries(work.counts).flatMap(([name, count]) => (count === 0 ? `there were no ${name}` : [])),
  ...(await counted("bulkhead_internal_errors_total")),
  ...(await counted("bulkhead_envoy_refusals_total")),
];

const span = (part: string): string => `${before[part].toFixed(1)} to ${after[part].toFixed(1)}`;
console.table({
  minutes,
  seed,
  faults: inflicted,
  ...work.counts,
  "resources compared": comparisons[0].size,
  "controller's heap, MiB": span("controller"),
  "Envoy's heap, MiB": span("envoy"),
});
if (failures.length > 0)
  for (const { program } of fleet.replicas)
    console.log(`--- ${program.name}\n${program.output.slice(-3000)}`);
console.log(
  failures.length > 0 ? `FAILED, ${failures.length} times:\n${failures.slice(0, 12).join("\n")}` : "Passed.",
);
process.exit(failures.length > 0 ? 1 : 0);
