/* The Pods of a scenario's Services. */
import { once } from "node:events";
import * as http from "node:http";
import * as http2 from "node:http2";
import type { Server } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { KeyPair } from "../../src/pki/issue.ts";
import { POD_NETWORK } from "../cluster/sandbox.ts";
import type { Service } from "./scenario.ts";

export const POD_PORT = 8080;
/** The response header in which a Pod says what it got, as JSON in base64. */
export const ECHO = "x-echo";

let podCount = 0;

interface PodOptions extends Omit<Service, "tls"> {
  readonly keyPair: KeyPair | undefined;
  onRequest(seen: Record<string, unknown>): void;
}

export async function startPod(
  service: string,
  options: PodOptions,
): Promise<{ address: string; server: Server }> {
  const address = `${POD_NETWORK}.${100 + (++podCount >> 8)}.${podCount & 0xff}`;
  const { keyPair, h2c } = options;
  const listener = (request, response): void =>
    void answer(service, address, options, request, response).catch(() => response.destroy());
  const tls = { cert: keyPair?.certificate, key: keyPair?.key, requestCert: true, rejectUnauthorized: false };
  const server: Server = keyPair
    ? http2.createSecureServer({ ...tls, allowHTTP1: true }, listener)
    : h2c
      ? http2.createServer(listener)
      : http.createServer({ keepAliveTimeout: 0 }, listener);
  server.on("upgrade", (_request, socket) =>
    socket
      .on("error", () => socket.destroy())
      .write("HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: websocket\r\n\r\n"),
  );
  await once(server.listen(POD_PORT, address), "listening");
  return { address, server };
}

async function answer(service: string, pod: string, options: PodOptions, request, response): Promise<void> {
  const { method, url: path, headers, httpVersion, socket } = request;
  let bytes = 0;
  for await (const chunk of request) bytes += chunk.length;
  const tls = { sni: socket.servername || undefined, client: socket.getPeerCertificate?.().subject?.CN };
  const seen = { host: headers[":authority"], ...headers, method, path, bytes, httpVersion, ...tls };
  options.onRequest(seen);
  if (options.auth) {
    const verdict = options.auth[headers.authorization] ?? options.auth.otherwise;
    return response.writeHead(verdict.status, verdict.headers).end();
  }
  await sleep(Number(new URLSearchParams(path.split("?")[1]).get("sleep")));
  const status =
    Number(options.statusFromHeader && headers[options.statusFromHeader]) || options.status || 200;
  const echo = JSON.stringify({ service, pod, seen });
  response
    .writeHead(status, {
      "content-type": "application/json",
      ...options.headers,
      [ECHO]: Buffer.from(echo).toString("base64"),
    })
    .end(echo);
}
