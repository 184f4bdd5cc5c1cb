import { expect } from "vitest";
import { eventually } from "../../support/stage.ts";
import type { Client, RequestOptions } from "../client.ts";
import { row } from "../row.ts";

/** Who answered some requests in turn, each name once. */
async function answering(client: Client, options?: RequestOptions, path = "/") {
  const names = new Set();
  for (let sent = 0; sent < 6; sent++) names.add(await client.outcome(path, options));
  return [...names].sort();
}

export default [
  row({
    name: "session-cookie",
    recipe: "Keep a session on one Pod",
    pods: 3,
    async check(client) {
      const { backend, headers } = await client.request();
      const [cookie, ...attributes] = headers["set-cookie"][0].split("; ");
      expect(attributes).toEqual([
        "Max-Age=3600",
        "Path=/",
        ...(client.scheme === "https" ? ["Secure"] : []),
        "HttpOnly",
      ]);
      expect(headers["x-bulkhead-upstream"]).toBeUndefined();
      const inSession = { headers: { cookie: `theme=dark; ${cookie}` } };
      expect(await answering(client, inSession)).toEqual([backend]);
      expect((await client.request("/", inSession)).headers["set-cookie"]).toBeUndefined();
      expect(await answering(client)).toHaveLength(3);
    },
    broken: {
      spec: { sessionPersistence: { cookie: { path: "/; Domain=example.com" } } },
      fails: "left out",
      says: /cookie\.path/,
    },
  }),
  row({
    name: "session-header",
    spec: { sessionPersistence: { type: "Header", header: { name: "X-Session" } } },
    pods: 3,
    async check(client) {
      const { backend, headers } = await client.request();
      expect(await answering(client, { headers: { "x-session": headers["x-session"] } })).toEqual([backend]);
    },
    broken: {
      spec: { sessionPersistence: { type: "Header", header: { name: "Content-Length" } } },
      fails: "left out",
      says: /header\.name/,
    },
  }),
  row({
    name: "hashing",
    recipe: "Choose how Pods are balanced",
    pods: 3,
    async check(client) {
      for (const user of ["alice", "bob"])
        expect(await answering(client, { headers: { "x-user": user } })).toEqual([
          expect.stringMatching(/^app/),
        ]);
    },
    broken: {
      spec: { loadBalancerPolicy: { strategy: "Fastest" } },
      fails: "left out",
      says: /RoundRobin is used/,
    },
  }),
  row({
    name: "health-check",
    recipe: "Probe each Pod",
    pods: 2,
    setUp: async ({ pods }) => Object.assign(pods[1], { health: 500 }),
    check: (client) => eventually(async () => expect(await answering(client)).toEqual(["app"])),
    broken: { spec: { healthCheckPolicy: { path: "" } }, fails: "left out", says: /healthCheckPolicy\.path/ },
  }),
  row({
    name: "outliers",
    recipe: "Avoid failing Pods",
    replace: () => ({ "30s": "10m" }),
    pods: 2,
    setUp: async ({ pods }) => Object.assign(pods[1], { health: 500 }),
    async check(client) {
      await eventually(async () => expect(await answering(client, {}, "/healthz")).toEqual([200]));
      expect(await answering(client)).toEqual(["app"]);
    },
    broken: {
      spec: { outlierDetection: { baseEjectionTime: "1ms" } },
      fails: "left out",
      says: /baseEjectionTime/,
    },
  }),
];
