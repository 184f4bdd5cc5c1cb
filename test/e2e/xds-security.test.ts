import { once } from "node:events";
import { Client, credentials, status } from "@grpc/grpc-js";
import { beforeAll, expect, test } from "vitest";
import { createCa, issueCertificate } from "../../src/pki/issue.ts";
import { serviceDefinition } from "../../src/proto/index.ts";
import type { Controller } from "../cluster/bulkhead.ts";
import { root, route } from "../cluster/objects.ts";
import { GATEWAY } from "../cluster/sandbox.ts";
import { deploy, untilLeading, useCluster } from "../support/stage.ts";

const cluster = useCluster();
let leader: Controller;
let follower: Controller;

beforeAll(async () => {
  const tlsFlags = cluster.certificateFlags("contour", await cluster.certificate("contour"));
  leader = await cluster.controller({ tlsFlags }).start();
  await untilLeading(leader);
  follower = await cluster.controller({ tlsFlags }).start();
  await cluster.backend("web/a");
});

test("an Envoy with a certificate is served over mTLS, and its replica reports it over mTLS", async () => {
  const bootstrapFlags = [
    ...cluster.certificateFlags("envoy", await cluster.certificate("envoy")),
    `--resources-dir=${cluster.folder}`,
  ];
  const envoy = await cluster.envoy(follower, { bootstrapFlags }).start();
  await deploy(cluster, root("web/site", "site.test", { routes: [route("/", "a")] }));
  expect(await envoy.outcome("http://site.test")).toBe("a");
});

test("an Envoy with no certificate, or another CA's, gets nothing", async () => {
  const foreign = await issueCertificate(await createCa("other"), { dnsNames: ["envoy"] });
  for (const bootstrapFlags of [[], cluster.certificateFlags("envoy", foreign)]) {
    const envoy = await cluster.envoy(leader, { bootstrapFlags }).launch();
    await expect
      .poll(() => envoy.stat("contour.*upstream_cx_destroy$").catch(() => 0))
      .toBeGreaterThanOrEqual(2);
    expect(await envoy.outcome("http://site.test")).toBe(0);
  }
  expect(await leader.metric("bulkhead_connected_envoys")).toBe(0);
});

async function refusalOfEnvoy(service: string, method: string) {
  const { certificate, key } = await cluster.certificate("envoy");
  const tls = credentials.createSsl(
    Buffer.from(cluster.ca.certificate),
    Buffer.from(key),
    Buffer.from(certificate),
  );
  const client = new Client(`${GATEWAY}:${leader.xdsPort}`, tls, {
    "grpc.ssl_target_name_override": "contour",
  });
  const { path, requestSerialize, responseDeserialize } = serviceDefinition(service)[method];
  const call = client.makeBidiStreamRequest(path, requestSerialize, responseDeserialize);
  call.resume().write({});
  const [error] = await once(call, "error");
  client.close();
  return error;
}

test("an Envoy's certificate may not report to the leader", async () => {
  expect(await refusalOfEnvoy("bulkhead.v1.Replicas", "Report")).toMatchObject({
    code: status.PERMISSION_DENIED,
  });
});

test("a client of another xDS variant gets an error that says what to put in the bootstrap", async () => {
  const advice = { code: status.FAILED_PRECONDITION, details: expect.stringContaining("DELTA_GRPC") };
  expect(
    await refusalOfEnvoy(
      "envoy.service.discovery.v3.AggregatedDiscoveryService",
      "StreamAggregatedResources",
    ),
  ).toMatchObject(advice);
  expect(
    await refusalOfEnvoy("envoy.service.cluster.v3.ClusterDiscoveryService", "StreamClusters"),
  ).toMatchObject(advice);
});
