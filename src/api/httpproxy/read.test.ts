import { expect, test } from "vitest";
import { finish } from "../../incremental/index.ts";
import { readHTTPProxy, readHTTPProxyInSteps } from "./read.ts";

const withSpec = (spec) => readHTTPProxy({ metadata: { namespace: "shop", name: "web" }, spec });

test("keeps nothing that an irrelevant edit changes", () => {
  const metadata = { namespace: "shop", name: "web", uid: "u", generation: 3 };
  const creationTimestamp = "2026-01-02T03:04:05Z";
  const ours = { "projectcontour.io/a": "1", "bulkhead.dev/b": "2", "kubernetes.io/ingress.class": "" };
  const proxy = readHTTPProxy({
    metadata: {
      ...metadata,
      creationTimestamp,
      resourceVersion: "9",
      managedFields: [{}],
      labels: { app: "web" },
      annotations: { ...ours, "kubectl.kubernetes.io/last-applied-configuration": "{}" },
    },
    spec: { virtualhost: { fqdn: "a.test" }, unknown: 1 },
    status: { currentStatus: "valid" },
  });
  expect(proxy).toStrictEqual({
    metadata: { ...metadata, creationTimestamp, annotations: ours },
    spec: { virtualhost: { fqdn: "a.test" } },
    unreadable: [],
  });
});

test("takes null as absent, and fills defaults as the API server would", () => {
  const route = { services: null, retryPolicy: { count: null }, requestRedirectPolicy: {} };
  expect(withSpec({ virtualhost: null, routes: [route] }).spec).toStrictEqual({
    routes: [{ retryPolicy: { count: 1 }, requestRedirectPolicy: { statusCode: 302 } }],
  });
});

test("leaves patterns and bounds to those who use the field", () => {
  const spec = {
    virtualhost: { fqdn: "Not A Host" },
    routes: [
      {
        services: [{ name: "", port: 70_000, weight: 2 ** 63 }],
        timeoutPolicy: { response: `${"ms".repeat(100)}!` },
      },
    ],
  };
  expect(withSpec(spec)).toMatchObject({ spec, unreadable: [] });
});

test("says every place where the shape is wrong, and keeps only the identity", () => {
  const { spec, unreadable } = withSpec({
    ingressClassName: "edge",
    virtualhost: { fqdn: "a.test", tls: { secretName: "cert", passthrough: "yes" } },
    routes: [null, { services: [{ port: 1.5, protocol: "h3" }] }],
    includes: {},
  });
  expect(spec).toStrictEqual({ ingressClassName: "edge", virtualhost: { fqdn: "a.test", tls: {} } });
  expect(unreadable).toEqual([
    { at: ["spec", "virtualhost", "tls", "passthrough"], message: "must be true or false" },
    { at: ["spec", "routes", 0], message: "must be an object" },
    { at: ["spec", "routes", 1, "services", 0, "name"], message: "is required" },
    { at: ["spec", "routes", 1, "services", 0, "port"], message: "must be a whole number" },
    { at: ["spec", "routes", 1, "services", 0, "protocol"], message: "must be one of h2, h2c, tls" },
    { at: ["spec", "includes"], message: "must be a list" },
  ]);
});

test("an unreadable child does not become a root, nor a plain host a TLS one", () => {
  expect(withSpec({ routes: 1 }).spec).toStrictEqual({});
  expect(withSpec({ routes: 1, virtualhost: { fqdn: "a.test", tls: null } }).spec).toStrictEqual({
    virtualhost: { fqdn: "a.test" },
  });
});

test("a missing spec is unreadable", () => {
  expect(withSpec(null).unreadable).toEqual([{ at: ["spec"], message: "is required" }]);
});

test("an unknown field may be nested to any depth", () => {
  const unknown = JSON.parse(`${"[".repeat(50_000)}${"]".repeat(50_000)}`);
  expect(withSpec({ unknown })).toMatchObject({ spec: {}, unreadable: [] });
});

test.for([
  { name: "app", port: 80 },
  { name: "app", port: "http" },
])("a long spec that ends in %j reads the same in steps", (last) => {
  const routes = Array.from({ length: 4000 }, (_, n) => ({
    services: [n < 3999 ? { name: `app-${n}`, port: 80 } : last],
  }));
  const raw = {
    metadata: { name: "a" },
    spec: { virtualhost: { fqdn: "a.test" }, routes, includes: [{ name: "b" }] },
  };
  expect([...readHTTPProxyInSteps(raw)].length).toBeGreaterThan(2);
  expect(JSON.stringify(finish(readHTTPProxyInSteps(raw)))).toBe(JSON.stringify(readHTTPProxy(raw)));
});
