/* One Envoy that serves all three APIs, with a backend of each protocol in the namespace `web`. */
import dgram from "node:dgram";
import http2 from "node:http2";
import { onTestFinished } from "vitest";
import type { Cluster } from "../cluster/cluster.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { gateway, gatewayClass, gatewayRoute, httpsListener, listener } from "../cluster/gateway-objects.ts";
import { endpointSlice, service, tlsSecret } from "../cluster/objects.ts";
import { deployRoutes } from "../support/gateways.ts";
import { ALONE } from "../support/stage.ts";
import { connect, head, http1Backend, http2Backend, reader, serve, serveL4 } from "./wire.ts";

/** Envoy's ports for the Gateway's TCP and UDP listeners. */
export const [TCP_PORT, UDP_PORT] = [17_000, 17_001];
export const WEBSOCKET = ["connection: upgrade", "upgrade: websocket", "sec-websocket-version: 13"];

/** Makes the Services `h1` and `h2`, the Secret `tls` and the Gateway `edge`, with a TCPRoute and a UDPRoute. */
export async function setUp(cluster: Cluster, config: object = {}, flags: string[] = []) {
  await cluster.installGatewayApi();
  const gatewayRef = { namespace: "web", name: "edge" };
  const controller = cluster.controller({
    flags: [ALONE, ...flags],
    config: { gateway: { gatewayRef }, ...config },
  });
  const envoy = await cluster.envoy(await controller.start()).start();
  const l4Address = await cluster.reserve("web/tcp", 8080);
  const stops = [
    await serve(http1Backend(), await cluster.reserve("web/h1", 8080)),
    await serve(http2Backend(), await cluster.reserve("web/h2", 8080)),
    await serveL4(l4Address),
  ];
  const [h2, udp, udpSlice] = [
    service("web/h2"),
    service("web/udp"),
    endpointSlice("web/udp", [l4Address], 8080),
  ];
  h2.spec.ports[0].appProtocol = "kubernetes.io/h2c";
  udp.spec.ports[0].protocol = "UDP";
  udpSlice.ports[0].protocol = "UDP";
  const listeners = [
    listener("HTTP", 80),
    httpsListener("*.gw.test", "tls"),
    listener("TCP", 9000),
    listener("UDP", 9001),
  ];
  const to = (name: string) => ({ rules: [{ backendRefs: [{ name, port: 80 }] }] });
  await deployRoutes(
    cluster,
    h2,
    udp,
    udpSlice,
    tlsSecret("web/tls", await cluster.certificate("proxy.test")),
    gatewayClass("bulkhead"),
    gateway("web/edge", { listeners }),
    gatewayRoute("TCPRoute", "web/tcp", "web/edge", to("tcp")),
    gatewayRoute("UDPRoute", "web/udp", "web/edge", to("udp")),
  );
  return { envoy, stop: () => stops.map((stop) => stop()) };
}

/** Clients whose sockets stay open until the test ends. */
export function clientsOf(envoy: () => Envoy) {
  /** Sends these bytes on a new connection. */
  function send(bytes: string, servername?: string) {
    const socket = connect(envoy().address, servername);
    onTestFinished(() => void socket.destroy());
    socket.write(bytes, "latin1");
    return { socket, until: reader(socket) };
  }
  return {
    send,
    /** The whole response to one request. */
    exchange: (line: string, host: string, headers: string[] = [], body = "") =>
      send(head(`${line} HTTP/1.1`, `host: ${host}`, "connection: close", ...headers) + body).until(),
    session() {
      const client = http2.connect(`http://${envoy().address}:8080`, { maxHeaderListPairs: 2000 });
      onTestFinished(() => client.destroy());
      return client.on("error", () => undefined);
    },
    /** Sends a datagram from a new port. Resolves with the size of the answer, if one comes. */
    datagram(size: number): Promise<number> {
      const socket = dgram.createSocket("udp4");
      onTestFinished(() => void socket.close());
      socket.send(Buffer.alloc(size), UDP_PORT, envoy().address);
      return new Promise((resolve) => socket.once("message", ({ length }) => resolve(length)));
    },
  };
}
