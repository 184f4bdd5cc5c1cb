/* Every way to ask for a host name, for tests of who gets it. Each object leads to the Service `app` of its namespace. */
import fc from "fast-check";
import { defaultSettings } from "../../src/config/index.ts";
import { createCa } from "../../src/pki/issue.ts";
import {
  gateway,
  gatewayClass,
  gatewayObject,
  gatewayRoute,
  httpsListener,
  listener,
  parent,
  rule,
} from "../cluster/gateway-objects.ts";
import {
  delegation,
  hostGrant,
  ingress,
  ingressPath,
  labelledNamespace,
  root,
  route,
  service,
  tlsSecret,
} from "../cluster/objects.ts";

const one = fc.constantFrom;
const pair = await createCa("any");
const app = [{ name: "app", port: 80 }];

export function settingsWith(routing = {}, bound = "edge/bound") {
  return {
    ...defaultSettings,
    routing: { ...defaultSettings.routing, fallbackCertificate: undefined, ...routing },
    gateway: { ...defaultSettings.gateway, bound },
  };
}

export function since(year: number, object) {
  return { ...object, metadata: { ...object.metadata, creationTimestamp: `${year}-01-01T00:00:00Z` } };
}

export const teams = (...namespaces: string[]) => [
  gatewayClass("bulkhead"),
  ...namespaces.flatMap((namespace) => [service(`${namespace}/app`), tlsSecret(`${namespace}/tls`, pair)]),
];

/** With HTTP on 80, HTTPS on 443 and TLS passthrough on 8443, open to routes and ListenerSets of every namespace. */
export function sharedGateway(key: string, hostname?: string) {
  const listeners = [
    listener("HTTP", 80, { hostname }),
    httpsListener(hostname, "tls"),
    listener("TLS", 8443, { hostname, tls: { mode: "Passthrough" } }),
  ];
  return gateway(key, { listeners, allowedListeners: { namespaces: { from: "All" } } });
}

/** Each takes the object's key, a hostname or undefined, the Gateway to attach to, and a path. It returns a list of objects. */
export const waysToAsk = {
  root: (key, host, _gateway, path = "/") =>
    host ? [root(key, host, { routes: [route(path, "app")] })] : [],
  "root with TLS": (key, host, _gateway, path = "/") =>
    host
      ? [
          root(key, host, {
            tls: { secretName: "tls" },
            routes: [route(path, "app", { permitInsecure: path === "/" })],
          }),
        ]
      : [],
  tcpproxy: (key, host) =>
    host ? [root(key, host, { tls: { passthrough: true }, tcpproxy: { services: app } })] : [],
  Ingress: (key, host, _gateway, path = "/") => [ingress(key, host, [ingressPath(path, "app")])],
  "Ingress with TLS": (key, host, _gateway, path = "/") =>
    host
      ? [ingress(key, host, [ingressPath(path, "app")], { tls: [{ hosts: [host], secretName: "tls" }] })]
      : [],
  "Ingress with only TLS": (key, host) =>
    host ? [ingress(key, host, [], { rules: [], tls: [{ hosts: [host], secretName: "tls" }] })] : [],
  "default backend": (key) => [
    ingress(key, undefined, [], { rules: [], defaultBackend: ingressPath("/", "app").backend }),
  ],
  HTTPRoute: (key, host, gatewayKey, path = "/") => [
    gatewayRoute("HTTPRoute", key, gatewayKey, { hostnames: host && [host], rules: [rule(path, "app")] }),
  ],
  GRPCRoute: (key, host, gatewayKey) => [
    gatewayRoute("GRPCRoute", key, gatewayKey, { hostnames: host && [host], rules: [{ backendRefs: app }] }),
  ],
  TLSRoute: (key, host, gatewayKey) => [
    gatewayRoute("TLSRoute", key, gatewayKey, { hostnames: host && [host], rules: [{ backendRefs: app }] }),
  ],
  ListenerSet: (key, host, gatewayKey, path = "/") => {
    const parentRefs = [parent(key, { kind: "ListenerSet" })];
    return [
      gatewayObject("ListenerSet", key, {
        parentRef: parent(gatewayKey),
        listeners: sharedGateway(key, host).spec.listeners,
      }),
      gatewayObject("HTTPRoute", key, { parentRefs, rules: [rule(path, "app")] }),
      gatewayObject("TLSRoute", key, { parentRefs, rules: [{ backendRefs: app }] }),
    ];
  },
};

export function usingFallbackCertificate(key: string, host: string) {
  const tls = { secretName: "tls", enableFallbackCertificate: true };
  return [delegation("edge/tls", ["*"]), root(key, host, { tls, routes: [route("/", "app")] })];
}

/** One namespace asks for up to four of these hostnames, each in one way. */
export function askingFor(
  namespace: string,
  hostnames: readonly (string | undefined)[],
  isAllowed = (_way, _host) => true,
) {
  const asking = fc
    .record({
      way: one(...Object.keys(waysToAsk)),
      host: one(...hostnames),
      gatewayKey: one("edge/bound", "edge/own"),
      path: one("/", "/", "/x"),
      year: one(2020, 2024),
    })
    .filter(({ way, host }) => isAllowed(way, host));
  return fc
    .uniqueArray(asking, { maxLength: 4, size: "max", selector: ({ host }) => host })
    .map((all) =>
      all.flatMap(({ way, host, gatewayKey, path, year }, index) =>
        waysToAsk[way](`${namespace}/o${index}`, host, gatewayKey, path).map((object) => since(year, object)),
      ),
    );
}

/** Grants, and the wildcards that they keep off a name, for the clusters of worlds.ts and gateway-worlds.ts. */
export const anyGrantObject = fc.oneof(
  fc
    .tuple(
      one("g", "h"),
      fc.array(
        one("one.test", "ONE.test.", "two.test", "*.test", "x.one.test", "*.one.test", "*", "not a name"),
        { minLength: 1, maxLength: 2 },
      ),
      fc.subarray(["a", "b"]),
      one({}, {}, { namespaceSelector: { matchLabels: { tier: "web" } } }),
    )
    .map((parts) => hostGrant(...parts)),
  fc
    .tuple(
      one("root with TLS", "Ingress", "Ingress with TLS", "default backend"),
      one("a/w", "b/w"),
      one("*.test", "*.one.test"),
    )
    .map(([way, key, host]) => waysToAsk[way](key, host)[0]),
  fc.tuple(one("a", "b"), one("web", "data")).map(([name, tier]) => labelledNamespace(name, { tier })),
);
