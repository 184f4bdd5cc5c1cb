/* Measures Bulkhead, and Contour beside it. docs/performance.md has the method. */
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { chartOf } from "./chart.ts";
import { amongClutter, withFourEnvoys } from "./clutter.ts";
import { timeCheck } from "./commands.ts";
import { type Figures, Run } from "./run.ts";
import { clusterWith, type Workload } from "./workloads.ts";

const RUNS = [
  "plain-500",
  "plain-5000",
  "plain-20000",
  "tls-100",
  "tls-1000",
  "httproute-5000",
  "wide-5000",
  "check-5",
  "check-5000",
  "envoys-8000",
  "clutter-2000",
];
const WITH_PEER = ["plain-5000", "tls-1000"];
const USAGE = `usage: npm run bench -- [--peer PATH] [--quick] [--profile FOLDER] [--chart FILE] [RUN...]
  --peer     a Contour binary, for ${WITH_PEER.join(" and ")}
  --quick    leaves out idling, churn and the simulated Envoys
  --profile  gets a CPU profile of each run of Bulkhead
  --chart    gets the ratios as SVG
  RUN        a kind and any size from 100. Without one: ${RUNS.join(" ")}`;

const text = { type: "string" } as const;
const { values, positionals } = parseArgs({
  options: { peer: text, profile: text, chart: text, quick: { type: "boolean" } },
  allowPositionals: true,
  strict: false,
});
const { peer, profile, chart, quick, ...unknown } = values as Record<string, string>;
if (
  Object.keys(unknown).length > 0 ||
  !positionals.every((name) =>
    /^((plain|tls|httproute|wide|envoys|clutter)-[1-9]\d{2,}|check-[1-9]\d*)$/.test(name),
  )
) {
  console.error(USAGE);
  process.exit(2);
}

const OTHER_RUNS = { check: timeCheck, envoys: withFourEnvoys, clutter: amongClutter };

async function measure(name: string, program?: string): Promise<Figures> {
  const other = OTHER_RUNS[name.split("-")[0]];
  if (other) return other(Number(name.split("-")[1]));
  const workload = { kind: name.split("-")[0], size: Number(name.split("-")[1]) } as Workload;
  const run = new Run(
    await clusterWith(workload),
    workload,
    program,
    profile ? ["--cpu-prof", `--cpu-prof-dir=${profile}`] : [],
  );
  const isMain = name === "plain-5000";
  await run.coldStart();
  await run.newHosts();
  if (workload.kind !== "wide") await run.edits();
  if (isMain) await run.requests();
  run.notePeaks();
  if (isMain && !program) await run.page();
  if (isMain && !quick && !program) {
    await run.underChurn();
    await run.idle();
    await run.withSimulatedEnvoys(100);
  }
  await run.stop();
  return run.figures;
}

const rounded = (value: number): number => Number(value.toPrecision(3));
const ratios: [string, number][] = [];
for (const name of positionals.length > 0 ? positionals : RUNS) {
  const ours = await measure(name);
  const theirs = peer && WITH_PEER.includes(name) ? await measure(name, peer) : {};
  console.log(name);
  console.table(
    Object.fromEntries(
      Object.entries(ours).map(([figure, value]) => {
        const other = theirs[figure];
        if (other && value)
          ratios.push([`${name}: ${figure.replace(/, (ms|s|MiB|µs)\b/, "")}`, other / value]);
        return [
          figure,
          {
            Bulkhead: rounded(value),
            ...(other !== undefined && {
              Contour: rounded(other),
              "times better": value ? rounded(other / value) : "",
            }),
          },
        ];
      }),
    ),
  );
}
if (chart) writeFileSync(chart, chartOf(ratios));
process.exit(0);
