import { once } from "node:events";
import { connect } from "node:tls";
import { expect, test } from "vitest";
import type { Envoy } from "../cluster/envoy.ts";
import {
  gateway,
  gatewayClass,
  httpRoute,
  httpsListener,
  listener,
  rule,
} from "../cluster/gateway-objects.ts";
import { object, tlsSecret } from "../cluster/objects.ts";
import { ALONE, expectOutcomes, useCluster } from "../support/stage.ts";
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

test("beside a bound Gateway that takes every name, an Ingress keeps its hosts, and an HTTPRoute its own rules", async () => {
  await cluster.stopFleet();
  await cluster.installGatewayApi("standard");
  await cluster.api.apply(
    tlsSecret("whole/default", await cluster.certificate("named")),
    tlsSecret("whole/edge", await cluster.certificate("edge")),
    gatewayClass("bulkhead"),
    gateway("whole/edge", { listeners: [listener("HTTP", 80), httpsListener(undefined, "edge")] }),
    httpRoute("whole/route", "whole/edge", "route.test", [rule("/", "web")]),
  );
  const bound = { ...config, gateway: { gatewayRef: { namespace: "whole", name: "edge" } } };
  const envoy = await cluster
    .envoy(await cluster.controller({ flags: [ALONE], config: bound }).start())
    .start();
  await expectOutcomes(envoy, { "https://route.test/": 200, "https://asks.whole.test/": 401 });

  const behaviourOf = async (url: string) => {
    const { headers, certificate } = await envoy.request(url);
    const seen = stage.places.whole.seen.web.at(-1);
    expect(Object.keys(seen).filter((name) => name.startsWith("x-bulkhead"))).toEqual([]);
    const large = await envoy.request(url, { method: "POST", body: "x".repeat(2 ** 20 + 1) });
    return [certificate, headers.server, "x-real-ip" in seen, large.status];
  };
  expect(await behaviourOf("http://open.whole.test/app")).toEqual([undefined, undefined, true, 413]);
  expect(await behaviourOf("https://open.whole.test/app")).toEqual(["named", undefined, true, 413]);
  expect(await behaviourOf("http://route.test/")).toEqual([undefined, "envoy", false, 200]);
  expect(await behaviourOf("https://route.test/")).toEqual(["edge", "envoy", false, 200]);

  await expectOutcomes(envoy, { "http://nobody.test/": 200 });
  await cluster.api.delete(object("networking.k8s.io/v1", "Ingress", "whole/catch-all", {}));
  await expectOutcomes(envoy, { "http://nobody.test/": 404 });
  expect((await envoy.request("http://nobody.test/")).headers.server).toBeUndefined();
});
