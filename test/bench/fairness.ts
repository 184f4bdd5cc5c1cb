/* What one team's load costs another, on a real API server and Envoy. Run it alone with `npm run bench:fairness -- [LOAD...]`. */
import { fileURLToPath } from "node:url";
import { Cluster } from "../cluster/cluster.ts";
import { gateway } from "../cluster/gateway-objects.ts";
import { LOADS } from "./fairness/loads.ts";
import { EDGE, Neighbours } from "./fairness/neighbours.ts";
import type { Figures } from "./measure.ts";

/** Starts a cluster of its own. Each figure's label starts with the name of its load. */
export async function measureFairness(names: readonly string[] = Object.keys(LOADS)): Promise<Figures> {
  const cluster = await new Cluster().start();
  await cluster.installCrds();
  await cluster.installGatewayApi("standard");
  await cluster.backend("other/app");
  await cluster.api.apply(gateway(EDGE));
  const figures: Figures = {};
  for (const name of names) {
    const startedAt = performance.now();
    const own = await LOADS[name](new Neighbours(cluster, name));
    for (const [label, value] of Object.entries(own)) figures[`${name}: ${label}`] = value;
    await cluster.stopFleet();
    console.error(`${name} took ${Math.round((performance.now() - startedAt) / 1000)} s`, own);
  }
  await cluster.stop();
  return figures;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const names = process.argv.slice(2);
  if (!names.every((name) => name in LOADS)) {
    console.error(
      `usage: npm run bench:fairness -- [LOAD...]\nThe loads are: ${Object.keys(LOADS).join(" ")}`,
    );
    process.exit(2);
  }
  const figures = await measureFairness(names.length > 0 ? names : undefined);
  console.table(
    Object.fromEntries(Object.entries(figures).map(([label, value]) => [label, Math.round(value)])),
  );
  process.exit(0);
}
