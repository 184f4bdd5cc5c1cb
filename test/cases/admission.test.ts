/* What `check` reports from the CRDs' schemas and rules. test/inspect/admission.test.ts compares it with the API server. */
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { admit } from "../../src/inspect/admission/index.ts";
import { readText } from "../../src/inspect/manifests/index.ts";
import { GROUP, gateway, gatewayRoute, httpRoute, listener, rule } from "../cluster/gateway-objects.ts";
import { root, route, service } from "../cluster/objects.ts";
import { asYaml } from "../support/files.ts";

function errorsOf(...objects: object[]): string[] {
  const { findings } = admit(readText(asYaml(...objects), "in.yaml").manifests, "default");
  return findings.map(({ field, message }) => `${field}: ${message}`);
}

// It must stay the first test of the file.
test("the CEL library is not loaded until an object has a rule to evaluate", () => {
  const isLoaded = () =>
    Object.keys(createRequire(import.meta.url).cache).some((path) => path.includes("cel-js"));
  expect(errorsOf(service("web/a"), root("web/site", "site.test", { routes: [route("/", "a")] }))).toEqual(
    [],
  );
  expect(isLoaded()).toBe(false);
  expect(errorsOf(gateway("web/edge"))).toEqual([]);
  expect(isLoaded()).toBe(true);
});

test("a rule about all the items of a list names the item that breaks it", () => {
  const listeners = [80, 81, 82, 83, 84].map((port) => listener("HTTP", port));
  const errorsWith = (index: number, fields: object) =>
    errorsOf(gateway("web/edge", { listeners: listeners.with(index, { ...listeners[index], ...fields }) }));
  for (const index of listeners.keys())
    expect(errorsWith(index, { protocol: "TLS" })).toEqual([
      `spec.listeners[${index}]: tls mode must be set for protocol TLS`,
    ]);
  expect(errorsWith(3, { port: 80 })).toEqual([
    "spec.listeners[3]: Combination of port, protocol and hostname must be unique for each listener",
  ]);
});

test("a rule about all the keys of a map names the key that breaks it", () => {
  const labels = { a: "x", "-b": "x", c: "x" };
  expect(errorsOf(gateway("web/edge", { infrastructure: { labels } }))).toEqual([
    expect.stringMatching(/^spec\.infrastructure\.labels\W+-b\W*: Label keys must be/),
  ]);
});

test("the rules of our own CRDs are evaluated", () => {
  const validation = { caSecret: "ca", subjectName: "a", subjectNames: ["b", "a"] };
  const routes = [{ services: [{ name: "a", port: 80, validation }] }];
  expect(errorsOf(root("web/site", "site.test", { routes }))).toEqual([
    "spec.routes[0].services[0].validation: the first of subjectNames must be the same as subjectName",
  ]);
});

test("a pattern or a format is explained in words", () => {
  expect(
    errorsOf(
      httpRoute("web/a", "web/edge", "a.test", [rule("/", "a", { timeouts: { request: "1 day" } })]),
      gateway("web/edge", { addresses: [{ value: "a.test" }] }),
    ),
  ).toEqual([
    "spec.rules[0].timeouts.request: must be a duration, such as 1m30s",
    "spec.addresses[0]: has a value that must be an IPv4 address, or must be an IPv6 address",
  ]);
});

test("an older version has its own schema, or v1's if the CRD no longer lists it", () => {
  const older = (object) => ({ ...object, apiVersion: `${GROUP}/v1alpha2` });
  const spec = { rules: [{ backendRefs: [{ name: "a", port: 443 }] }] };
  const tlsRoute = gatewayRoute("TLSRoute", "web/a", "web/edge", spec);
  expect(errorsOf(tlsRoute)).toEqual(["spec.hostnames: is required"]);
  expect(errorsOf(older(tlsRoute))).toEqual([]);
  expect(errorsOf(older(gatewayRoute("GRPCRoute", "web/a", "web/edge", { rule: [] })))).toEqual([
    "spec.rule: is not a known field",
  ]);
});

test("a list that is too long gets no rule evaluated, and its surplus items are not validated", () => {
  const parentRefs = [...Array(100).fill({ name: "edge" }), { name: 1 }];
  expect(errorsOf(gatewayRoute("HTTPRoute", "web/a", "web/edge", { parentRefs }))).toEqual([
    "spec.parentRefs: must have at most 32 items",
  ]);
});
