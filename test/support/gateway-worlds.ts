/* Random small clusters of Gateway API objects, which often meet, clash and miss each other. */
import fc from "fast-check";
import { createCa } from "../../src/pki/issue.ts";
import {
  backendTlsPolicy,
  caConfigMap,
  gateway,
  gatewayClass,
  gatewayObject,
  parameters,
  parametersRef,
  parent,
  referenceGrant,
} from "../cluster/gateway-objects.ts";
import { anyObject, keyAmong, NAMESPACES, sometimes, supportIn } from "./worlds.ts";

const one = fc.constantFrom;
const ca = await createCa("backends");
const GATEWAYS = ["a/g", "b/g"];
const hostname = one("one.test", "two.test", "*.test", "x.one.test", "*.one.test");
const chosen = one(
  { from: "All" },
  { from: "All" },
  { from: "Same" },
  { from: "Selector", selector: { matchLabels: { tier: "web" } } },
);

const listeners = fc
  .array(
    fc.record({
      kind: one(
        ["HTTP", 80],
        ["HTTP", 80],
        ["HTTPS", 443],
        ["HTTPS", 443],
        ["TLS", 443],
        ["TCP", 9000],
        ["UDP", 9000],
        ["TCP", 80],
      ),
      hostname: sometimes(hostname, 2),
      namespaces: chosen,
      tls: fc.record({
        mode: one("Terminate", "Passthrough"),
        certificateRefs: one([{ name: "tls" }], [{ name: "tls", namespace: "a" }]),
      }),
    }),
    { minLength: 1, maxLength: 4 },
  )
  .map((all) =>
    all.map(({ kind: [protocol, port], hostname, namespaces, tls }, index) => ({
      name: `l${index}`,
      protocol,
      port,
      allowedRoutes: { namespaces },
      ...(port !== 9000 && { hostname }),
      ...(port === 443 && { tls }),
    })),
  );

const caRefs = [{ group: "", kind: "ConfigMap", name: "ca" }];
const gatewaySpec = fc.record({
  gatewayClassName: one("bulkhead", "bulkhead", "bulkhead", "other"),
  listeners,
  allowedListeners: fc.record({ namespaces: chosen }),
  infrastructure: sometimes(fc.constant({ parametersRef: parametersRef("p") }), 4),
  tls: sometimes(
    one(
      { frontend: { default: { validation: { caCertificateRefs: caRefs } } } },
      { backend: { clientCertificateRef: { name: "tls" } } },
    ),
  ),
});

const backendRef = fc.record({
  name: one("s", "t"),
  namespace: sometimes(one(...NAMESPACES)),
  port: fc.constant(80),
  weight: one(0, 1, 1, 3),
});
const filter = one(
  { type: "URLRewrite", urlRewrite: { path: { type: "ReplacePrefixMatch", replacePrefixMatch: "/" } } },
  { type: "RequestRedirect", requestRedirect: { scheme: "https" } },
  { type: "RequestMirror", requestMirror: { backendRef: { name: "t", port: 80 } } },
  { type: "ExtensionRef", extensionRef: { group: "x", kind: "Y", name: "z" } },
);
const path = one(
  { value: "/" },
  { value: "/x" },
  { type: "Exact", value: "/x" },
  { type: "RegularExpression", value: "(" },
);
const backendRefs = fc.array(backendRef, { maxLength: 2 });
const httpRule = fc.record({
  matches: fc.array(fc.record({ path }), { maxLength: 2 }),
  filters: sometimes(fc.tuple(filter)),
  backendRefs,
});
const parentRef = fc.oneof(
  {
    arbitrary: fc
      .tuple(one(...GATEWAYS), sometimes(one("l0", "l1")))
      .map(([key, sectionName]) => parent(key, { sectionName })),
    weight: 3,
  },
  keyAmong(["set"]).map((key) => parent(key, { kind: "ListenerSet" })),
);

