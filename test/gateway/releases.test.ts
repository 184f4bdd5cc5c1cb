/* One controller, while Gateway API arrives and is upgraded under it. */
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { Gate } from "../cluster/gate.ts";
import {
  GROUP,
  gateway,
  gatewayClass,
  gatewayRoute,
  httpRoute,
  listener,
  rule,
} from "../cluster/gateway-objects.ts";
import { deployRoutes, envoyFor, expectVerdicts } from "../support/gateways.ts";
import { ALONE, useCluster } from "../support/stage.ts";

const cluster = useCluster();

test("no CRDs, then an old release's experimental ones, then today's standard ones", async () => {
  const controller = await cluster.controller({ flags: [ALONE] }).start();
  const ourClass = gatewayClass("bulkhead");
  const edge = gateway("web/edge", { listeners: [listener("HTTP", 80), listener("TCP", 9000)] });
  const tcp = gatewayRoute("TCPRoute", "web/raw", "web/edge", {
    rules: [{ backendRefs: [{ name: "a", port: 80 }] }],
  });
  await cluster.backend("web/a");

  await cluster.installGatewayApi("experimental", "v1.1.0");
  await cluster.api.apply(ourClass, edge);
  await expectVerdicts(cluster, ourClass, {
    Accepted: "True/Accepted",
    SupportedVersion: "True/SupportedVersion",
  });
  await expectVerdicts(cluster, edge, { Accepted: "True/Accepted" });
  const { envoy, gate } = await envoyFor(cluster, controller, edge);
  await deployRoutes(cluster, httpRoute("web/site", "web/edge", "site.test", [rule("/", "a")]), {
    ...tcp,
    apiVersion: `${GROUP}/v1alpha2`,
  });
  const raw = new Gate(envoy.address, { http: 9000, https: 0 });
  expect([await gate.outcome("http://site.test"), await raw.outcome("http://any.test")]).toEqual(["a", "a"]);

  // These CRDs drop some of what we write, which must not make us write it for ever.
  const writes = () => controller.metric("contour_status_update_success_total");
  await expect.poll(async () => (await writes()) - (await sleep(1500).then(writes))).toBe(0);

  await cluster.installGatewayApi("standard");
  await expect
    .poll(async () => (await cluster.api.get(ourClass)).status.supportedFeatures?.length)
    .toBeGreaterThan(0);
  await deployRoutes(cluster, {
    ...tcp,
    spec: { ...tcp.spec, rules: [{ backendRefs: [{ name: "a", port: 80, weight: 2 }] }] },
  });
  expect([await gate.outcome("http://site.test"), await raw.outcome("http://any.test")]).toEqual(["a", "a"]);
});
