/* Sends the same requests through Bulkhead and through Contour, and prints each difference. */
import { parseArgs } from "node:util";
import { Cluster } from "../cluster/cluster.ts";
import { CONFIG, chosenScenarios, startServers } from "./chosen.ts";
import { scenariosIn } from "./files.ts";
import { headerVariableScenarios } from "./header-variables.ts";
import { healthCheckScenarios } from "./health-checks.ts";
import { Pair } from "./pair.ts";
import { randomScenarios } from "./random.ts";
import { switchBothWays } from "./switch.ts";

const USAGE = `usage: npm run compare -- --peer PATH [--seed N] [--rounds N] [--objects FOLDER] [--crds FILE]
  --peer     a Contour binary
  --seed     of the random objects (1)
  --rounds   how many sets of them (40)
  --objects  YAML files of your own: each is compared alone, with a test backend behind every Service
  --crds     Contour's own CRDs, to use in place of ours`;

const text = { type: "string" } as const;
const { values } = parseArgs({
  options: { peer: text, seed: text, rounds: text, objects: text, crds: text },
  strict: false,
});
const { peer, seed = "1", rounds = "40", objects, crds, ...unknown } = values as Record<string, string>;
if (typeof peer !== "string" || Object.keys(unknown).length > 0 || !/^\d+$/.test(seed + rounds)) {
  console.error(USAGE);
  process.exit(2);
}

const cluster = await new Cluster().start();
if (crds) {
  await cluster.kubectl("apply", "--server-side", "-f", crds);
  await cluster.kubectl("wait", "--for=condition=Established", "crd", "--all");
} else await cluster.installCrds();
await startServers(cluster);
const pair = await new Pair(cluster, peer, CONFIG).start();

const total = { requests: 0, kindsOfProbe: 0, differences: 0, skipped: 0 };
const onPurpose = new Map<string, number>();
for (const scenario of [
  ...chosenScenarios,
  ...healthCheckScenarios,
  ...(await headerVariableScenarios(cluster)),
  ...randomScenarios(Number(seed), Number(rounds)),
  ...(objects ? scenariosIn(objects) : []),
]) {
  const { requests, kindsOfProbe, differences, deliberate, invalid } = await pair.compare(scenario);
  console.log(
    `${scenario.name}: ${invalid ? `skipped, as not valid: ${invalid}` : `${requests} requests, ${differences.length} differ`}`,
  );
  for (const difference of differences.slice(0, 5)) console.log(difference);
  for (const reason of deliberate) onPurpose.set(reason, (onPurpose.get(reason) ?? 0) + 1);
  total.requests += requests;
  total.kindsOfProbe += kindsOfProbe;
  total.differences += differences.length;
  total.skipped += Number(Boolean(invalid));
}
await switchBothWays(cluster, pair);
console.log("The switch to Bulkhead and back worked, and lost no object.");
for (const [reason, count] of onPurpose) console.log(`${count} differ deliberately: ${reason}`);
console.log(
  `${total.requests} requests and ${total.kindsOfProbe} health probes, ${total.differences} differ; ${total.skipped} sets skipped`,
);
process.exit(total.differences > 0 || total.requests === 0 || total.kindsOfProbe === 0 ? 1 : 0);
