import { expect } from "vitest";
import { row } from "../row.ts";

export default [
  row({
    name: "direct-response",
    recipe: "Answer without a backend",
    async check(client) {
      expect(await client.request("/")).toMatchObject({
        status: 503,
        body: "Back at noon",
        backend: undefined,
      });
    },
    broken: {
      spec: {
        directResponsePolicy: { statusCode: 200 },
        ipAllowPolicy: [{ source: "Peer", cidr: "office" }],
      },
      fails: "closed",
      says: /ipAllowPolicy/,
    },
  }),
  row({
    name: "uncompressed",
    recipe: "Switch off compression",
    async check(client) {
      const { status, headers } = await client.request("/", { headers: { "accept-encoding": "gzip" } });
      expect([status, headers["content-encoding"]]).toEqual([200, undefined]);
    },
    broken: [],
  }),
  // test/ingress-nginx/migrated.test.ts tries it on redirects.
  row({
    name: "slash-only-in-redirects",
    spec: { stripTrailingSlashInRedirects: true },
    check: async (client) => expect(JSON.stringify(await client.seen("/dir/"))).toContain('"/dir/"'),
    broken: [],
  }),
];
