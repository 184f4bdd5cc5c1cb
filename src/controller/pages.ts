import type { ServerResponse } from "node:http";
import type { Settings } from "../config/index.ts";
import type { HttpRoute, Metrics } from "../telemetry/index.ts";

export interface PageSources {
  readonly metrics: Metrics;
  isLoaded(): boolean;
  describeFleet(): object;
}

/** What the health, metrics and debug ports serve. */
export function pages({ servers }: Settings, sources: PageSources): HttpRoute[] {
  const { registry } = sources.metrics;
  const health = { ...servers.health, flag: "--health-port" };
  // Alive whatever the API server does: a restart would mend nothing, and would lose what is loaded.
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
    {
      ...servers.debug,
      flag: "--debug-http-port",
      path: "/debug/fleet",
      handler: (_request, response) =>
        send(response, 200, "application/json", `${JSON.stringify(sources.describeFleet(), undefined, 2)}\n`),
    },
  ];
}

function send(response: ServerResponse, status: number, contentType: string, body: string): void {
  response.writeHead(status, { "content-type": contentType, "x-content-type-options": "nosniff" }).end(body);
}
