/* A stand-in for the API server, for what a real one cannot be made to do, and for seeing what a client sends. */
import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { connect, createServer, type Server, type Socket } from "node:net";
import { onTestFinished } from "vitest";
import { createCa, issueCertificate, type KeyPair } from "../../src/pki/issue.ts";

export const rootCa = await createCa("root");

export function servingCertificate(ca = rootCa, ipAddresses = ["127.0.0.1", "::1", "10.88.0.1"]) {
  return issueCertificate(ca, { commonName: "api", dnsNames: ["api.test"], ipAddresses });
}

/** Listens until the test ends, and returns the port. */
async function listen(server: Server, host: string): Promise<number> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => undefined)));
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  await once(server.listen(0, host), "listening");
  return server.address().port;
}

/** Answers with who the client said that it is. */
export const tellIdentity: http.RequestListener = ({ headersDistinct, socket }, response) => {
  const headers = Object.entries(headersDistinct).filter(([name]) =>
    /^(authorization|impersonate)/.test(name),
  );
  const certificate = socket.getPeerCertificate?.().subject?.CN;
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ ...Object.fromEntries(headers), certificate }));
};

/** Plain HTTP, if it has no key pair. */
export function startServer(pair?: KeyPair, host = "127.0.0.1", handler = tellIdentity): Promise<number> {
  const tls = pair && { cert: pair.certificate, key: pair.key, requestCert: true, rejectUnauthorized: false };
  return listen(tls ? https.createServer(tls, handler) : http.createServer(handler), host);
}

/** Whatever they are asked for, both proxies lead to this port on loopback, and note what was asked. */
export function startHttpProxy(port: number, asked: string[]): Promise<number> {
  const proxy = http.createServer().on("connect", ({ url, headers }, socket) => {
    asked.push([url, headers["proxy-authorization"]].join(" ").trim());
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    splice(socket, port);
  });
  return listen(proxy, "127.0.0.1");
}

export function startSocksProxy(port: number, asked: string[]): Promise<number> {
  const proxy = createServer(async (socket) => {
    await once(socket, "data");
    socket.write(Buffer.of(5, 0));
    const [request] = await once(socket, "data");
    asked.push(`${request.subarray(5, -2)}:${request.readUInt16BE(request.length - 2)}`);
    socket.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
    splice(socket, port);
  });
  return listen(proxy, "127.0.0.1");
}

function splice(socket, port: number): void {
  socket.pipe(connect(port, "127.0.0.1").on("error", () => socket.destroy())).pipe(socket);
}
