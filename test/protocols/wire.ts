/* A client and backends that show and send exact bytes, for what Node's HTTP client would hide or refuse. */
import dgram from "node:dgram";
import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import net from "node:net";
import { buffer } from "node:stream/consumers";
import tls from "node:tls";

export const PAGE = "All work and no play. ".repeat(200);
const ROOMY = { maxHeaderSize: 2 ** 20, keepAliveTimeout: 0 };

export function connect(address: string, servername?: string): net.Socket {
  return servername
    ? tls.connect({ host: address, port: 8443, servername, rejectUnauthorized: false })
    : net.connect(8080, address);
}

/** Collects what a socket receives. `until` waits for a text or the end, and returns all so far. */
export function reader(socket: net.Socket) {
  let received = "";
  let wake = () => {};
  socket.on("data", (chunk) => {
    received += chunk.toString("latin1");
    wake();
  });
  socket.on("error", () => socket.destroy()).on("close", () => wake());
  return async function until(text?: string): Promise<string> {
    while (!socket.closed && !(text && received.includes(text)))
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    return received;
  };
}

export function head(line: string, ...headers: string[]): string {
  return [line, ...headers, "", ""].join("\r\n");
}

export function numbered(count: number, line: (n: number) => string): string[] {
  return Array.from({ length: count }, (_, n) => line(n));
}

/** Answers by the path, and otherwise with the request as it arrived. */
async function answer(request, response): Promise<void> {
  const [path, query] = request.url.split("?");
  const parameters = Object.fromEntries(new URLSearchParams(query));
  if (path in pages) return pages[path](request, response, parameters);
  const body = await buffer(request).catch(() => Buffer.alloc(0));
  const { method, url, httpVersion, headers, rawHeaders, trailers } = request;
  response.setHeader("content-type", headers["content-type"] ?? "application/octet-stream");
  response.setHeader("x-seen", `${httpVersion} ${headers["content-type"]}`);
  response.end(JSON.stringify({ method, url, headers, rawHeaders, trailers, bytes: body.length }));
}

const pages = {
  "/page"({ headers }, response, { cacheControl = "public" }) {
    const common = { "content-type": "text/plain", etag: '"v1"', "cache-control": cacheControl };
    if (headers["if-none-match"]?.endsWith('"v1"')) return response.writeHead(304, common).end();
    if (!headers.range)
      return response.writeHead(200, { ...common, "content-length": PAGE.length }).end(PAGE);
    response.writeHead(206, { ...common, "content-range": `bytes 0-999/${PAGE.length}` });
    response.end(PAGE.slice(0, 1000));
  },
  "/bytes": (_, response, { size }) => response.end(Buffer.alloc(Number(size))),
  "/cookies"(_, response, { count, size = 1 }) {
    response.setHeader(
      "Set-Cookie",
      numbered(Number(count), (n) => `c${n}=${"x".repeat(Number(size))}`),
    );
    response.end();
  },
  "/trailers"(_, response) {
    response.write("body");
    response.addTrailers({ "x-checksum": "abc" });
    response.end();
  },
  "/hints"(_, response) {
    response.writeEarlyHints({ link: "</a.css>; rel=preload" });
    response.end("done");
  },
  /** Says `first`, and after a pause `last`. With no pause given, it never ends. */
  "/stream"(_, response, { type = "text/event-stream", pause }) {
    response.writeHead(200, { "content-type": type }).write("first");
    if (pause) setTimeout(() => response.end("last"), Number(pause));
  },
  "/silent"() {},
  /** Sends the bytes in the query, and closes. */
  "/raw": ({ socket }, _, { bytes }) => socket.end(bytes),
};

export function http1Backend(): http.Server {
  const server = http.createServer(ROOMY, answer);
  server.maxHeadersCount = 0;
  server.on("checkContinue", (request, response) => {
    if (request.url === "/refuse") return response.writeHead(413).end();
    response.writeContinue();
    answer(request, response);
  });
  // Node's parser knows a fixed list of methods.
  server.on("clientError", ({ rawPacket }: Error & { rawPacket?: Buffer }, socket) => {
    const line = rawPacket?.toString("latin1").split("\r\n")[0];
    socket.end(
      head("HTTP/1.1 200 OK", "connection: close", "content-length: 0", `x-line: ${line}`),
      "latin1",
    );
  });
  return server.on("upgrade", (_, socket) => {
    socket.write(head("HTTP/1.1 101 Switching Protocols", "connection: upgrade", "upgrade: websocket"));
    socket.on("error", () => socket.destroy());
    socket.on("data", (data) => (String(data) === "bye" ? socket.end("bye") : socket.write(data)));
  });
}

/** It takes websockets as RFC 8441 has them. */
export function http2Backend(): http2.Http2Server {
  const options = { settings: { enableConnectProtocol: true }, maxHeaderListPairs: 2000 };
  return http2.createServer(options, answer).on("connect", (request, response) => {
    response.writeHead(200);
    request.pipe(response);
  });
}

/** Echoes datagrams, and answers a TCP connection once the client has closed its half. Returns the function that stops it. */
export async function serveL4(address: string): Promise<() => void> {
  const udp = dgram.createSocket("udp4");
  udp.on("message", (data, from) => udp.send(data, from.port, from.address));
  await once(udp.bind(8080, address), "listening");
  const tcp = net.createServer({ allowHalfOpen: true }, (socket) => {
    let count = 0;
    socket.on("data", ({ length }) => (count += length)).on("error", () => socket.destroy());
    socket.on("end", () => socket.end(`${count} bytes`));
  });
  const stop = await serve(tcp, address);
  return () => [stop(), udp.close()];
}

/** Returns the function that stops it. */
export async function serve(server: net.Server, address: string): Promise<() => void> {
  const sockets = new Set<net.Socket>();
  server.on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
  await once(server.listen({ port: 8080, host: address, backlog: 2048 }), "listening");
  return () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
}

/** One request on an HTTP/2 session. A stream that is reset has the status 0. */
export async function http2Request(session: http2.ClientHttp2Session, headers: object, trailers?: object) {
  const stream = session.request(
    { ...headers },
    { endStream: !trailers, waitForTrailers: Boolean(trailers) },
  );
  const result = { status: 0, headers: {}, trailers: {}, informational: [], body: "" };
  stream.on("headers", (early) => result.informational.push(early[":status"]));
  stream.on("response", (all) => Object.assign(result, { status: all[":status"], headers: all }));
  stream.on("trailers", (all) => Object.assign(result.trailers, all));
  stream.on("data", (chunk) => (result.body += chunk));
  if (trailers) stream.on("wantTrailers", () => stream.sendTrailers({ ...trailers })).end("body");
  await new Promise((resolve) => stream.on("error", () => undefined).on("close", resolve));
  return result;
}
