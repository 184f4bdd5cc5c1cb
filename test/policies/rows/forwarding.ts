import { expect } from "vitest";
import { startCollector } from "../../servers/real.ts";
import { row } from "../row.ts";

const UPGRADE = { headers: { connection: "upgrade", upgrade: "websocket" } };
const ORIGIN = "https://app.example.com";

export default [
  row({
    name: "timeouts-retries",
    recipe: "Set timeouts and retries",
    setUp: async ({ pods }) => pods[0],
    async check(client, pod) {
      expect((await client.seen()).headers["x-envoy-expected-rq-timeout-ms"]).toBe("60000");
      const before = pod.requests;
      expect(await client.outcome("/?status=503")).toBe(503);
      expect(pod.requests - before).toBe(3);
    },
    broken: [
      { spec: { timeoutPolicy: { connect: "1h" } }, fails: "left out", says: /timeoutPolicy\.connect/ },
      {
        spec: { retryPolicy: { retriableStatusCodes: [-1] } },
        fails: "left out",
        says: /retriableStatusCodes/,
      },
    ],
  }),
  row({
    name: "clamped-timeout",
    spec: { timeoutPolicy: { response: "infinity" } },
    setUp: async ({ namespace, configure }) =>
      configure({ limits: { namespaces: { [namespace]: { timeouts: { response: { max: "20ms" } } } } } }),
    check: async (client) => expect(await client.outcome("/?delay=10000")).toBe(504),
    broken: [],
  }),
  row({
    name: "cors",
    recipe: "Allow other origins",
    async check(client) {
      const preflight = {
        method: "OPTIONS",
        headers: { origin: ORIGIN, "access-control-request-method": "PUT" },
      };
      const { headers, backend } = await client.request("/", preflight);
      expect([headers["access-control-allow-origin"], backend]).toEqual([ORIGIN, undefined]);
      const foreign = await client.request("/", { headers: { origin: "https://other.example" } });
      expect(foreign.headers["access-control-allow-origin"]).toBeUndefined();
    },
    broken: {
      spec: { corsPolicy: { allowOrigin: ["("], allowMethods: ["GET"] } },
      fails: "left out",
      says: /allowOrigin\[0\]/,
    },
  }),
  row({
    name: "headers",
    recipe: "Set headers",
    async check(client) {
      const path = "/?header=x-powered-by:php&header=set-cookie:sid=1";
      const { headers, body } = await client.request(path, { headers: { "x-team": "forged" } });
      expect(JSON.parse(body).headers["x-team"]).toBe("shop");
      expect([headers["x-frame-options"], headers["x-powered-by"]]).toEqual(["DENY", undefined]);
      expect(headers["set-cookie"]).toEqual(["sid=1; SameSite=Strict; Secure"]);
    },
    broken: [
      { spec: { requestHeadersPolicy: { remove: ["a b"] } }, fails: "left out", says: /remove\[0\]/ },
      { spec: { cookieRewritePolicies: [{ name: "sid" }] }, fails: "left out", says: /changes nothing/ },
    ],
  }),
  row({
    name: "regex-rewrite",
    recipe: "Rewrite the path",
    async check(client) {
      expect((await client.seen("/users/7/posts?page=2")).path).toBe("/v2/posts/7?page=2");
      expect((await client.seen("/x/users/7/posts")).path).toBe("/x/users/7/posts");
      expect(await client.outcome("/users/7/..%2Fprivate")).toBe(403);
    },
    broken: {
      spec: { pathRewritePolicy: { replaceRegex: { pattern: "/(.*)", replacement: "/$2" } } },
      fails: "left out",
      says: /no such group/,
    },
  }),
  row({
    name: "prefix-rewrite",
    spec: { pathRewritePolicy: { replacePrefix: [{ replacement: "/public" }] } },
    async check(client) {
      expect((await client.seen("/a?b")).path).toBe("/public/a?b");
      expect(await client.outcome("/..%2Fprivate")).toBe(403);
    },
    broken: {
      spec: { pathRewritePolicy: { replacePrefix: [{ replacement: "/../x" }] } },
      fails: "left out",
      says: /replacePrefix\[0\]\.replacement/,
    },
  }),
  row({
    name: "websockets-on",
    spec: { enableWebsockets: true },
    check: async (client) => expect(await client.outcome("/", UPGRADE)).toBe(101),
    broken: [],
  }),
  row({
    name: "websockets-off",
    spec: { enableWebsockets: false },
    check: async (client) => expect(await client.outcome("/", UPGRADE)).toBe(403),
    broken: [],
  }),
  row({
    name: "internal-redirect",
    spec: { internalRedirectPolicy: {} },
    async check(client) {
      expect((await client.seen(`/?status=302&header=location:${client.url("/moved")}`)).path).toBe("/moved");
    },
    broken: {
      spec: { internalRedirectPolicy: { maxInternalRedirects: -1 } },
      fails: "left out",
      says: /negative/,
    },
  }),
  row({
    name: "tracing",
    spec: { tracingPolicy: { overallSampling: "100" } },
    async setUp({ cluster, key, configure, onStop }) {
      onStop((await startCollector(cluster, key("traces"))).stop);
      configure({ tracing: { extensionService: key("traces"), overallSampling: 0, coverGateways: true } });
    },
    check: async (client) => expect((await client.seen()).headers.traceparent).toMatch(/-01$/),
    broken: [],
  }),
  row({
    name: "lua",
    recipe: "Run a script",
    setUp: async ({ namespace, configure }) =>
      configure({ limits: { namespaces: { [namespace]: { features: { lua: "allow" } } } } }),
    async check(client) {
      expect(await client.outcome("/", { headers: { "x-client-version": "1" } })).toBe(410);
      expect(await client.outcome()).toBe("app");
    },
    broken: [],
  }),
  row({
    name: "lua-denied",
    spec: {},
    check: async (client) => expect(await client.outcome()).toBe("app"),
    broken: { spec: { luaPolicy: { script: "-- nothing" } }, fails: "closed", says: /limits\.features\.lua/ },
  }),
];
