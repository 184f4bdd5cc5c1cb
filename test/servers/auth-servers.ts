/* Authorization servers that answer as each request tells them, and keep the last check that they got. */
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { serviceDefinition } from "../../src/proto/index.ts";

/** Request options with which either server gives this answer: `{status, headers}` over HTTP, and a CheckResponse over gRPC. */
export function answering(answer: object, headers: object = {}) {
  return { headers: { "x-answer": JSON.stringify(answer), ...headers } };
}

/** HeaderValueOptions. */
export function headerOptions(headers: Record<string, string>) {
  return Object.entries(headers).map(([key, value]) => ({ header: { key, value } }));
}

/** Untold, it answers 401. */
export async function httpAuthServer(address: string, port: number) {
  const server = createServer({ keepAliveTimeout: 0, maxHeaderSize: 1 << 20 }, async (request, response) => {
    const { method, url, headers } = request;
    state.last = { method, url, headers, body: await text(request) };
    const answer = JSON.parse((headers["x-answer"] as string) ?? '{"status": 401}');
    response.writeHead(answer.status ?? 200, answer.headers).end("from the server");
  });
  const state = { last: undefined, stop: () => server.close().closeAllConnections() };
  await once(server.listen(port, address), "listening");
  return state;
}

const UNAUTHENTICATED = { status: { code: 16 }, denied_response: { status: { code: "Unauthorized" } } };

/** Untold, it answers 401. */
export async function grpcAuthServer(address: string, port: number) {
  const server = new Server();
  const state = { last: undefined, stop: () => server.forceShutdown() };
  server.addService(serviceDefinition("envoy.service.auth.v3.Authorization"), {
    Check({ request: { attributes }, metadata }, answer) {
      const { http } = attributes.request;
      state.last = { ...http, context: attributes.context_extensions, metadata: metadata.getMap() };
      answer(null, http.headers["x-answer"] ? JSON.parse(http.headers["x-answer"]) : UNAUTHENTICATED);
    },
  });
  await new Promise((resolve) =>
    server.bindAsync(`${address}:${port}`, ServerCredentials.createInsecure(), resolve),
  );
  return state;
}
