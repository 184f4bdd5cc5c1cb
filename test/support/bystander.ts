import { afterEach, beforeAll, beforeEach, expect } from "vitest";
import type { Cluster } from "../cluster/cluster.ts";
import { root, route } from "../cluster/objects.ts";
import { deploy, steadyLoad } from "./stage.ts";

/**
 * Through each test of a file, an unrelated host must answer every request on the cluster's first Envoy.
 * Afterwards an edit to it must take effect, on a freshly started Envoy too.
 */
export function useBystander(cluster: Cluster): void {
  let edits = 0;
  let load: ReturnType<typeof steadyLoad>;
  const edit = () => {
    const marked = { conditions: [{ exact: `/edit-${++edits}` }], directResponsePolicy: { statusCode: 202 } };
    return deploy(
      cluster,
      root("bystander/site", "bystander.example", { routes: [route("/", "calm"), marked] }),
    );
  };
  beforeAll(async () => {
    await cluster.backend("bystander/calm");
    await edit();
  });
  beforeEach(() => {
    load = steadyLoad(cluster.envoys[0], "http://bystander.example/?delay=10", 1);
  });
  afterEach(async () => {
    const counts = await edit().then(
      load.stop,
      async (error) => (await load.stop()) && Promise.reject(error),
    );
    expect(Object.keys(counts)).toEqual(["calm"]);
    const fresh = await cluster.envoy(cluster.controllers[0]).start();
    for (const envoy of [cluster.envoys[0], fresh])
      expect(await envoy.outcome(`http://bystander.example/edit-${edits}`)).toBe(202);
    await fresh.program.stop();
  });
}
