/* The chart's own Pods and rights, with the examples. */
import { fileURLToPath } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { gateway, gatewayClass, gatewayObject, parameters } from "../cluster/gateway-objects.ts";
import { Node } from "../cluster/node/node.ts";
import { labelledNamespace } from "../cluster/objects.ts";
import { balancerOf, expectVerdicts } from "../support/gateways.ts";
import { expectOutcomes, steadyLoad, useCluster } from "../support/stage.ts";

const path = (relative: string) => fileURLToPath(new URL(`../../${relative}`, import.meta.url));
const cluster = useCluster({ crds: false });
const node = new Node(cluster);

beforeAll(async () => {
  await cluster.installGatewayApi("standard");
  await node.start();
  await cluster.api.apply(labelledNamespace("edge", { "pod-security.kubernetes.io/enforce": "restricted" }));
  await cluster.backend("shop/shop");
  return () => node.stop();
});

test("the examples are served by two replicas under the chart's rights, and new parameters lose no request", async () => {
  await cluster.helm(
    "install",
    "main",
    path("deploy/helm/bulkhead"),
    "--namespace=ingress",
    "--create-namespace",
    "--wait",
    "--timeout=100s",
    "--set=envoy.replicas=1",
  );
  await expectVerdicts(cluster, gatewayClass("main"), {
    Accepted: "True/Accepted",
    SupportedVersion: "True/SupportedVersion",
  });
  await cluster.kubectl("apply", "--server-side", "-f", path("examples/gateway"));
  const gate = await balancerOf(cluster, gateway("edge/public"));
  await expectVerdicts(cluster, gatewayObject("HTTPRoute", "shop/shop", {}), { Ready: "True/Ready" });
  await expectOutcomes(gate, { "http://shop.example.com": "shop" });
  expect((await gate.request("http://shop.example.com/store/hats")).headers.location).toBe(
    "http://shop.example.com/hats",
  );

  const [old] = node.running("gateway-public");
  // It finds the controller by name, with no deprecated field and no search for an AAAA record.
  expect(old.log).not.toMatch(/deprecated option 'envoy\.config\.(cluster|bootstrap)/);
  expect(old.manifest.spec.containers[0].args.join()).toContain('"dns_lookup_family":"V4_ONLY"');
  const load = steadyLoad(gate, "http://shop.example.com/?delay=20");
  await cluster.api.patch(parameters("default/standard", {}), { spec: { logLevel: "error" } });
  await expect.poll(() => old.pause.isRunning, { timeout: 60_000 }).toBe(false);
  expect(Object.keys(await load.stop())).toEqual(["shop"]);
  expect([...node.pods.values()].filter(({ log }) => /forbidden/.test(log)).map(({ log }) => log)).toEqual(
    [],
  );
});
