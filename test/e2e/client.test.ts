import { expect, test } from "vitest";
import { resources } from "../../src/api/index.ts";
import { Credentials, KubeClient, pathOf } from "../../src/kube/index.ts";
import { object } from "../cluster/objects.ts";
import { useCluster } from "../support/stage.ts";

const cluster = useCluster({ crds: false });

test("the precondition of a DELETE reaches the API server, and corrupts no later call", async () => {
  await cluster.api.apply(object("v1", "ConfigMap", "web/kept", {}));
  const client = new KubeClient(
    await Credentials.load({ incluster: false, kubeconfig: cluster.apiServer.kubeconfig() }),
  );
  const path = pathOf(resources.configMap, "web", "kept");
  await expect(
    client.call({ method: "DELETE", path, body: { preconditions: { resourceVersion: "1" } } }),
  ).rejects.toThrow("409");
  expect(await client.get(path)).toMatchObject({ metadata: { name: "kept" } });
  client.close();
});
