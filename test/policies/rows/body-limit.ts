import { once } from "node:events";
import { connect } from "node:http2";
import { expect } from "vitest";
import type { Client } from "../client.ts";
import { row } from "../row.ts";
import { echoOverWebsocket, portOf } from "../streams.ts";

const LIMIT = 8192;
/** An earlier Envoy does not count the frame that ends a request. */
const HTTP2_FRAME = 16_384;
/** The backend answers without reading the body, and must not be quicker than the 413. */
const SLOWLY = "/?delay=15000";

function post(bytes: number, headers: object = {}) {
  return { method: "POST", body: "x".repeat(bytes), headers: { ...headers } };
}

/** With no Content-Length. */
async function overHttp2(client: Client, path: string, bytes: number): Promise<number> {
  const { scheme, gate, host } = client;
  const session = connect(`${scheme}://${gate.address}:${portOf(client)}`, {
    servername: host,
    rejectUnauthorized: false,
  });
  const stream = session.request({ ":method": "POST", ":authority": host, ":path": path });
  const [headers] = await once(stream.end(Buffer.alloc(bytes)), "response");
  session.destroy();
  return headers[":status"];
}

export default [
  row({
    name: "body-limit",
    recipe: "Limit the size of requests",
    replace: () => ({ "10Mi": "8Ki" }),
    spec: (_, recipe) => ({ ...recipe, enableWebsockets: true }),
    async check(client) {
      const chunked = { "transfer-encoding": "chunked" };
      expect(await client.outcome("/")).toBe("app");
      expect(await client.outcome("/", post(LIMIT))).toBe("app");
      expect(await client.outcome("/", post(LIMIT, chunked))).toBe("app");
      expect(await overHttp2(client, "/", LIMIT)).toBe(200);

      expect(await client.outcome(SLOWLY, post(LIMIT + 1))).toBe(413);
      expect(await client.outcome(SLOWLY, post(LIMIT + 1, chunked))).toBe(413);
      const uncounted = client.version.startsWith("1.40") ? 0 : HTTP2_FRAME;
      expect(await overHttp2(client, SLOWLY, LIMIT + uncounted + 1)).toBe(413);
      const noUpgrade = { ...chunked, upgrade: "websocket" };
      expect(await client.outcome(SLOWLY, post(LIMIT + 1, noUpgrade))).toBe(413);

      expect(await echoOverWebsocket(client, 4 * LIMIT)).toBe(4 * LIMIT);
    },
    broken: {
      spec: { maxRequestBodySize: "10m" },
      fails: "left out",
      says: /maxRequestBodySize.*is not a size/,
      request: () => post(LIMIT + 1),
    },
  }),
];
