import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import type { Cluster } from "../cluster/cluster.ts";
import { extensionService } from "../cluster/objects.ts";
import { listening } from "../cluster/ports.ts";
import { freePort, Program } from "../cluster/process.ts";
import { collector, rateLimiter, redisPath } from "./programs.ts";

/** The OpenTelemetry Collector. It passes on what it has taken, and `spans` has each with its attributes as an object. */
export async function startCollector(cluster: Cluster, key: string) {
  const spans = [];
  const flat = (attributes = []) =>
    Object.fromEntries(attributes.map(({ key, value }) => [key, value.stringValue]));
  const outlet = createServer(async (request, response) => {
    for (const { resource, scopeSpans } of ((await json(request)) as { resourceSpans }).resourceSpans) {
      for (const span of scopeSpans.flatMap((scope) => scope.spans))
        spans.push({
          traceId: span.traceId,
          name: span.name,
          ...flat(resource.attributes),
          ...flat(span.attributes),
        });
    }
    response.end();
  });
  const [outletPort, address, path] = [
    freePort(),
    await cluster.reserve(key, 4317),
    join(cluster.folder, "collector.yaml"),
  ];
  await once(outlet.listen(outletPort, "127.0.0.1"), "listening");
  writeFileSync(
    path,
    JSON.stringify({
      receivers: { otlp: { protocols: { grpc: { endpoint: `${address}:4317` } } } },
      exporters: {
        otlp_http: { endpoint: `http://127.0.0.1:${outletPort}`, encoding: "json", compression: "none" },
      },
      service: {
        telemetry: { metrics: { level: "none" } },
        pipelines: { traces: { receivers: ["otlp"], exporters: ["otlp_http"] } },
      },
    }),
  );
  const program = await listening(
    new Program("collector", [collector.path, `--config=${path}`]),
    address,
    4317,
  );
  await cluster.api.apply(extensionService(key));
  return { spans, stop: () => program.stop().then(() => outlet.close()) };
}

/** Envoy's own rate limit service, with Redis. `limits` is its configuration. */
export async function startRateLimiter(cluster: Cluster, key: string, limits: object) {
  const [redisPort, address, folder] = [
    freePort(),
    await cluster.reserve(key, 8081),
    join(cluster.folder, "ratelimit", "config"),
  ];
  const redis = await listening(
    new Program("redis", [redisPath(), "--bind", "127.0.0.1", "--port", String(redisPort), "--save", ""]),
    "127.0.0.1",
    redisPort,
  );
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "limits.yaml"), JSON.stringify(limits));
  const env = {
    RUNTIME_ROOT: cluster.folder,
    RUNTIME_SUBDIRECTORY: "ratelimit",
    RUNTIME_WATCH_ROOT: "false",
    USE_STATSD: "false",
    REDIS_SOCKET_TYPE: "tcp",
    REDIS_URL: `127.0.0.1:${redisPort}`,
    HOST: address,
    GRPC_HOST: address,
    DEBUG_HOST: address,
  };
  const program = await listening(new Program("ratelimit", [rateLimiter.path], env), address, 8081);
  await cluster.api.apply(extensionService(key, { timeoutPolicy: { response: "5s" } }));
  return { stop: () => Promise.all([program.stop(), redis.stop()]) };
}