function withMetadata(kind, key, spec) {
  const metadata = fc.record({
    creationTimestamp: one("2024-01-01T00:00:00Z", "2025-01-01T00:00:00Z"),
    generation: one(1, 2),
    annotations: sometimes(fc.constant({ "bulkhead.dev/on-invalid": "FallBack" })),
  });
  return fc
    .tuple(key, spec, metadata)
    .map(([name, fields, more]) =>
      JSON.parse(JSON.stringify(gatewayObject(kind, name, fields, { ...more, uid: `${kind}-${name}` }))),
    );
}

function routeOf(kind, rule) {
  const spec = fc.record({
    parentRefs: fc.array(parentRef, { minLength: 1, maxLength: 2 }),
    hostnames: fc.array(hostname, { maxLength: /TCP|UDP/.test(kind) ? 0 : 2 }),
    rules: fc.array(rule, { minLength: 1, maxLength: kind === "HTTPRoute" ? 3 : 1 }),
  });
  return withMetadata(kind, keyAmong(["p", "q"]), spec);
}

const anyRoute = fc.oneof(
  { arbitrary: routeOf("HTTPRoute", httpRule), weight: 4 },
  ...["GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"].map((kind) =>
    routeOf(kind, fc.record({ backendRefs })),
  ),
);

/** Any one object, to be applied over whatever has its name. HTTPProxies are among them, for the Gateway that shares their Envoys. */
export const anyGatewayObject = fc.oneof(
  { arbitrary: anyRoute, weight: 4 },
  { arbitrary: anyObject, weight: 3 },
  { arbitrary: withMetadata("Gateway", one(...GATEWAYS), gatewaySpec), weight: 2 },
  {
    arbitrary: withMetadata(
      "ListenerSet",
      keyAmong(["set"]),
      fc.record({ parentRef: one(...GATEWAYS.map((key) => parent(key))), listeners }),
    ),
    weight: 2,
  },
  fc
    .tuple(keyAmong(["grant"]), one("HTTPRoute", "Gateway"), one(...NAMESPACES), one("Service", "Secret"))
    .map((parts) => referenceGrant(...parts)),
  keyAmong(["s"]).map((key) => backendTlsPolicy(key, "ca", "s.test")),
  fc.tuple(keyAmong(["ca"]), one(ca, { certificate: "junk" })).map((parts) => caConfigMap(...parts)),
  fc.tuple(keyAmong(["p"]), one(1, -1)).map(([key, replicas]) => parameters(key, { replicas })),
  one(
    gatewayClass("bulkhead"),
    gatewayClass("bulkhead", parameters("a/p", {})),
    gatewayClass("other", undefined, "example.com/other"),
  ),
);

/** A cluster in which most things resolve. */
export const gatewayTree = fc
  .tuple(fc.array(anyRoute, { minLength: 3, maxLength: 6 }), listeners, listeners)
  .map(([routes, ...ofGateways]) => ({
    recorded: routes,
    support: [
      gatewayClass("bulkhead"),
      ...GATEWAYS.map((key, index) =>
        gateway(key, { listeners: ofGateways[index], allowedListeners: { namespaces: { from: "All" } } }),
      ),
      ...NAMESPACES.flatMap((namespace) => [...supportIn(namespace), caConfigMap(`${namespace}/ca`, ca)]),
    ],
  }));

/** Edits of every kind, in which what would attach to the Gateway a/g attaches to this one. */
export function editsBeside(gatewayKey: string) {
  const [from, to] = ["a/g", gatewayKey].map((key) => JSON.stringify(parent(key)).slice(1, -1));
  const retargeted = (object) =>
    object.spec ? { ...object, spec: JSON.parse(JSON.stringify(object.spec).replaceAll(from, to)) } : object;
  return fc.record({
    object: fc
      .oneof(anyObject, anyGatewayObject)
      .filter(({ kind }) => kind !== "GatewayClass")
      .map(retargeted),
    isDeletion: one(false, false, false, true),
  });
}

/** Returns whether the API server accepted it. A Namespace is never deleted, since nothing here would finish that. */
export async function applyIfValid({ api }, { object, isDeletion }): Promise<boolean> {
  const { uid: _uid, generation: _generation, creationTimestamp: _time, ...metadata } = object.metadata;
  const call =
    isDeletion && object.kind !== "Namespace" ? api.delete(object) : api.apply({ ...object, metadata });
  return call.then(
    () => true,
    () => false,
  );
}
