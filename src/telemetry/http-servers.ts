import { once } from "node:events";
import { readFileSync } from "node:fs";
import {
  createServer,
  type IncomingMessage,
  type RequestListener,
  type Server,
  type ServerResponse,
} from "node:http";
import https from "node:https";
import { isIPv6 } from "node:net";
import type { SecureContextOptions } from "node:tls";
import { errorCode, errorMessage, UserError } from "./errors.ts";
import type { Logger } from "./logger.ts";

export type HttpHandler = (request: IncomingMessage, response: ServerResponse) => unknown;

/** With `caFile`, a client must present a certificate from that CA. */
interface ServerFiles {
  readonly certFile: string;
  readonly keyFile: string;
  readonly caFile?: string;
}

export interface HttpRoute {
  readonly address: string;
  readonly port: number;
  readonly path: string;
  readonly handler: HttpHandler;
  /** The flag that chose the port, such as `--health-port`, for the message when it is taken. */
  readonly flag?: string;
  readonly tls?: ServerFiles | undefined;
}

export interface HttpServers {
  close(): Promise<void>;
}

/** The routes on one address and port. */
interface Site extends Pick<HttpRoute, "address" | "port" | "tls"> {
  readonly flags: Set<string>;
  readonly handlers: Map<string, HttpHandler>;
}

/** Serves the routes, with one server for each address and port. If one cannot listen, none does. */
export async function startHttpServers(routes: readonly HttpRoute[], logger?: Logger): Promise<HttpServers> {
  const servers: Server[] = [];
  const close = async (): Promise<void> => {
    await Promise.all(servers.map(closeServer));
  };
  try {
    for (const site of groupIntoSites(routes)) servers.push(await listen(site, logger));
  } catch (error) {
    await close();
    throw error;
  }
  return { close };
}

function groupIntoSites(routes: readonly HttpRoute[]): Site[] {
  const sites = new Map<string, Site>();
  for (const { address, port, path, handler, flag, tls } of routes) {
    const key = hostAndPort(address, port);
    const site: Site = sites.get(key) ?? { address, port, tls, flags: new Set(), handlers: new Map() };
    site.handlers.set(path, handler);
    if (flag) site.flags.add(flag);
    sites.set(key, site);
  }
  return [...sites.values()];
}

async function listen(site: Site, logger: Logger | undefined): Promise<Server> {
  const listener: RequestListener = (request, response) => void answer(site, request, response, logger);
  const server = site.tls ? secureServer(site.tls, listener) : createServer(listener);
  try {
    await once(server.listen(site.port, site.address), "listening");
  } catch (error) {
    const flags = site.flags.size > 0 ? ` (${[...site.flags].join(", ")})` : "";
    const reason = LISTEN_ERRORS.get(errorCode(error) ?? "") ?? errorMessage(error);
    throw new UserError(`cannot listen on ${hostAndPort(site.address, site.port)}${flags}: ${reason}`);
  }
  server.on("error", (error) => logger?.warn({ error: errorMessage(error) }, "cannot accept a connection"));
  return server;
}

/** The files are read again for each connection, so a renewal needs no restart. */
function secureServer({ certFile, keyFile, caFile }: ServerFiles, listener: RequestListener): Server {
  const load = (): SecureContextOptions => ({
    cert: readFileSync(certFile),
    key: readFileSync(keyFile),
    ca: caFile && readFileSync(caFile),
    minVersion: "TLSv1.3",
  });
  try {
    const server = https.createServer({ ...load(), requestCert: caFile !== undefined }, listener);
    return server.prependListener("connection", () => {
      try {
        server.setSecureContext(load());
      } catch {
        // Half of a renewal is on disk. The old pair serves until the rest is.
      }
    });
  } catch (cause) {
    throw new UserError(`cannot use the certificate of metrics.contour: ${errorMessage(cause)}`);
  }
}

const LISTEN_ERRORS = new Map([
  ["EADDRINUSE", "the port is in use"],
  ["EADDRNOTAVAIL", "this machine has no such address"],
  ["EACCES", "this user may not use the port"],
]);

async function answer(
  site: Site,
  request: IncomingMessage,
  response: ServerResponse,
  logger: Logger | undefined,
): Promise<void> {
  const [path = "/"] = (request.url ?? "/").split("?", 1);
  const handler = site.handlers.get(path);
  if (!handler) return answerInText(response, 404, `Not found. Try ${[...site.handlers.keys()].join(" ")}`);
  try {
    await handler(request, response);
  } catch (error) {
    logger?.error({ err: error, path }, "internal error while answering a request");
    if (response.headersSent) response.destroy();
    else answerInText(response, 500, "Internal error");
  }
}

function answerInText(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(`${text}\n`);
}

async function closeServer(server: Server): Promise<void> {
  const closed = once(server.close(), "close");
  // A scraper keeps its connection open, and would hold up the exit.
  server.closeAllConnections();
  await closed;
}

export function hostAndPort(address: string, port: number): string {
  return isIPv6(address) ? `[${address}]:${port}` : `${address}:${port}`;
}
