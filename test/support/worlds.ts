/* Random small clusters, with few enough names that objects often meet, clash and miss each other. */
import fc from "fast-check";
import { createCa } from "../../src/pki/issue.ts";
import {
  caSecret,
  delegation,
  endpointSlice,
  extensionService,
  httpProxy,
  ingress,
  ingressPath,
  labelledNamespace,
  service,
  tlsSecret,
} from "../cluster/objects.ts";
import type { Request } from "./offline.ts";

const pairs = [await createCa("one"), await createCa("two")];
const one = fc.constantFrom;
export const sometimes = (arbitrary, oneIn = 3) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: oneIn - 1 }, { arbitrary, weight: 1 });

export const NAMESPACES = ["a", "b"];
export const HOSTS = ["one.test", "two.test"];
export const PROXIES = ["p", "q", "r"];
const SERVICES = ["s", "t"];

export const keyAmong = (names, namespaces = NAMESPACES) =>
  fc.tuple(one(...namespaces), one(...names)).map((parts) => parts.join("/"));
export const prefix = one("/", "/x", "/x/", "/y", "/x/y").map((value) => ({ prefix: value }));
const header = one({ name: "h", exact: "1" }, { name: "h", exact: "2" }, { name: "g", present: true }).map(
  (test) => ({ header: test }),
);
const path = fc.oneof(
  { arbitrary: prefix, weight: 4 },
  one({ exact: "/x" }, { regex: "/[xy]/.*" }, { regex: "/y|/z" }),
);
export const conditions = (paths) => fc.tuple(sometimes(header), paths).map((list) => list.filter(Boolean));

const backend = fc.record({
  name: one(...SERVICES),
  port: fc.constant(80),
  weight: sometimes(one(0, 1, 5)),
  validation: sometimes(fc.constant({ caSecret: "ca", subjectName: "s" }), 8),
});

export const routeSpec = fc.record({
  conditions: conditions(path),
  services: fc.array(backend, { minLength: 1, maxLength: 2 }),
  permitInsecure: sometimes(fc.constant(true)),
  pathRewritePolicy: sometimes(fc.constant({ replacePrefix: [{ replacement: "/new" }] }), 6),
  timeoutPolicy: sometimes(one({ response: "1s" }, { response: "wrong" }), 8),
});

const includeSpec = fc.record({
  name: one(...PROXIES),
  namespace: sometimes(one(...NAMESPACES), 2),
  conditions: conditions(prefix),
});
const tls = sometimes(one({ secretName: "tls" }, { secretName: "a/tls" }));
const metadata = fc.record({
  creationTimestamp: one("2024-01-01T00:00:00Z", "2025-01-01T00:00:00Z"),
  generation: one(1, 2),
  annotations: sometimes(fc.constant({ "bulkhead.dev/on-invalid": "FallBack" })),
});

export function proxyWith(key, virtualhost, more = {}) {
  const spec = fc.record({
    virtualhost,
    routes: fc.array(routeSpec, { maxLength: 3 }),
    includes: fc.array(includeSpec, { maxLength: 2 }),
    ...more,
  });
  return fc
    .tuple(key, spec, metadata)
    .map(([uid, ...rest]) => JSON.parse(JSON.stringify(httpProxy(uid, rest[0], { ...rest[1], uid }))));
}

const rootHost = (fqdn) => fc.record({ fqdn, tls });
export const childOf = (parents) =>
  fc.record({
    from: fc.array(
      parents.map((key) => key.split("/")).map(([namespace, name]) => ({ namespace, name })),
      { minLength: 1, maxLength: 2 },
    ),
  });
const grantee = fc.oneof(
  fc.record({ namespaces: one(["a"], ["b"], ["*"]) }),
  fc.constant({ namespaceSelector: { matchLabels: { tier: "web" } } }),
);
const grant = fc
  .tuple(grantee, conditions(sometimes(prefix, 2)))
  .map(([who, list]) => ({ ...who, conditions: list }));
const anyProxy = proxyWith(
  keyAmong([...PROXIES, "root"]),
  fc.oneof(
    fc.constant(undefined),
    rootHost(one(...HOSTS, "*.test")),
    childOf(keyAmong([...PROXIES, "root", "root", "root"])),
  ),
  { allowChildren: sometimes(fc.array(grant, { maxLength: 2 }), 2) },
);

const filter = sometimes(
  one("10.0.0.0/8", "wrong").map((cidr) => [{ source: "Peer", cidr }]),
  4,
);
const protectedRoute = fc
  .tuple(
    routeSpec,
    fc.record({
      ipAllowPolicy: filter,
      authPolicy: sometimes(one({ disabled: true }, { context: { a: "1" } })),
      jwtVerificationPolicy: sometimes(one({ disabled: true }, { require: "p" }), 6),
      healthCheckPolicy: sometimes(fc.constant({ path: "/" }), 6),
    }),
  )
  .map(([plain, policies]) => ({ ...plain, ...policies }));
