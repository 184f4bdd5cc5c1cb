/* The real servers that Envoy calls in the tests. */
import { join } from "node:path";
import { GoProgram } from "../cluster/go.ts";
import { condaEnvironment } from "../cluster/programs.ts";

export const collector = new GoProgram("collector", new URL("./collector", import.meta.url), ".");
export const rateLimiter = new GoProgram(
  "ratelimit",
  new URL("./ratelimit", import.meta.url),
  "github.com/envoyproxy/ratelimit/src/service_cmd",
);

export function redisPath(): string {
  return join(condaEnvironment("redis", ["redis-server=8.8.0"]), "bin", "redis-server");
}

export function oauth2ProxyPath(): string {
  return join(condaEnvironment("oauth2-proxy", ["oauth2-proxy=7.15.1"]), "bin", "oauth2-proxy");
}

export function installServers(): void {
  redisPath();
  collector.build();
  rateLimiter.build();
}
