import { createSocket } from "node:dgram";
import { once } from "node:events";
import { beforeAll, expect, test } from "vitest";
import type { Controller } from "../cluster/bulkhead.ts";
import { Gate } from "../cluster/gate.ts";
import {
  gateway,
  gatewayClass,
  gatewayRoute,
  httpRoute,
  httpsListener,
  listener,
  parent,
  rule,
} from "../cluster/gateway-objects.ts";
import { endpointSlice, object, root, route, tlsSecret } from "../cluster/objects.ts";
import { POD_NETWORK } from "../cluster/sandbox.ts";
import { deployRoutes, envoyFor, expectVerdicts, messageOf, workload } from "../support/gateways.ts";
import { ALONE, conditionOf, deploy, expectOutcomes, steadyLoad, useCluster } from "../support/stage.ts";

const cluster = useCluster();
let controller: Controller;

beforeAll(async () => {
  await cluster.installGatewayApi();
  const config = {
    gateway: { gatewayRef: { namespace: "web", name: "bound" } },
    "ingress-status-address": "192.0.2.7",
  };
  controller = await cluster.controller({ flags: [ALONE], config }).start();
  await cluster.api.apply(gatewayClass("bulkhead"), tlsSecret("web/tls", await cluster.certificate("good")));
  await Promise.all(["web/a", "web/b"].map((key) => cluster.backend(key)));
});

async function listenersOf(object, type) {
  const { listeners = [] } = (await cluster.api.get(object)).status;
  return Object.fromEntries(listeners.map((entry) => [entry.name, conditionOf(entry, type).reason]));
}

test("a bad listener or certificate costs that listener alone, and its names get no other's certificate", async () => {
  const good = [listener("HTTP", 80), httpsListener("*.test", "tls")];
  const edge = gateway("web/edge", { listeners: good });
  await cluster.api.apply(edge);
  const { gate } = await envoyFor(cluster, controller, edge);
  await deployRoutes(cluster, httpRoute("web/all", "web/edge", undefined, [rule("/", "a")]));

  const load = steadyLoad(gate, "https://good.test");
  const bad = [
    httpsListener("bad.test", "missing"),
    listener("HTTP", 19_001),
    listener("HTTP", 10_080),
    listener("TCP", 81),
    listener("HTTP", 81),
  ];
  await cluster.api.apply(gateway("web/edge", { listeners: [...good, ...bad] }));
  await expectVerdicts(cluster, edge, {
    Accepted: "True/ListenersNotValid",
    ResolvedRefs: "False/ListenersNotResolved",
  });
  await expectOutcomes(gate, { "https://bad.test": 0, "https://good.test": "a", "http://bad.test": "a" });
  expect(await gate.outcome("https://good.test", { headers: { host: "bad.test" } })).toBe(421);
  expect(await listenersOf(edge, "Accepted")).toMatchObject({
    "http-80": "Accepted",
    "http-19001": "PortUnavailable",
    "http-10080": "PortUnavailable",
    "tcp-81": "ProtocolConflict",
    "http-81": "ProtocolConflict",
  });

  await cluster.api.apply(tlsSecret("web/missing", await cluster.certificate("mended")));
  await expect.poll(async () => (await gate.request("https://bad.test")).certificate).toBe("mended");
  expect(Object.keys(await load.stop())).toEqual(["a"]);
});

test("a port goes from HTTP to TCP and back, and a TCP backend that does not resolve has its share closed", async () => {
  const plain = gateway("web/turns");
  await cluster.api.apply(plain);
  const { gate } = await envoyFor(cluster, controller, plain);
  const backendRefs = [
    { name: "b", port: 80 },
    { name: "gone", port: 80 },
  ];
  await cluster.api.apply(
    httpRoute("web/turns", "web/turns", undefined, [rule("/", "a")]),
    gatewayRoute("TCPRoute", "web/turns", "web/turns", { rules: [{ backendRefs }] }),
  );
  const sample = async () =>
    new Set(await Promise.all(Array.from({ length: 30 }, () => gate.outcome("http://any.test"))));

  await expect.poll(sample).toEqual(new Set(["a"]));
  await cluster.api.apply(gateway("web/turns", { listeners: [listener("TCP", 80)] }));
  await expect.poll(sample).toEqual(new Set(["b", 0]));
  await cluster.api.apply(plain);
  await expect.poll(sample).toEqual(new Set(["a"]));
});