const protectedHost = fc.record({
  fqdn: one(...HOSTS),
  tls: one(
    undefined,
    { secretName: "tls" },
    { passthrough: true },
    { secretName: "tls", clientValidation: { caSecret: "ca" } },
  ),
  ipDenyPolicy: filter,
  authorization: sometimes(
    one(...SERVICES).map((name) => ({ extensionRef: { name } })),
    2,
  ),
  jwtProviders: sometimes(
    fc.constant([{ name: "p", default: true, remoteJWKS: { uri: "https://keys.test" } }]),
  ),
});
const protectedProxy = proxyWith(keyAmong([...PROXIES, "root"]), sometimes(protectedHost, 2), {
  routes: fc.array(protectedRoute, { maxLength: 3 }),
  tcpproxy: sometimes(
    fc.oneof(
      fc.record({ services: fc.tuple(backend) }),
      fc.record({ include: fc.record({ name: one(...PROXIES) }) }),
    ),
    4,
  ),
});
const anyIngress = fc
  .tuple(
    keyAmong(PROXIES),
    one(...HOSTS, "three.test", undefined),
    one("/", "/x", "/.well-known/acme-challenge/t"),
    one(...SERVICES),
    fc.boolean(),
    metadata,
  )
  .map(([key, host, text, name, hasTls, more]) => {
    const object = ingress(key, host, [ingressPath(text, name)], {
      tls: hasTls && host ? [{ hosts: [host], secretName: "tls" }] : [],
    });
    return { ...object, metadata: { ...object.metadata, ...more } };
  });

/** Any one object, to be applied over whatever has its name. */
export const anyObject = fc.oneof(
  { arbitrary: anyProxy, weight: 6 },
  { arbitrary: protectedProxy, weight: 3 },
  { arbitrary: anyIngress, weight: 3 },
  keyAmong(SERVICES).map((key) => extensionService(key)),
  fc.tuple(keyAmong(SERVICES), one(80, 80, 81)).map(([key, port]) => service(key, port)),
  fc
    .tuple(keyAmong(SERVICES), fc.subarray(["10.0.0.1", "10.0.0.2"]))
    .map(([key, addresses]) => endpointSlice(key, addresses, 8080)),
  fc
    .tuple(keyAmong(["tls"]), one(...pairs, { ...pairs[0], key: pairs[1].key }))
    .map(([key, pair]) => tlsSecret(key, pair)),
  fc.tuple(keyAmong(["ca"]), one(...pairs)).map(([key, pair]) => caSecret(key, pair)),
  fc.tuple(one(...NAMESPACES), one("web", "data")).map(([name, tier]) => labelledNamespace(name, { tier })),
  one(["b"], ["*"], []).map((targets) => delegation("a/tls", targets)),
);

export function supportIn(namespace: string) {
  return [
    ...SERVICES.map((name) => service(`${namespace}/${name}`)),
    tlsSecret(`${namespace}/tls`, pairs[0]),
    caSecret(`${namespace}/ca`, pairs[0]),
  ];
}

/** A cluster in which most things resolve: a root for each host, and a child under every other name. */
export const tree = fc
  .tuple(
    ...HOSTS.map((host, index) =>
      proxyWith(fc.constant(`${NAMESPACES[index]}/root`), rootHost(fc.constant(host))),
    ),
    ...NAMESPACES.flatMap((namespace) =>
      PROXIES.map((name) => proxyWith(fc.constant(`${namespace}/${name}`), fc.constant(undefined))),
    ),
  )
  .map((proxies) => ({ proxies, support: NAMESPACES.flatMap(supportIn) }));

const steps = ["", "/x", "/y", "/z", "/"];
const paths = [
  ...new Set(
    steps.flatMap((a) => steps.flatMap((b) => steps.map((c) => (a + b + c || "/").replace(/\/+/g, "/")))),
  ),
];

export const everyRequest: Request[] = HOSTS.flatMap((host) =>
  [...paths, "/xx"].flatMap((path) =>
    [{}, { h: "1" }, { h: "2", g: "" }].flatMap((headers) =>
      [false, true].map((isTls) => ({ host, path, headers, isTls })),
    ),
  ),
);

/** Whether a request falls in one of the model's matches. */
export function falls({ path, headers }: Request, match): boolean {
  const { kind, value } = match.path;
  const isOnPath = {
    prefix: () => path.startsWith(value),
    exact: () => path === value,
    regex: () => new RegExp(`^(?:${value})$`).test(path),
  }[kind]();
  return (
    isOnPath &&
    match.headers.every((test) =>
      test.kind === "present" ? test.name in headers : headers[test.name] === test.value,
    )
  );
}
