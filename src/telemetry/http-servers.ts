import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { isIPv6 } from "node:net";
import { errorCode, errorMessage, UserError } from "./errors.ts";
import type { Logger } from "./logger.ts";

export type HttpHandler = (request: IncomingMessage, response: ServerResponse) => unknown;

export interface HttpRoute {
  readonly address: string;
  readonly port: number;
  readonly path: string;
  readonly handler: HttpHandler;
  /** The flag that chose the port, such as `--health-port`, for the message when it is taken. */
  readonly flag?: string;
}

export interface HttpServers {
  close(): Promise<void>;
}

/** The routes on one address and port. */
interface Site {
  readonly address: string;
  readonly port: number;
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
  for (const { address, port, path, handler, flag } of routes) {
    const key = hostAndPort(address, port);
    const site: Site = sites.get(key) ?? { address, port, flags: new Set(), handlers: new Map() };
    site.handlers.set(path, handler);
    if (flag) site.flags.add(flag);
    sites.set(key, site);
  }
  return [...sites.values()];
}

async function listen(site: Site, logger: Logger | undefined): Promise<Server> {
  const server = createServer((request, response) => void answer(site, request, response, logger));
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