test("a UDPRoute is Ready when its datagrams arrive, and none arrives once it is gone", async () => {
  const address = `${POD_NETWORK}.200.1`;
  const echo = createSocket("udp4").on("message", (message, from) =>
    echo.send(message, from.port, from.address),
  );
  await once(echo.bind(5353, address), "listening");
  const edge = gateway("web/datagrams", { listeners: [listener("UDP", 53)] });
  const ports = [{ name: "main", port: 5353, protocol: "UDP" }];
  await cluster.api.apply(edge, object("v1", "Service", "web/dns", { spec: { clusterIP: "None", ports } }), {
    ...endpointSlice("web/dns", [address], 0),
    ports,
  });
  const { envoy } = await envoyFor(cluster, controller, edge);
  const isEchoed = async () => {
    const client = createSocket("udp4");
    client.send("hello", 10_053, envoy.address);
    return once(client, "message", { signal: AbortSignal.timeout(2000) })
      .then(
        () => true,
        () => false,
      )
      .finally(() => client.close());
  };

  const udp = gatewayRoute("UDPRoute", "web/dns", "web/datagrams", {
    rules: [{ backendRefs: [{ name: "dns", port: 5353 }] }],
  });
  await deployRoutes(cluster, udp);
  expect(await isEchoed()).toBe(true);
  await cluster.api.delete(udp);
  await expect.poll(isEchoed).toBe(false);
  echo.close();
});

test("the bound Gateway shares the Envoys of HTTPProxies, which win a host that both claim", async () => {
  const bound = gateway("web/bound", {
    listeners: [listener("HTTP", 80), httpsListener(undefined, "tls"), listener("HTTP", 81)],
  });
  const contested = httpRoute("web/contested", "web/bound", "both.test", [rule("/", "a")]);
  const envoy = await cluster.envoy(controller).start();
  await deployRoutes(
    cluster,
    bound,
    { ...contested, spec: { ...contested.spec, parentRefs: [parent("web/bound", { port: 80 })] } },
    httpRoute("web/rest", "web/bound", undefined, [rule("/", "a")]),
  );
  await expectVerdicts(cluster, bound, { Programmed: "True/Programmed" });
  expect((await cluster.api.get(bound)).status.addresses).toEqual([
    { type: "IPAddress", value: "192.0.2.7" },
  ]);
  await expect(cluster.api.get(workload("Deployment", bound))).rejects.toThrow("404");
  expect(await new Gate(envoy.address, { http: 8081, https: 0 }).outcome("http://any.test")).toBe("a");

  const proxy = root("web/proxy", "both.test", {
    tls: { secretName: "tls" },
    routes: [route("/own", "b", { permitInsecure: true })],
  });
  await deploy(cluster, proxy);
  await expectOutcomes(envoy, {
    "http://both.test/own": "b",
    "https://both.test/own": "b",
    "http://both.test/": 404,
    "https://both.test/": 404,
    "http://else.test": "a",
    "https://else.test": "a",
  });
  await expectVerdicts(cluster, contested, { Ready: "False/Blocked" });
  expect(await messageOf(cluster, contested, "Ready")).toContain("HTTPProxy web/proxy has that name");

  await cluster.api.delete(proxy);
  await expectVerdicts(cluster, contested, { Ready: "True/Ready" });
  expect(await envoy.outcome("http://both.test/")).toBe("a");
});

test("Ready waits for the shared Envoys' Service while it lists only Pods that are not ready", async () => {
  const slice = endpointSlice("default/envoy", [`${POD_NETWORK}.0.99`], 8080);
  const starting = { ...slice, endpoints: [{ ...slice.endpoints[0], conditions: { ready: false } }] };
  const [early, late] = ["early", "late"].map((name) =>
    root(`web/${name}`, `${name}.test`, { routes: [route("/", "a")] }),
  );
  await cluster.envoy(controller).start();
  await deploy(cluster, early);
  const events = () =>
    controller.metric('contour_eventhandler_operation_total{op="add",kind="EndpointSlice"}');
  const before = await events();
  await cluster.api.apply(starting);
  // Two watches see it.
  await expect.poll(events).toBe(before + 2);
  await cluster.api.apply(late);
  await expect
    .poll(() => messageOf(cluster, late, "Ready"))
    .toBe("Envoy has it, but Service default/envoy does not lead to a ready Envoy yet");
  await expectVerdicts(cluster, early, { Ready: "True/Ready" });

  await cluster.api.apply(slice);
  await expectVerdicts(cluster, late, { Ready: "True/Ready" });
});
