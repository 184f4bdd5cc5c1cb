import type { ServerResponse } from "node:http";
import type { Settings } from "../config/index.ts";
import type { View } from "../inspect/view.ts";
import type { HttpRoute, Metrics } from "../telemetry/index.ts";

type TreePages = typeof import("../inspect/page/index.ts");

export interface PageSources {
  readonly metrics: Metrics;
  readonly view: View;
  isLoaded(): boolean;
  describeFleet(): object;
}

/** What the health, metrics and debug ports serve. */
export function pages({ servers }: Settings, sources: PageSources): HttpRoute[] {
  const { registry } = sources.metrics;
  const health = { ...servers.health, flag: "--health-port" };
  // Healthy whatever the API server does: a restart would fix nothing, and would lose what is loaded.
  const alive: HttpRoute["handler"] = (_request, response) => send(response, 200, "text/plain", "OK\n");
  return [
    { ...health, path: "/healthz", handler: alive },
    { ...health, path: "/health", handler: alive },
    {
      ...health,
      path: "/readyz",
      handler: (_request, response) =>
        sources.isLoaded()
          ? send(response, 200, "text/plain", "OK\n")
          : send(response, 503, "text/plain", "Loading\n"),
    },
    {
      ...servers.metrics,
      flag: "--http-port",
      path: "/metrics",
      handler: async (_request, response) =>
        send(response, 200, registry.contentType, await sources.metrics.scrape()),
    },
    ...debugPages(sources).map((page) => ({ ...servers.debug, flag: "--debug-http-port", ...page })),
  ];
}

/** The code of /debug/tree and /debug/dag is loaded on the first request. */
function debugPages({ view, isLoaded, describeFleet }: PageSources): Pick<HttpRoute, "path" | "handler">[] {
  const ofTree =
    (type: string, draw: (page: TreePages, query: URLSearchParams) => string): HttpRoute["handler"] =>
    async (request, response) => {
      if (request.method !== "GET" && request.method !== "HEAD")
        return send(response.setHeader("allow", "GET, HEAD"), 405, "text/plain", "Read only\n");
      if (!isLoaded()) return send(response, 503, "text/plain", "Loading\n");
      const page = await import("../inspect/page/index.ts");
      const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ""));
      send(
        response.setHeader("content-security-policy", page.CONTENT_POLICY),
        200,
        `${type}; charset=utf-8`,
        draw(page, query),
      );
    };
  return [
    { path: "/debug/tree", handler: ofTree("text/html", (page, query) => page.treePage(view, query)) },
    { path: "/debug/dag", handler: ofTree("text/plain", (page) => page.asDot(view)) },
    {
      path: "/debug/fleet",
      handler: (_request, response) =>
        send(response, 200, "application/json", `${JSON.stringify(describeFleet(), undefined, 2)}\n`),
    },
  ];
}

function send(response: ServerResponse, status: number, contentType: string, body: string): void {
  response.writeHead(status, { "content-type": contentType, "x-content-type-options": "nosniff" }).end(body);
}
