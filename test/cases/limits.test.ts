/* The limits that bound what a tenant can make Envoy spend. Namespace `free` is exempt from each. */
import { expect, test } from "vitest";
import { parseConfigFile } from "../../src/config/file.ts";
import { defaultSettings, settingsFromFile } from "../../src/config/index.ts";
import { createCa, issueCertificate } from "../../src/pki/issue.ts";
import {
  gateway,
  gatewayClass,
  httpRoute,
  parameters,
  parametersRef,
  rule,
} from "../cluster/gateway-objects.ts";
import { extensionService, route, service, site, tlsSecret } from "../cluster/objects.ts";
import { Offline } from "../support/offline.ts";

const pair = await issueCertificate(await createCa("ca"), { dnsNames: ["a.test"] });
const hostOf = (offline) =>
  [...offline.pipeline.model.hosts.entries()].find(([, { name }]) => name === "a.test")[1];
const routeOf = (offline) => hostOf(offline).routes[0];
const proxy = (ns, host, fields = {}) =>
  site(`${ns}/p`, "a.test", { tls: { secretName: "tls" }, ...host }, [route("/", "a", fields)]);
const jwt = (more) => ({
  jwtProviders: [{ name: "p", default: true, remoteJWKS: { uri: "https://keys.test", ...more } }],
});
const mirror = { type: "RequestMirror", requestMirror: { backendRef: { name: "a", port: 80 } } };
const counted = (name, max) => ({ strict: { [name]: { max } }, exempt: { [name]: { max: 1e9 } } });
const timed = (name, min) => ({
  strict: { timeouts: { [name]: { min } } },
  exempt: { timeouts: { [name]: { max: "infinity" } } },
});
const feature = (name) => ({
  strict: { features: { [name]: "deny" } },
  exempt: { features: { [name]: "allow" } },
});

test.for([
  {
    name: "the body that an authorization server sees",
    ...counted("authorizationBodyBytes", 4096),
    objects: (ns) => [
      extensionService(`${ns}/a`),
      proxy(ns, {
        authorization: { extensionRef: { name: "a" }, withRequestBody: { maxRequestBytes: 1e8 } },
      }),
    ],
    read: (offline) => hostOf(offline).https.chainPolicy.extAuthServer.body.maxRequestBytes,
    values: [1e8, 4096],
  },
  {
    name: "another namespace's ExtensionService",
    ...feature("crossNamespaceExtensionService"),
    objects: (ns) => [
      service("other/a"),
      extensionService("other/a"),
      proxy(ns, { authorization: { extensionRef: { namespace: "other", name: "a" } } }),
    ],
    read: (offline) => routeOf(offline).action.status,
    values: [undefined, 503],
  },
  {
    name: "a remote JWKS",
    ...feature("remoteJWKS"),
    objects: (ns) => [proxy(ns, jwt({}))],
    read: (offline) => routeOf(offline).action.status,
    values: [undefined, 503],
  },
  {
    name: "how long a JWKS is kept",
    ...timed("jwksCache", "1m"),
    objects: (ns) => [proxy(ns, jwt({ cacheDuration: "1ms" }))],
    read: (offline) => hostOf(offline).https.chainPolicy.jwtProviders[0].jwks.cacheDuration,
    values: [1, 60_000],
  },
  {
    name: "the time between probes",
    ...timed("healthCheckInterval", "5s"),
    objects: (ns) => [proxy(ns, {}, { healthCheckPolicy: { path: "/", intervalSeconds: 1 } })],
    read: (offline) => routeOf(offline).action.backends[0].upstream.balancing.healthCheck.interval,
    values: [1000, 5000],
  },
  {
    name: "a Service's circuit breakers",
    ...counted("circuitBreakers", 2000),
    objects: (ns) => [
      service(`${ns}/a`, 80, { annotations: { "projectcontour.io/max-connections": "900000" } }),
      proxy(ns, {}),
    ],
    read: (offline) => routeOf(offline).action.backends[0].upstream.limits.connections,
    values: [900_000, 2000],
  },
  {
    name: "an ExtensionService's circuit breakers",
    ...counted("circuitBreakers", 2000),
    objects: (ns) => [
      extensionService(`${ns}/a`, { circuitBreakerPolicy: { maxRequests: 900_000 } }),
      proxy(ns, { authorization: { extensionRef: { name: "a" } } }),
    ],
    read: (offline) => hostOf(offline).https.chainPolicy.extAuthServer.upstream.limits.requests,
    values: [900_000, 2000],
  },
  {
    name: "internal redirects",
    ...counted("internalRedirects", 3),
    objects: (ns) => [proxy(ns, {}, { internalRedirectPolicy: { maxInternalRedirects: 1000 } })],
    read: (offline) => routeOf(offline).policy.internalRedirect.maxRedirects,
    values: [1000, 3],
  },
  {
    name: "an HTTPProxy's mirror",
    ...counted("mirrors", 0),
    objects: (ns) => [
      proxy(ns, {}, { services: [false, true].map((mirror) => ({ name: "a", port: 80, mirror })) }),
    ],
    read: (offline) => routeOf(offline).policy.mirrors?.length,
    values: [1, undefined],
  },
  {
    name: "an HTTPRoute's mirrors",
    ...counted("mirrors", 1),
    objects: (ns) => [
      gateway(`${ns}/edge`),
      httpRoute(`${ns}/r`, `${ns}/edge`, "a.test", [rule("/", "a", { filters: [mirror, mirror, mirror] })]),
    ],
    read: (offline) => routeOf(offline).policy.mirrors.length,
    values: [3, 1],
  },
  {
    name: "a Gateway's replicas",
    ...counted("gatewayReplicas", 5),
    objects: (ns) => [
      parameters(`${ns}/many`, { replicas: 900 }),
      gateway(`${ns}/edge`, { infrastructure: { parametersRef: parametersRef("many") } }),
    ],
    read: (offline) => [...offline.pipeline.plans.entries()][0][1].parameters.replicas,
    values: [900, 5],
  },
])(
  "$name: free by default, and limited by namespace with a message",
  ({ strict, exempt, objects, read, values }) => {
    const limits = { ...strict, namespaces: { free: exempt } };
    const limited = settingsFromFile(parseConfigFile(JSON.stringify({ limits }), "f"));
    const outcome = (ns, settings) => {
      const all = [
        gatewayClass("bulkhead"),
        service(`${ns}/a`),
        tlsSecret(`${ns}/tls`, pair),
        ...objects(ns),
      ];
      const offline = new Offline(all, settings);
      return [read(offline), JSON.stringify(offline.output().reports).includes("administrator's limits.")];
    };
    expect([outcome("web", defaultSettings), outcome("free", limited), outcome("web", limited)]).toEqual([
      [values[0], false],
      [values[0], false],
      [values[1], true],
    ]);
  },
);
