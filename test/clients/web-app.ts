/* An ordinary web application, which speaks HTTP/1.1, and HTTP/2 over TLS. */
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createSecureServer } from "node:http2";
import { createRequire } from "node:module";
import { buffer } from "node:stream/consumers";
import { sha256 } from "../cluster/programs.ts";
import { sandboxFolder } from "../cluster/sandbox.ts";
import { pathOf } from "./programs.ts";
import { type BackendKind, PORTS } from "./targets.ts";

/** Text that compresses well. */
export const FILE = Array.from({ length: 20_000 }, (_, line) => `line ${line}\n`).join("");

const GRPC_WEB = readFileSync(createRequire(import.meta.url).resolve("grpc-web"), "utf8");
const acknowledgements = new EventEmitter();

async function echo(request, response): Promise<void> {
  const body = await buffer(request);
  const { method, url, headers } = request;
  const seen = { method, url, bytes: body.length, digest: sha256(body), cookie: headers.cookie?.length ?? 0 };
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(seen));
}

function file(request, response): void {
  const headers = { "content-type": "text/plain", etag: '"v1"', "accept-ranges": "bytes" };
  const [, from, to] = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? "") ?? [];
  const last = to ? Number(to) : FILE.length - 1;
  const body = from ? FILE.slice(Number(from), last + 1) : FILE;
  if (request.headers["if-none-match"]?.endsWith(headers.etag)) response.writeHead(304, headers).end();
  else {
    const range = from && { "content-range": `bytes ${from}-${last}/${FILE.length}` };
    response.writeHead(from ? 206 : 200, { ...headers, ...range, "content-length": body.length }).end(body);
  }
}

function cookies(_request, response): void {
  response.setHeader(
    "set-cookie",
    Array.from({ length: 120 }, (_, n) => `c${n}=${"v".repeat(100)}`),
  );
  response.end();
}

/** Each event waits until the client has seen the one before, so a proxy that buffers them gets none through. */
async function events(_request, response): Promise<void> {
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const word of ["one", "two", "three"]) {
    response.write(`data: ${word}\n\n`);
    await once(acknowledgements, "seen");
  }
  response.end();
}

/** Speaks gRPC-Web itself: it answers with the message that it got, and a frame of trailers. */
async function grpcWeb(request, response): Promise<void> {
  const type = request.headers["content-type"];
  if (!type?.startsWith("application/grpc-web")) return void response.writeHead(415).end();
  const trailers = Buffer.from("grpc-status:0\r\n");
  const frames = [await buffer(request), Buffer.from([0x80, 0, 0, 0, trailers.length]), trailers];
  response.writeHead(200, { "content-type": type }).end(Buffer.concat(frames));
}

/** Git's own CGI program, on the repositories in the sandbox's folder. */
async function git(request, response): Promise<void> {
  const [path, query = ""] = request.url.split("?");
  const env = {
    GIT_PROJECT_ROOT: sandboxFolder(),
    GIT_HTTP_EXPORT_ALL: "1",
    REMOTE_USER: "someone",
    PATH_INFO: path.replace("/git", ""),
    QUERY_STRING: query,
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers["content-type"],
    HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    GIT_PROTOCOL: request.headers["git-protocol"],
  };
  const program = spawn(pathOf("git"), ["http-backend"], { env });
  request.pipe(program.stdin);
  const output = await buffer(program.stdout);
  const headEnd = output.indexOf("\r\n\r\n");
  const lines = output.subarray(0, headEnd).toString().split("\r\n");
  const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
  response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(headEnd + 4));
}

const HANDLERS = {
  "": (_request, response) =>
    response
      .writeHead(200, { "content-type": "text/html" })
      .end('<script>var exports = {}</script><script src="/grpc-web.js"></script>'),
  "grpc-web.js": (_request, response) =>
    response.writeHead(200, { "content-type": "text/javascript" }).end(GRPC_WEB),
  seen: (_request, response) => response.end(String(acknowledgements.emit("seen"))),
  "demo.Echo": grpcWeb,
  file,
  cookies,
  events,
  git,
};

export const webApp: BackendKind = {
  async start(address, { certificate: cert, key }) {
    const handle = (request, response) => (HANDLERS[request.url.split(/[/?]/)[1]] ?? echo)(request, response);
    // Closing an idle connection could race with the next request on it.
    const plain = createServer({ keepAliveTimeout: 0 }, handle);
    const secure = createSecureServer({ cert, key, allowHTTP1: true, maxSessionMemory: 256 }, handle);
    // Over HTTP/2, Node knows the expectation only in lower case, and Java writes `100-Continue`.
    secure.on("checkExpectation", (request, response) => {
      response.writeContinue();
      handle(request, response);
    });
    await once(plain.listen(PORTS.http, address).unref(), "listening");
    await once(secure.listen(PORTS.https, address).unref(), "listening");
  },
};
