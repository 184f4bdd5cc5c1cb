/* Every TLS host's filter chain has the filters of RoutePolicies, and without shards Envoy loads all chains for each new one. */
import type { Cluster } from "../../cluster/cluster.ts";
import type { Envoy } from "../../cluster/envoy.ts";
import { root, route, tlsSecret } from "../../cluster/objects.ts";
import { times } from "../apps.ts";
import { cpu, type Figures, medians, timeUntil, untilQuiet } from "../measure.ts";

const HOSTS = 200;

/** `bare` has none of those filters. */
export async function filterChainCosts(cluster: Cluster, envoy: Envoy, bare: Envoy): Promise<Figures> {
  const host = (n: number) =>
    root(`bench/tls-${n}`, `${n}.tls.test`, { tls: { secretName: "tls" }, routes: [route("/", "app")] });
  const untilServed = async (n: number) => {
    for (const one of [envoy, bare])
      await timeUntil(async () => (await one.outcome(`https://${n}.tls.test/`)) === "app", 50);
    await untilQuiet([envoy.program, bare.program]);
  };
  await cluster.api.apply(
    tlsSecret("bench/tls", await cluster.certificate("*.tls.test")),
    ...times(HOSTS, host),
  );
  await untilServed(HOSTS - 1);
  return medians(async (sample) => {
    const before = [envoy, bare].map(({ program }) => cpu(program, "main"));
    await cluster.api.apply(host(HOSTS + sample));
    await untilServed(HOSTS + sample);
    return {
      [`new TLS host among ${HOSTS}: Envoy CPU, ms`]: cpu(envoy.program, "main") - before[0],
      "the same with no such filters": cpu(bare.program, "main") - before[1],
    };
  });
}
