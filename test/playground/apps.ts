/* The sample apps, with their Services. In a real cluster they would be Deployments, but the playground has no node. */
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { promisify } from "node:util";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { type WebSocket, WebSocketServer } from "ws";
import type { KeyPair } from "../../src/pki/issue.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { caSecret, service, tlsSecret } from "../cluster/objects.ts";

const PORT = 8080;

/** For the tutorial and the how-tos. */
const FREE_APPS = ["default/hello", "default/hello-v2"];
const EXAMPLES_APPS = [
  "edge/home",
  "shop/shop",
  "blog/blog",
  "wiki/wiki",
  "wiki/search",
  "api/api",
  "api/orders",
];
const TLS_APPS = ["admin/admin", "admin/admin-canary"];

export async function startApps(cluster: Cluster): Promise<void> {
  const backendCertificate = await cluster.certificate("admin");
  await Promise.all([
    ...[...FREE_APPS, ...EXAMPLES_APPS].map((key) => startWebApp(cluster, key)),
    ...TLS_APPS.map((key) => startWebApp(cluster, key, backendCertificate)),
    startGrpcApp(cluster, "default/hello-grpc"),
    cluster.api.apply(
      tlsSecret("edge/apps-tls", await cluster.certificate("apps.localhost")),
      caSecret("admin/backend-ca", cluster.ca),
    ),
  ]);
}

/** It answers with its name. A path that ends in /headers lists the request's headers too. */
async function startWebApp(cluster: Cluster, key: string, tls?: KeyPair): Promise<void> {
  const answer = ({ url = "", headers }: IncomingMessage, response: ServerResponse): void => {
    const shown = /\/headers(\?|$)/.test(url) ? Object.entries(headers) : [];
    const lines = [`Hello from ${key.split("/")[1]}`, ...shown.map(([name, value]) => `${name}: ${value}`)];
    response.writeHead(200, { "content-type": "text/plain; charset=utf-8" }).end(`${lines.join("\n")}\n`);
  };
  // Closing an idle connection could race with Envoy's next request on it.
  const options = { keepAliveTimeout: 0 };
  const server = tls
    ? createSecureServer({ ...options, cert: tls.certificate, key: tls.key }, answer)
    : createServer(options, answer);
  new WebSocketServer({ server }).on("connection", echoAndPing);
  await once(server.listen(PORT, await cluster.reserve(key, PORT)), "listening");
  if (tls) await cluster.api.apply(service(key, 443));
}

function echoAndPing(socket: WebSocket): void {
  const pings = setInterval(() => socket.ping(), 250);
  socket.on("message", (data, binary) => socket.send(data, { binary }));
  socket.on("error", () => socket.terminate()).on("close", () => clearInterval(pings));
}

/** It serves gRPC's standard health check, for which clients exist. */
async function startGrpcApp(cluster: Cluster, key: string): Promise<void> {
  const serving = Buffer.from([0x08, 0x01]);
  const asIs = (bytes: Buffer): Buffer => bytes;
  const server = new Server();
  server.register(
    "/grpc.health.v1.Health/Check",
    (_call, answer) => answer(null, serving),
    asIs,
    asIs,
    "unary",
  );
  const address = await cluster.reserve(key, PORT);
  await promisify(server.bindAsync.bind(server))(`${address}:${PORT}`, ServerCredentials.createInsecure());
  const ports = [{ name: "main", port: 80, appProtocol: "kubernetes.io/h2c" }];
  await cluster.api.apply({ ...service(key), spec: { clusterIP: "None", ports } });
}
