/* Requests that `Gate` cannot make. */
import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import type { Client } from "./client.ts";

export function portOf({ gate, scheme }: Client): number {
  return gate.ports[scheme];
}

/** Sends so many bytes over a websocket, and returns how many came back before it closed. */
export async function echoOverWebsocket(client: Client, bytes: number): Promise<number> {
  const request = (client.scheme === "https" ? https : http).request({
    host: client.gate.address,
    port: portOf(client),
    servername: client.host,
    rejectUnauthorized: false,
    agent: false,
    headers: { host: client.host, connection: "upgrade", upgrade: "websocket" },
  });
  request.on("response", ({ statusCode }) => request.destroy(new Error(`the upgrade got ${statusCode}`)));
  const [, socket] = await once(request.end(), "upgrade");
  socket.write(Buffer.alloc(bytes));
  let received = 0;
  for await (const chunk of socket) {
    received += chunk.length;
    if (received >= bytes) break;
  }
  return received;
}
