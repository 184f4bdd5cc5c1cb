import { expect } from "vitest";
import { POD_NETWORK } from "../../cluster/sandbox.ts";
import { startRateLimiter } from "../../servers/real.ts";
import type { Client, RequestOptions } from "../client.ts";
import { row } from "../row.ts";

const from = (last: number) => ({ localAddress: `${POD_NETWORK}.200.${last}` });
const as = (user: string) => ({ headers: { "x-user": user } });
const TWO = { requests: 2, unit: "hour" };

async function thrice(client: Client, options?: RequestOptions) {
  const send = () => client.outcome("/", options);
  return [await send(), await send(), await send()];
}

const LIMITED = ["app", "app", 429];

export default [
  row({
    name: "local-limit",
    spec: {
      rateLimitPolicy: { local: { ...TWO, responseHeadersToAdd: [{ name: "retry-after", value: "60" }] } },
    },
    async check(client) {
      expect(await thrice(client)).toEqual(LIMITED);
      expect(await client.request("/", from(1))).toMatchObject({
        status: 429,
        headers: { "retry-after": "60" },
      });
    },
    broken: {
      spec: { rateLimitPolicy: { local: { ...TWO, responseStatusCode: 599 } } },
      fails: "closed",
      says: /responseStatusCode/,
    },
  }),
  row({
    name: "limit-by-address",
    recipe: "Limit each client's rate",
    replace: () => ({ "requests: 100": "requests: 2", minute: "hour", "192.0.2.0/24": from(3).localAddress }),
    async check(client) {
      expect(await thrice(client, from(1))).toEqual(LIMITED);
      expect(await client.outcome("/", { ...from(1), headers: { "x-forwarded-for": "192.0.2.1" } })).toBe(
        429,
      );
      expect(await thrice(client, from(2))).toEqual(LIMITED);
      expect(await thrice(client, from(3))).toEqual(["app", "app", "app"]);
    },
    broken: {
      spec: { rateLimitPolicy: { local: { ...TWO, perClient: { exemptCIDRs: ["office"] } } } },
      fails: "closed",
      says: /exemptCIDRs\[0\]/,
    },
  }),
  row({
    name: "limit-by-header",
    spec: { rateLimitPolicy: { local: { ...TWO, perClient: { headerName: "X-User" } } } },
    async check(client) {
      expect(await thrice(client, as("alice"))).toEqual(LIMITED);
      expect(await thrice(client, as("bob"))).toEqual(LIMITED);
      expect(await thrice(client)).toEqual(LIMITED);
      expect(await client.outcome("/", as("x".repeat(257)))).toBe(429);
    },
    broken: {
      spec: { rateLimitPolicy: { local: { ...TWO, perClient: { headerName: "a b" } } } },
      fails: "closed",
      says: /headerName/,
    },
  }),
  row({
    name: "global-limit",
    recipe: "Limit the rate across all Envoys",
    async setUp({ cluster, key, configure, onStop }) {
      const descriptors = [{ key: "user", rate_limit: { unit: "day", requests_per_unit: 2 } }];
      const limiter = await startRateLimiter(cluster, key("limiter"), { domain: "edge", descriptors });
      onStop(limiter.stop);
      configure({
        rateLimitService: { extensionService: key("limiter"), domain: "edge", coverGateways: true },
      });
    },
    check: async (client) => expect(await thrice(client, as(client.id))).toEqual(LIMITED),
    broken: {
      spec: { rateLimitPolicy: { global: { descriptors: [{ entries: [{}] }] } } },
      fails: "closed",
      says: /entries\[0\]/,
    },
  }),
];
