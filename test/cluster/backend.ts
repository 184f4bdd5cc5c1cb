import { once } from "node:events";
import * as http from "node:http";
import * as http2 from "node:http2";
import type { Server, Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { KeyPair } from "../../src/pki/issue.ts";
import { POD_NETWORK } from "./sandbox.ts";

export interface BackendOptions {
  /** With it, the backend speaks TLS, and both versions of HTTP. */
  readonly tls?: KeyPair;
  readonly h2c?: boolean;
  /** Sees each request, even a mirrored one, whose answer no client gets. */
  readonly onRequest?: (request: http.IncomingMessage) => void;
}

let backendCount = 0;

/**
 * A stub for a Pod. It answers with its name and the request that it received. The query can ask for
 * `status=503`, `delay=200` or `header=name:value`, and an upgraded connection is echoed.
 */
export class Backend {
  readonly address = `${POD_NETWORK}.${1 + (++backendCount >> 8)}.${backendCount & 0xff}`;
  readonly port = 8080;
  requests = 0;
  lastHeaders: object | undefined;
  /** What /healthz answers. */
  health = 200;
  /** Handlers that replace the default response for these paths. */
  readonly pages = new Map<string, string | Buffer>();
  private readonly server: Server;
  private readonly sockets = new Set<Socket>();

  constructor(
    readonly name: string,
    { tls, h2c, onRequest }: BackendOptions = {},
  ) {
    const answer = (request, response): void => {
      onRequest?.(request);
      void this.answer(request, response);
    };
    if (tls)
      this.server = http2.createSecureServer(
        {
          cert: tls.certificate,
          key: tls.key,
          allowHTTP1: true,
          requestCert: true,
          rejectUnauthorized: false,
        },
        answer,
      );
    // Node counts responses that wait to be read against a session's memory, and then refuses new streams.
    else if (h2c) this.server = http2.createServer({ maxSessionMemory: 2048 }, answer);
    // Closing an idle connection could race with Envoy's next request on it.
    else this.server = http.createServer({ keepAliveTimeout: 0 }, answer).on("upgrade", echo);
    this.server.on("connection", (socket) => {
      this.sockets.add(socket);
      socket.on("close", () => this.sockets.delete(socket));
    });
  }

  async start(): Promise<this> {
    await once(this.server.listen(this.port, this.address), "listening");
    return this;
  }

  stop(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private async answer(request, response): Promise<void> {
    if (request.url === "/healthz") return void response.writeHead(this.health).end();
    this.requests++;
    this.lastHeaders = request.headers;
    if (this.pages.has(request.url)) return void response.end(this.pages.get(request.url));
    const query = new URLSearchParams(request.url.split("?")[1]);
    if (query.has("delay")) await sleep(Number(query.get("delay")));
    const { url: path, headers, httpVersion, socket } = request;
    for (const header of query.getAll("header")) response.appendHeader(...header.split(/:(.*)/s, 2));
    response.writeHead(Number(query.get("status") ?? 200), {
      "content-type": "application/json",
      "x-backend": this.name,
    });
    const tls = {
      sni: socket.servername,
      tlsVersion: socket.getProtocol?.(),
      client: socket.getPeerCertificate?.().subject?.CN,
    };
    response.end(`${JSON.stringify({ backend: this.name, path, httpVersion, ...tls, headers })}\n`);
  }
}

function echo(_request: unknown, socket: Socket): void {
  socket.write("HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: websocket\r\n\r\n");
  socket.on("error", () => socket.destroy()).pipe(socket);
}
