import { once } from "node:events";
import { connect } from "node:tls";
import { expect, test } from "vitest";
import type { Envoy } from "../cluster/envoy.ts";
import { tlsSecret } from "../cluster/objects.ts";
import { ALONE, useCluster } from "../support/stage.ts";
import { expectScenario, useScenarios } from "./stage.ts";
import { WHOLE_CLUSTER } from "./whole-cluster.ts";

const config = {
  ingressNginx: {
    classes: ["nginx"],
    configMap: { namespace: "whole", name: "settings" },
    defaultCertificate: { namespace: "whole", name: "default" },
  },
};
const cluster = useCluster();
const stage = useScenarios(cluster, [WHOLE_CLUSTER], config);

async function certificateOf({ address }: Envoy) {
  const socket = connect({
    host: address,
    port: 8443,
    servername: "open.whole.test",
    rejectUnauthorized: false,
  });
  await once(socket, "secureConnect");
  const { subject, fingerprint256 } = socket.getPeerCertificate();
  socket.destroy();
  return { name: subject.CN, fingerprint256 };
}

test(WHOLE_CLUSTER.what, () => expectScenario(WHOLE_CLUSTER, stage));

test("every replica serves the same self-signed certificate, with TLS shards too, until the named one exists", async () => {
  const sharded = { ...config, listener: { "tls-shards": 4 } };
  const other = await cluster
    .envoy(await cluster.controller({ flags: [ALONE], config: sharded }).start())
    .start();
  const selfSigned = await certificateOf(stage.envoys[0]);
  expect(selfSigned.name).toBe("Bulkhead default certificate");
  await expect.poll(() => certificateOf(other)).toEqual(selfSigned);
  await expect.poll(() => other.outcome("https://open.whole.test/app")).toBe(200);

  await cluster.api.apply(tlsSecret("whole/default", await cluster.certificate("named")));
  for (const envoy of [...stage.envoys, other])
    await expect.poll(() => certificateOf(envoy)).toMatchObject({ name: "named" });
});
