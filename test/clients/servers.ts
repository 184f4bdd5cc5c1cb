/* A websocket server and a gRPC server, each of which echoes. */
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { promisify } from "node:util";
import { Metadata, Server, ServerCredentials, status } from "@grpc/grpc-js";
import { WebSocketServer } from "ws";
import { type BackendKind, PORTS } from "./targets.ts";

export const websocketServer: BackendKind = {
  async start(address, { certificate: cert, key }) {
    for (const [port, server] of [
      [PORTS.http, createServer()],
      [PORTS.https, createSecureServer({ cert, key })],
    ] as const) {
      new WebSocketServer({ server, perMessageDeflate: true }).on("connection", (socket) =>
        socket.on("message", (data, binary) =>
          String(data) === "bye" ? socket.close(4000, "as you asked") : socket.send(data, { binary }),
        ),
      );
      await once(server.listen(port, address).unref(), "listening");
    }
  },
};

function method(name: string, requestStream: boolean, responseStream: boolean) {
  const [serialize, deserialize] = [(text: string) => Buffer.from(text), String];
  return {
    path: `/demo.Echo/${name}`,
    requestStream,
    responseStream,
    requestSerialize: serialize,
    responseSerialize: serialize,
    requestDeserialize: deserialize,
    responseDeserialize: deserialize,
  };
}

/** Its messages are plain text, which gRPC carries as well as protobuf. */
export const ECHO = {
  unary: method("Unary", false, false),
  split: method("Split", false, true),
  join: method("Join", true, false),
  chat: method("Chat", true, true),
};

const echo = {
  unary({ request }, answer) {
    const metadata = Metadata.fromHttp2Headers({ "x-reason": "on-purpose" });
    if (request === "fail") answer({ code: status.FAILED_PRECONDITION, details: "100% as asked", metadata });
    else answer(null, request);
  },
  split(call) {
    for (const word of call.request.split(" ")) call.write(word);
    call.end();
  },
  join: async (call, answer) => answer(null, (await call.toArray()).join(" ")),
  chat: (call) => call.on("data", (word) => call.write(word.toUpperCase())).on("end", () => call.end()),
};

export const grpcServer: BackendKind = {
  appProtocol: "kubernetes.io/h2c",
  routeKinds: ["HTTPRoute", "GRPCRoute"],
  async start(address, { certificate, key }) {
    const server = new Server();
    server.addService(ECHO, echo);
    const pair = { cert_chain: Buffer.from(certificate), private_key: Buffer.from(key) };
    const bind = promisify(server.bindAsync.bind(server));
    await bind(`${address}:${PORTS.http}`, ServerCredentials.createInsecure());
    await bind(`${address}:${PORTS.https}`, ServerCredentials.createSsl(null, [pair]));
  },
};
