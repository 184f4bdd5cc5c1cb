/* Long-lived connections of each kind are held open through every kind of edit. */
import { once } from "node:events";
import http2 from "node:http2";
import net from "node:net";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import tls from "node:tls";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import {
  gateway,
  gatewayClass,
  gatewayRoute,
  httpRoute,
  httpsListener,
  listener,
  rule,
} from "../cluster/gateway-objects.ts";
import {
  endpointSlice,
  ingress,
  ingressPath,
  root,
  route,
  service,
  site,
  tlsSecret,
} from "../cluster/objects.ts";
import { applyIfValid, editsBeside } from "../support/gateway-worlds.ts";
import { deployRoutes } from "../support/gateways.ts";
import { ALONE, deploy, useCluster } from "../support/stage.ts";
import { NAMESPACES, supportIn } from "../support/worlds.ts";

const cluster = useCluster();
const held = new Map<string, Duplex>();
let controller: Controller;
let envoy: Envoy;

const endless = { enableWebsockets: true, permitInsecure: true, timeoutPolicy: { response: "infinity" } };
const secure = { secretName: "tls" };
const proxy = (...more: object[]) =>
  root("held/proxy", "proxy.example", {
    tls: secure,
    routes: [
      route("/", "echo", endless),
      route("/grpc", "grpc", { ...endless, services: [{ name: "grpc", port: 80, protocol: "h2c" }] }),
      ...more,
    ],
  });
const edge = (...more: object[]) =>
  gateway("held/edge", {
    listeners: [
      listener("HTTP", 80),
      httpsListener("*.gateway.example", "tls"),
      listener("TCP", 9000, { allowedRoutes: {} }),
      ...more,
    ],
    allowedListeners: { namespaces: { from: "All" } },
  });
const streaming = (name: string) => ({ rules: [{ backendRefs: [{ name, port: 80 }] }] });
const renewal = async (commonName: string) =>
  tlsSecret("held/tls", await cluster.certificate("proxy.example", { commonName }));

function socketTo(port: number, servername?: string): Duplex {
  const target = { host: envoy.address, port };
  return servername ? tls.connect({ ...target, servername, rejectUnauthorized: false }) : net.connect(target);
}

async function websocket(host: string, socket: Duplex): Promise<Duplex> {
  socket.write(`GET / HTTP/1.1\r\nhost: ${host}\r\nconnection: upgrade\r\nupgrade: websocket\r\n\r\n`);
  expect(String((await once(socket, "data"))[0]), host).toContain(" 101 ");
  return socket;
}

function grpcStream(host: string): Duplex {
  const session = http2
    .connect(`https://${envoy.address}:8443`, { servername: host, rejectUnauthorized: false })
    .on("error", () => undefined);
  return session.request({
    ":method": "POST",
    ":authority": host,
    ":path": "/grpc/Echo",
    "content-type": "application/grpc",
    te: "trailers",
  });
}

/** An empty gRPC message, which the other kinds take as any bytes. */
const PING = Buffer.alloc(5);

/** Returns those that no longer echo, once Envoy has had the time to drain them. */
async function broken(): Promise<string[]> {
  await sleep(2500);
  const echoes = (stream: Duplex) => {
    if (!stream.writable) return false;
    stream.write(PING);
    return Promise.race([
      once(stream, "data").then(
        () => true,
        () => false,
      ),
      once(stream, "close").then(
        () => false,
        () => false,
      ),
    ]);
  };
  const results = await Promise.all(
    [...held].map(async ([name, stream]) => ((await echoes(stream)) ? [] : name)),
  );
  return results.flat();
}

