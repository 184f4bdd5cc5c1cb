/* While one team's cluster warms, Envoy pauses CDS for all teams, on later streams too. Here the controller stops in that second. */
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { gateway, gatewayClass, httpRoute, rule } from "../cluster/gateway-objects.ts";
import { ingress, ingressPath, object, root, route, service, tlsSecret } from "../cluster/objects.ts";
import { OLDEST_ENVOY } from "../cluster/programs.ts";
import { GATEWAY } from "../cluster/sandbox.ts";
import { deployRoutes } from "../support/gateways.ts";
import { ALONE, deploy, eventually, reportedProblems, steadyLoad, useCluster } from "../support/stage.ts";

const cluster = useCluster();
const envoys: Envoy[] = [];
const URLS = ["https://proxy.test", "http://ingress.test", "http://route.test"];
let controller: Controller;

/** The victim's objects of each API, which all lead to one Service. */
const victim = (backend: string) => [
  root("victim/proxy", "proxy.test", { tls: { secretName: "tls" }, routes: [route("/", backend)] }),
  ingress("victim/ingress", "ingress.test", [ingressPath("/", backend)]),
  httpRoute("victim/route", "victim/edge", "route.test", [rule("/", backend)]),
];

async function expectWarming(count: number) {
  for (const envoy of envoys)
    await expect.poll(() => envoy.stat("cluster_manager.warming_clusters")).toBe(count);
}

/** Returns a function that ends the load, and expects that no request has failed. */
function watchVictim() {
  const loads = envoys.flatMap((envoy) => URLS.map((url) => steadyLoad(envoy, url, 1)));
  const stop = () => Promise.all(loads.map((load) => load.stop()));
  onTestFinished(async () => void (await stop()));
  return async () => {
    const outcomes = (await stop()).flatMap((counts) => Object.keys(counts));
    expect(outcomes.filter((outcome) => /^\d+$/.test(outcome))).toEqual([]);
  };
}

async function moveVictimTo(backend: string, afterEdit = async (): Promise<unknown> => undefined) {
  await cluster.backend(`victim/${backend}`);
  await cluster.api.apply(...victim(backend));
  await afterEdit();
  for (const url of URLS)
    for (const envoy of envoys)
      await eventually(async () => expect(await envoy.outcome(url), url).toBe(backend));
}

async function expectVictimReady(backend: string) {
  const [proxy, , gatewayRoute] = victim(backend);
  await deploy(cluster, proxy);
  await deployRoutes(cluster, gatewayRoute);
}

beforeAll(async () => {
  await cluster.installGatewayApi("standard");
  const silentDns = createSocket("udp4").bind(0, GATEWAY).unref();
  await once(silentDns, "listening");
  const editBootstrap = (bootstrap) => {
    bootstrap.typed_dns_resolver_config = {
      name: "envoy.network.dns_resolver.cares",
      typed_config: {
        "@type": "type.googleapis.com/envoy.extensions.network.dns_resolver.cares.v3.CaresDnsResolverConfig",
        resolvers: [{ socket_address: { address: GATEWAY, port_value: silentDns.address().port } }],
      },
    };
  };
  const config = {
    enableExternalNameService: true,
    gateway: { gatewayRef: { namespace: "victim", name: "edge" } },
    ready: { "warming-timeout": "1s", "vanished-wait": "1s" },
  };
  await cluster.api.apply(
    tlsSecret("victim/tls", await cluster.certificate("proxy.test")),
    gatewayClass("bulkhead"),
    gateway("victim/edge"),
  );
  const faults = [{ file: "xds/slow-clusters.js", replace: "const TURN = ", with: "const TURN = 1000 * " }];
  controller = await cluster.controller({ flags: [ALONE], config, faults }).start();
  for (const version of [undefined, OLDEST_ENVOY])
    envoys.push(await cluster.envoy(controller, { version, editBootstrap }).start());
  await moveVictimTo("first");
  await expectVictimReady("first");
});

test("a health check that hangs fails no request through restarts, or after its object is gone", async () => {
  const expectNoFailure = watchVictim();
  const probes: Socket[] = [];
  const mute = createServer((socket) => probes.push(socket.on("error", () => undefined)));
  mute.listen(8080, await cluster.reserve("tenant/mute", 8080)).unref();
  const hanging = root("tenant/hanging", "hanging.test", {
    routes: [route("/", "mute", { healthCheckPolicy: { path: "/", timeoutSeconds: 600 } })],
  });
  await cluster.api.apply(hanging);
  await expectWarming(1);
  expect(await envoys[0].admin("/config_dump?resource=dynamic_warming_clusters")).toContain(
    '"timeout": "30s"',
  );
  expect(await reportedProblems(cluster, hanging, "warnings")).toEqual([
    "ValueClamped spec.routes[0].healthCheckPolicy.timeoutSeconds",
  ]);
  await controller.restart("SIGKILL");
  await moveVictimTo("second");
  await expectWarming(1);

  // The next controller sees neither the tenant's object nor the victim's old Service.
  await controller.program.stop("SIGKILL");
  await cluster.api.delete(hanging);
  await moveVictimTo("third", () => controller.start());

  mute.close();
  for (const probe of probes) probe.destroy();
  await expectVictimReady("third");
  for (const envoy of envoys)
    await expect.poll(() => envoy.admin("/clusters")).not.toMatch(/tenant\/mute|victim\/second/);
  await expectNoFailure();
});

test("a DNS name that never resolves fails no request through a restart", async () => {
  const expectNoFailure = watchVictim();
  const external = object("v1", "Service", "tenant/silent", {
    spec: { type: "ExternalName", externalName: "silent.invalid", ports: [{ name: "main", port: 80 }] },
  });
  await cluster.api.apply(external, root("tenant/silent", "silent.test", { routes: [route("/", "silent")] }));
  await expectWarming(1);
  await controller.restart("SIGKILL");
  await moveVictimTo("fourth");
  await expectWarming(1);
  await cluster.api.delete(service("tenant/silent"));
  await expectVictimReady("fourth");
  await expectNoFailure();
});
