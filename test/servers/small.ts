/* Servers for the protocols that have no small real one. */
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { Server, ServerCredentials, type UntypedServiceImplementation } from "@grpc/grpc-js";
import { onTestFinished } from "vitest";
import { serviceDefinition } from "../../src/proto/index.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { extensionService } from "../cluster/objects.ts";

const PORT = 9000;

async function serveGrpc(
  cluster: Cluster,
  key: string,
  service: string,
  methods: UntypedServiceImplementation,
) {
  const server = new Server();
  server.addService(serviceDefinition(service), methods);
  const address = await cluster.reserve(key, PORT);
  await new Promise((resolve) =>
    server.bindAsync(`${address}:${PORT}`, ServerCredentials.createInsecure(), resolve),
  );
  await cluster.api.apply(extensionService(key));
  return () => server.forceShutdown();
}

/**
 * Allows a request whose `authorization` header lists the server's name, and passes what it received on to the backend in a header.
 * The request can ask for `x-delay` in milliseconds, and for one more header with `x-grant: name=value`.
 */
export function authorizer(cluster: Cluster, key: string) {
  const name = key.split("/")[1];
  return serveGrpc(cluster, key, "envoy.service.auth.v3.Authorization", {
    async Check({ request: { attributes } }, answer) {
      const { headers, body = "" } = attributes.request.http;
      await sleep(Number(headers["x-delay"] ?? 0));
      if (!headers.authorization?.split(" ").includes(name))
        return answer(null, { status: { code: 7 }, denied_response: { status: { code: "Unauthorized" } } });
      const shown = { context: attributes.context_extensions ?? {}, body, names: Object.keys(headers) };
      const added = [
        [`x-${name}`, JSON.stringify(shown)],
        ...(headers["x-grant"] ? [headers["x-grant"].split("=")] : []),
      ];
      answer(null, {
        status: {},
        ok_response: { headers: added.map(([key, value]) => ({ header: { key, value } })) },
      });
    },
  });
}

/** The same over HTTP/1.1, for one test. */
export async function httpAuthorizer(cluster: Cluster, key: string) {
  const server = createServer(({ url, headers }, response) => {
    const isKnown = headers.authorization === key.split("/")[1];
    response
      .writeHead(isKnown ? 200 : 401, {
        "x-user": JSON.stringify({ url, names: Object.keys(headers) }),
        "x-private": "1",
      })
      .end();
  });
  await once(server.listen(PORT, await cluster.reserve(key, PORT)), "listening");
  await cluster.api.apply(extensionService(key, { protocol: "http/1.1" }));
  onTestFinished(() => void server.close().closeAllConnections());
}

export async function logSink(cluster: Cluster, key: string) {
  const received = { names: new Set(), http: [], tcp: [] };
  const stop = await serveGrpc(cluster, key, "envoy.service.accesslog.v3.AccessLogService", {
    StreamAccessLogs(call) {
      call
        .on("error", () => undefined)
        .on("data", ({ identifier, http_logs, tcp_logs }) => {
          if (identifier) received.names.add(identifier.log_name);
          received.http.push(...(http_logs?.log_entry ?? []));
          received.tcp.push(...(tcp_logs?.log_entry ?? []));
        });
    },
  });
  return { ...received, stop };
}