beforeAll(async () => {
  await cluster.installGatewayApi();
  controller = await cluster
    .controller({ flags: [ALONE], config: { gateway: { gatewayRef: { namespace: "held", name: "edge" } } } })
    .start();
  // By default a connection on a changed filter chain has ten minutes left.
  envoy = await cluster.envoy(controller, { flags: ["--drain-time-s", "1"] }).start();
  await cluster.backend("held/echo");
  const grpc = http2.createServer().on("stream", (stream) => {
    stream.on("error", () => undefined).respond({ "content-type": "application/grpc" });
    stream.pipe(stream);
  });
  grpc.listen(8080, await cluster.reserve("held/grpc", 8080));
  const annotations = { "projectcontour.io/websocket-routes": "/" };
  await cluster.api.apply(
    await renewal("first"),
    gatewayClass("bulkhead"),
    edge(),
    ...NAMESPACES.flatMap(supportIn),
  );
  await cluster.api.apply(
    ingress("held/ingress", "ingress.example", [ingressPath("/", "echo")], {
      annotations,
      tls: [{ hosts: ["ingress.example"], ...secure }],
    }),
  );
  await deploy(
    cluster,
    proxy(),
    site("held/tcp", "tcp.example", { tls: secure }, [], {
      tcpproxy: { services: [{ name: "echo", port: 80 }] },
    }),
  );
  await deployRoutes(
    cluster,
    httpRoute("held/http", "held/edge", "ws.gateway.example", [rule("/", "echo")]),
    gatewayRoute("GRPCRoute", "held/grpc", "held/edge", {
      hostnames: ["grpc.gateway.example"],
      ...streaming("grpc"),
    }),
    gatewayRoute("TCPRoute", "held/tcp", "held/edge", streaming("echo")),
  );
  for (const host of ["proxy.example", "ingress.example", "ws.gateway.example"])
    held.set(`ws://${host}`, await websocket(host, socketTo(8080)));
  for (const host of ["proxy.example", "ingress.example", "ws.gateway.example", "tcp.example"])
    held.set(`wss://${host}`, await websocket(host, socketTo(8443, host)));
  held.set("TCPRoute", await websocket("any", socketTo(17_000)));
  for (const host of ["proxy.example", "grpc.gateway.example"]) held.set(`grpc://${host}`, grpcStream(host));
  for (const stream of held.values()) stream.on("error", () => stream.destroy());
  expect(await broken()).toEqual([]);
  return () => grpc.close();
});

test("random edits of every kind to other hosts close nothing", async () => {
  const reloads = await envoy.stat("listener_manager.listener_in_place_updated");
  for (const edit of fc.sample(editsBeside("held/edge"), { seed: 11, numRuns: 300 }))
    await applyIfValid(cluster, edit);
  expect(await broken()).toEqual([]);
  expect(await envoy.stat("listener_manager.listener_in_place_updated")).toBeGreaterThan(reloads + 3);
});

test("their own certificate's renewal, routes, endpoints and Service close nothing", async () => {
  const second = await cluster.pod("second");
  const first = (await cluster.api.get(endpointSlice("held/echo", [], 8080))).endpoints[0].addresses[0];
  await cluster.api.apply(
    await renewal("renewed"),
    endpointSlice("held/echo", [first, second.address], 8080),
    service("held/echo", 80, { annotations: { "projectcontour.io/max-connections": "99" } }),
  );
  await deploy(
    cluster,
    proxy(route("/more", "echo", { ipDenyPolicy: [{ source: "Peer", cidr: "192.0.2.0/24" }] })),
  );
  for (const host of ["proxy.example", "ws.gateway.example"])
    await expect.poll(async () => (await envoy.request(`https://${host}`)).certificate).toBe("renewed");
  expect(await broken()).toEqual([]);
});

test("other listeners of their Gateway, and a restart of the controller, close nothing", async () => {
  await cluster.api.apply(
    edge(
      httpsListener("one.gateway.example", "tls"),
      httpsListener("other.example", "tls"),
      listener("HTTP", 81),
    ),
  );
  await expect.poll(() => envoy.outcome("https://other.example")).not.toBe(0);
  await controller.restart();
  await cluster.api.apply(edge());
  await expect.poll(() => envoy.outcome("https://other.example")).toBe(0);
  expect(await broken()).toEqual([]);
});

test("a stricter TLS closes those of its own host, and no others", async () => {
  const stricter = proxy();
  await deploy(cluster, {
    ...stricter,
    spec: {
      ...(stricter.spec as object),
      virtualhost: { fqdn: "proxy.example", tls: { ...secure, minimumProtocolVersion: "1.3" } },
    },
  });
  expect(await broken()).toEqual(["wss://proxy.example", "grpc://proxy.example"]);
});
