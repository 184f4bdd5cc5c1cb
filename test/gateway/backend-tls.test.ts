/* When a BackendTLSPolicy says that it applies. Until Envoy has it, a port that asks for TLS gets TLS with no verification. */
import { afterEach, beforeAll, expect, test } from "vitest";
import {
  backendTlsPolicy,
  caConfigMap,
  gateway,
  gatewayClass,
  httpRoute,
  rule,
} from "../cluster/gateway-objects.ts";
import { service } from "../cluster/objects.ts";
import { deployRoutes, envoyFor, expectVerdicts } from "../support/gateways.ts";
import { ALONE, conditionOf, useCluster } from "../support/stage.ts";

const cluster = useCluster();
const edge = gateway("web/edge");

beforeAll(async () => {
  await cluster.installGatewayApi("standard");
  await cluster.api.apply(gatewayClass("bulkhead"), edge, caConfigMap("web/ca", cluster.ca));
});
afterEach(() => cluster.stopFleet());

/** Serves a backend that nothing verifies yet, and then freezes Envoy. */
async function frozenBeforePolicy(name: string, unconfirmedAfter: string) {
  const config = { ready: { "unconfirmed-after": unconfirmedAfter } };
  const controller = await cluster.controller({ flags: [ALONE], config }).start();
  const { envoy, gate } = await envoyFor(cluster, controller, edge);
  await cluster.backend(`web/${name}`, { tls: await cluster.certificate("inner.test") });
  const withTls = service(`web/${name}`);
  withTls.spec.ports[0].appProtocol = "https";
  await cluster.api.apply(withTls);
  const route = httpRoute(`web/${name}`, "web/edge", `${name}.test`, [rule("/", name)]);
  await deployRoutes(cluster, route);
  await expect.poll(() => gate.outcome(`http://${name}.test`)).toBe(name);
  envoy.program.signal("SIGSTOP");
  return { envoy, gate, route };
}

async function accepted(policy) {
  const [entry] = (await cluster.api.get(policy)).status?.ancestors ?? [];
  return conditionOf(entry, "Accepted")?.reason;
}

test("it is Accepted only once Envoy verifies the backend", async () => {
  const { envoy, gate, route } = await frozenBeforePolicy("impostor", "1h");
  const policy = backendTlsPolicy("web/impostor", "ca", "other.test");
  await cluster.api.apply(policy);
  await expectVerdicts(cluster, route, { Ready: "False/Pending" });
  expect(await accepted(policy)).toBeUndefined();
  envoy.program.signal("SIGCONT");
  await expect.poll(() => accepted(policy), { interval: 5 }).toBe("Accepted");
  expect(await gate.outcome("http://impostor.test")).toBe(503);
});

test("a fault is shown without waiting for Envoy", async () => {
  await frozenBeforePolicy("broken", "1h");
  const policy = backendTlsPolicy("web/broken", "gone", "inner.test");
  await cluster.api.apply(policy);
  await expect.poll(() => accepted(policy)).toBe("NoValidCACertificate");
});

test("an Envoy that never answers delays it only until the route is Unconfirmed", async () => {
  const { route } = await frozenBeforePolicy("inner", "2s");
  const policy = backendTlsPolicy("web/inner", "ca", "inner.test");
  await cluster.api.apply(policy);
  await expect.poll(() => accepted(policy)).toBe("Accepted");
  await expectVerdicts(cluster, route, { Ready: "Unknown/Unconfirmed" });
});
