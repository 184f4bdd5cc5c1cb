import { beforeAll } from "vitest";
import type { Cluster } from "../cluster/cluster.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { tlsSecret } from "../cluster/objects.ts";
import { OLDEST_ENVOY } from "../cluster/programs.ts";
import { ALONE } from "../support/stage.ts";

/** A controller with the default Envoy and the oldest. Ready waits for both, so both have accepted whatever is deployed. */
export function useFleet(cluster: Cluster, config: object = {}, flags: string[] = []): Envoy[] {
  const envoys: Envoy[] = [];
  beforeAll(async () => {
    const controller = await cluster.controller({ flags: [ALONE, ...flags], config }).start();
    for (const version of [undefined, OLDEST_ENVOY])
      envoys.push(await cluster.envoy(controller, { version }).start());
    await Promise.all(["web/a", "web/b"].map((key) => cluster.backend(key)));
  });
  return envoys;
}

/** Returns a host's `tls`, with a Secret for it in namespace web. */
export async function certified(cluster: Cluster, fqdn: string, more: object = {}) {
  await cluster.api.apply(tlsSecret(`web/${fqdn}`, await cluster.certificate(fqdn)));
  return { tls: { secretName: fqdn, ...more } };
}
