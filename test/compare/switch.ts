/* The steps of docs/platform-teams/from-contour.md, there and back. */
import assert from "node:assert/strict";
import { bulkhead } from "../cluster/bulkhead.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { route, site } from "../cluster/objects.ts";
import type { Pair } from "./pair.ts";
import { supply } from "./supply.ts";

export async function switchBothWays(cluster: Cluster, pair: Pair): Promise<void> {
  const version = (backend) => site("web/moving", "moving.test", {}, [route("/", backend)]);
  const proxy = version("a");
  const stored = () => cluster.api.get(proxy);
  const typesOf = ({ status }) => status.conditions.map(({ type }) => type);
  await supply(cluster, [proxy, version("b")]);
  const [
    {
      metadata: { uid },
    },
  ] = await cluster.api.apply(proxy);
  await pair.contour.program.until(async () => (await pair.theirs.outcome("http://moving.test")) === "a");

  await pair.contour.program.stop("SIGTERM");
  await cluster.controllers[0].program.stop("SIGTERM");
  const writer = await cluster
    .controller({ flags: ["--disable-leader-election"], config: pair.config })
    .start();
  const envoy = await cluster.envoy(writer).start();
  await cluster.kubectl("wait", "--for=condition=Ready", "--namespace=web", "httpproxy/moving");
  assert.deepEqual(
    [await envoy.outcome("http://moving.test"), await pair.theirs.outcome("http://moving.test")],
    ["a", "a"],
  );

  await writer.program.stop("SIGTERM");
  assert.equal((await bulkhead("hand-back", `--kubeconfig=${cluster.apiServer.kubeconfig()}`)).code, 0);
  await pair.contour.start();
  await cluster.api.apply(version("b"));
  await pair.contour.program.until(
    async () =>
      (await pair.theirs.outcome("http://moving.test")) === "b" &&
      (await stored()).status.conditions[0].observedGeneration === 2,
  );
  assert.deepEqual([(await stored()).metadata.uid, typesOf(await stored())], [uid, ["Valid"]]);
}
