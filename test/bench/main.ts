/* Measures Bulkhead, and Contour beside it. docs/performance.md has the method. */
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import type { Controller } from "../cluster/bulkhead.ts";
import { chartOf } from "./chart.ts";
import { amongClutter, withFourEnvoys } from "./clutter.ts";
import { timeCheck, timePage } from "./commands.ts";
import { underChurn, whenIdle, withSimulatedEnvoys } from "./conditions.ts";
import { measureFairness } from "./fairness.ts";
import { envoysFloor } from "./floor.ts";
import { amongAnnotated } from "./ingress-nginx.ts";
import { measurePolicies } from "./policies.ts";
import { print, type Result, ratiosOf } from "./report.ts";
import { noteRequestCosts } from "./requests.ts";
import { Run } from "./run.ts";
import { clusterWith, storedWorkload } from "./stored.ts";
import { timeWebhook } from "./webhook.ts";
import { hasTls, objectsKey, SHAPES, suitsContour, type Workload, workloadNamed } from "./workloads.ts";

const WITH_PEER = [
  "plain-5000",
  "shared-2000",
  "shared-2000-ingress",
  "shared-2000-httproute",
  "tls-1000",
  "tls-1000-sharded",
  "tls-1000-ingress-sharded",
];
const ALONE = [
  "tls-1000-httproute-sharded",
  "tls-500-sharded",
  "tls-5000-sharded",
  "listenersets-2500-sharded",
  "plain-5000-ingress",
  "plain-5000-httproute",
  "hostless-500",
  "hostless-500-ingress",
  "floor",
  "policies",
  "annotated-1000",
  "burst",
  "webhook-5000",
];
const OTHER_RUNS = {
  check: timeCheck,
  webhook: timeWebhook,
  envoys: withFourEnvoys,
  clutter: amongClutter,
  annotated: (size: number) => amongAnnotated(size, nodeFlags),
  floor: envoysFloor,
  policies: measurePolicies,
  burst: () => measureFairness(["broken-objects"]),
  fairness: () => measureFairness(),
};

const USAGE = `usage: npm run bench -- [--peer PATH] [--quick] [--profile FOLDER] [--chart FILE] [--fill] [RUN...]
  --peer     a Contour binary, to run beside Bulkhead
  --quick    leaves out idling, churn and the simulated Envoys
  --profile  gets a CPU profile of each run of Bulkhead
  --chart    gets the ratios as SVG
  --fill     only fills the cache of clusters
A RUN is SHAPE-SIZE[-ingress|-httproute][-sharded], with any size from 100. The shapes are:
${Object.entries(SHAPES)
  .map(([shape, meaning]) => `  ${shape.padEnd(13)} ${meaning}`)
  .join("\n")}
Other runs are floor, burst, fairness, policies, annotated-SIZE, check-SIZE, webhook-SIZE, envoys-SIZE and clutter-SIZE. Without a RUN, these have the peer:
  ${WITH_PEER.join(" ")}
and these do not:
  ${ALONE.join(" ")}`;

const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const;
const { values, positionals } = parseArgs({
  options: { peer: text, profile: text, chart: text, quick: flag, fill: flag, help: flag },
  allowPositionals: true,
  strict: false,
});
const { peer, profile, chart, quick, fill, help, ...unknown } = values as Record<string, string>;
const isKnown = (name: string) =>
  workloadNamed(name) ||
  /^((envoys|clutter|annotated|webhook)-[1-9]\d{2,}|check-[1-9]\d*|floor|policies|burst|fairness)$/.test(
    name,
  );
if (help || Object.keys(unknown).length > 0 || !positionals.every(isKnown)) {
  console.error(USAGE);
  process.exit(help ? 0 : 2);
}

const nodeFlags = profile ? ["--cpu-prof", `--cpu-prof-dir=${profile}`] : [];

/** Leaves its Envoy suspended, so that it takes nothing from the next run. */
async function measure(workload: Workload, program?: string): Promise<Run> {
  const run = new Run(await clusterWith(workload), workload, program, nodeFlags);
  await run.coldStart();
  if (workload.shape === "hostless") await run.routesWithManyMatches();
  else await run.newApps();
  if (workload.shape === "plain") await run.endpointChanges();
  if (hasTls(workload)) await run.renewals();
  if (workload.shape !== "wide" && workload.shape !== "hostless") await run.edits();
  run.notePeaks();
  if (workload.shape === "plain" && workload.api === "httproute") await run.routesWithManyMatches();
  if (objectsKey(workload) === "plain-5000-httpproxy" && !program) await measureConditions(run);
  await run.stopControlPlane();
  run.envoy.program.signal("SIGSTOP");
  return run;
}

async function measureConditions(run: Run): Promise<void> {
  Object.assign(run.figures, await timePage(run.controller as Controller));
  if (quick) return;
  await underChurn(run);
  await whenIdle(run);
  await withSimulatedEnvoys(run, 100);
}

/** Runs with the same objects, which differ in their layout, share one run of the peer. */
async function compare(names: readonly string[]): Promise<Result[]> {
  const workload = workloadNamed(names[0]);
  const runs: Run[] = [];
  for (const name of names) runs.push(await measure(workloadNamed(name)));
  const hasPeer = peer && suitsContour(workload) && (positionals.length > 0 || WITH_PEER.includes(names[0]));
  if (hasPeer) runs.push(await measure(workload, peer));
  for (const { envoy } of runs) envoy.program.signal("SIGCONT");
  if (hasPeer || positionals.length > 0) await noteRequestCosts(runs);
  await Promise.all(runs.map(({ cluster }) => cluster.stop()));
  return names.map((name, index) => ({
    name,
    ours: runs[index].figures,
    theirs: runs[names.length]?.figures,
  }));
}

async function resultsOf(names: readonly string[]): Promise<Result[]> {
  const workload = workloadNamed(names[0]);
  if (fill && workload) await storedWorkload(workload);
  if (fill) return [];
  if (workload) return compare(names);
  const [kind, size] = names[0].split("-");
  return [{ name: names[0], ours: await OTHER_RUNS[kind](Number(size)) }];
}

const groups = new Map<string, string[]>();
for (const name of positionals.length > 0 ? positionals : [...WITH_PEER, ...ALONE]) {
  const workload = workloadNamed(name);
  const key = workload ? objectsKey(workload) : name;
  groups.set(key, [...(groups.get(key) ?? []), name]);
}
const ratios: [string, number][] = [];
for (const names of groups.values()) {
  for (const result of await resultsOf(names)) {
    print(result);
    ratios.push(...ratiosOf(result));
  }
}
if (chart) writeFileSync(chart, chartOf(ratios));
process.exit(0);
