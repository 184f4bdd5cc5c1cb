import { expect, test } from "vitest";
import { defaultSettings } from "./defaults.ts";
import { parseConfigFile } from "./file.ts";
import { settingsFromFile } from "./from-file.ts";

const settingsOf = (text) => settingsFromFile(parseConfigFile(text, "f"));

test.for([
  "",
  "# nothing\n",
  "tls:\n  fallback-certificate:\n  envoy-client-certificate:\nenableExternalNameService: false\npolicy: {}\n",
])("a file that asks for nothing gives the defaults: %j", (text) =>
  expect(settingsOf(text)).toEqual(defaultSettings),
);

test("values reach the settings, as people type them", () => {
  const { envoy, status } = settingsOf(`
ingress-status-address: 10.0.0.1, lb.test
disableMergeSlashes: true
tls: {minimum-protocol-version: 1.3}
timeouts: {request-timeout: 1m30s, connection-idle-timeout: infinity, connect-timeout: 0}
`);
  expect(status.addresses).toEqual(["10.0.0.1", "lb.test"]);
  expect(envoy).toMatchObject({
    mergeSlashes: false,
    tls: { minimumVersion: "1.3" },
    timeouts: { request: 90_000, connectionIdle: Infinity, connect: 2000 },
  });
});

test.for([
  ["debgu: true", "f:1: debgu: is not a known key; did you mean debug?"],
  ["num-trusted-hops: 1", "did you mean network.num-trusted-hops?"],
  [
    "debug: true\nglobalExtAuth:\n  failOpen: true",
    "f:2: globalExtAuth: has no effect without extensionService",
  ],
  [
    "gateway:\n  namespace: a",
    "f:2: gateway.namespace: is not a known key; did you mean gateway.gatewayRef.namespace?",
  ],
  [
    "limits:\n  namespaces:\n    a:\n      retrys: {max: 1}",
    "f:4: limits.namespaces.a.retrys: is not a known key; did you mean limits.namespaces.a.retries?",
  ],
  [
    "rateLimitService:\n  extensionService: a/b\n  defaultGlobalRateLimitPolicy:\n    descriptor: []",
    "did you mean rateLimitService.defaultGlobalRateLimitPolicy.descriptors?",
  ],
  ["limits: {timeouts: {response: {min: 1m, max: 1s}}}", "limits.timeouts.response.min: is above max"],
  ["policy: {request-headers: {set: {'a b': c}}}", "policy.request-headers.set.a b: must be a header's name"],
  ["tls: {fallback-certificate: {name: a}}", "tls.fallback-certificate: needs both namespace and name"],
  ["debug: maybe", "f:1: debug: expected boolean"],
  ["tls:\n  cipher-suites:\n  - AES128-SHA\n  - ROT13", "f:4: tls.cipher-suites.1: must be one of"],
  [
    "tls:\n  minimum-protocol-version: '1.3'\n  maximum-protocol-version: '1.2'",
    "f:2: tls.minimum-protocol-version: is above",
  ],
  ["ready: {vanished-wait: 0s}", "must be a duration from 1s to 1h"],
  ["debug: true\ndebug: false", "f:2: Map keys must be unique"],
  ["- debug", "f:1: the file: expected object"],
  ["kind: ConfigMap", "f is a ConfigMap"],
])("%j is refused with its place", ([text, complaint]) => {
  expect(() => settingsOf(text)).toThrow(complaint);
});
