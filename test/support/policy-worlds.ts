/* Random small clusters that use every policy of all three APIs, now and then with a mistake in it. */
import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import {
  backendTlsPolicy,
  caConfigMap,
  gateway,
  gatewayClass,
  gatewayObject,
  httpsListener,
  listener,
  parent,
} from "../cluster/gateway-objects.ts";
import {
  delegation,
  endpointSlice,
  extensionService,
  httpProxy,
  object,
  routePolicy,
} from "../cluster/objects.ts";
import { conditions, NAMESPACES, prefix, sometimes, supportIn } from "./worlds.ts";

const one = fc.constantFrom;
/** One of the valid values, or one time in six a mistake. */
const mostly = (valid: unknown[], ...mistakes: unknown[]) =>
  fc.oneof({ arbitrary: one(...valid), weight: 5 }, { arbitrary: one(...mistakes), weight: 1 });
/** Each field is set one time in `oneIn`. */
const someOf = (fields: object, oneIn: number) =>
  Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, sometimes(value, oneIn)]));

export const anyConfig = fc.record({
  gateway: sometimes(fc.constant({ gatewayRef: { namespace: "a", name: "g" } }), 2),
  globalExtAuth: sometimes(
    fc
      .record({
        extensionService: mostly(["a/s"], "a/missing"),
        ...someOf(
          {
            failOpen: fc.boolean(),
            serviceType: one("http"),
            responseTimeout: one("1s"),
            authPolicy: one({ disabled: true }, { context: { g: "1" } }),
          },
          4,
        ),
      })
      .filter(({ serviceType, authPolicy }) => !(serviceType && authPolicy?.context)),
  ),
  rateLimitService: sometimes(
    fc.record({
      extensionService: mostly(["a/t"], "a/missing"),
      failOpen: fc.boolean(),
      defaultGlobalRateLimitPolicy: sometimes(one({ descriptors: [{ entries: [{ remoteAddress: {} }] }] })),
    }),
    2,
  ),
  tracing: sometimes(fc.constant({ extensionService: "a/t" }), 2),
  tls: sometimes(one({ "fallback-certificate": { namespace: "a", name: "tls" } })),
  policy: sometimes(
    one({ "request-headers": { set: { "x-a": "admin" }, remove: ["x-b"] }, applyToIngress: true }),
  ),
  limits: fc.record({
    features: fc.record({
      lua: mostly(["allow"], "deny"),
      permitInsecure: mostly(["allow"], "deny"),
      disableAuthorization: one("allow", "allow", "deny"),
    }),
    ...someOf(
      { timeouts: one({ response: { max: "5s" }, idle: { max: "1m" } }), retries: one({ max: 2 }) },
      4,
    ),
  }),
});

const ranges = (source: string) =>
  mostly([[{ source, cidr: "10.0.0.0/8" }], [{ source, cidr: "::1" }]], [{ source, cidr: "x" }]);
const descriptors = (...entries: object[]) => ({ descriptors: [{ entries }] });
const onHostOrRoute = {
  ipAllowPolicy: ranges("Peer"),
  ipDenyPolicy: sometimes(ranges("Remote")),
  rateLimitPolicy: fc.record({
    local: sometimes(
      mostly(
        [
          { requests: 5, unit: "second" },
          {
            requests: 5,
            unit: "hour",
            burst: 1,
            responseHeadersToAdd: [{ name: "content-length", value: "1" }],
          },
        ],
        { requests: 1, unit: "second", responseStatusCode: 499 },
      ),
      2,
    ),
    global: sometimes(
      mostly(
        [
          { disabled: true },
          descriptors(
            { genericKey: { value: "v" } },
            { requestHeader: { headerName: "h", descriptorKey: "k" } },
          ),
          descriptors({ requestHeaderValueMatch: { value: "v", headers: [{ name: "h", exact: "1" }] } }),
        ],
        descriptors({}),
      ),
      2,
    ),
  }),
  luaPolicy: one(
    { script: "function envoy_on_request(h) end" },
    { script: "function envoy_on_response(h) end" },
  ),
  tracingPolicy: one({ overallSampling: "50" }, { overallSampling: "0" }),
};

const headers = mostly(
  [
    { set: [{ name: "X-A", value: "%CONTOUR_NAMESPACE% %HOSTNAME% 5%" }], remove: ["x-c"] },
    { set: [{ name: "x-envoy-max-retries", value: "9" }] },
    { set: [{ name: "Content-Length", value: "0" }] },
  ],
  { set: [{ name: "Host", value: "other.test" }] },
  { set: [{ name: "Host", value: "%REQ(x-host)%" }] },
  { remove: ["a b"] },
);
const cookies = mostly(
  [[{ name: "c", secure: true }], [{ name: "c", pathRewrite: { value: "/" } }]],
  [{ name: "c" }],
);
const onRouteOrService = {
  requestHeadersPolicy: headers,
  responseHeadersPolicy: headers,
  cookieRewritePolicies: cookies,
};
const backend = fc.record({
  name: mostly(["s", "t"], "missing"),
  port: one(80),
  ...someOf(
    {
      ...onRouteOrService,
      weight: one(0, 1, 50),
      mirror: one(true),
      protocol: one("h2", "h2c", "tls"),
      validation: one({ caSecret: "ca", subjectName: "s" }),
      slowStartPolicy: one({ window: "10s" }),
    },
    12,
  ),
});
const services = fc.array(backend, { minLength: 1, maxLength: 2 });
const action = fc.oneof(
  { arbitrary: fc.record({ services }), weight: 8 },
  one({ directResponsePolicy: { statusCode: 200, body: "b" } }, { requestRedirectPolicy: { prefix: "/r" } }),
);
export const route = fc
  .tuple(
    action,
    fc.record({
      conditions: conditions(
        fc.oneof({ arbitrary: prefix, weight: 6 }, one({ exact: "/x" }, { regex: "/[xy].*" })),
      ),
      permitInsecure: sometimes(one(true)),
      ...someOf(
        {
          ...onHostOrRoute,
          authPolicy: one({ disabled: true }, { context: { r: "1" } }, {}),
          jwtVerificationPolicy: mostly([{ disabled: true }, { require: "q" }], {
            require: "p",
            disabled: true,
          }),
        },
        6,
      ),
      ...someOf(
        {
          ...onRouteOrService,
          enableWebsockets: one(true),
          timeoutPolicy: mostly([{ response: "9s", idle: "infinity" }, { idleConnection: "1s" }], {
            idle: "x",
          }),
          retryPolicy: one({ count: 3, perTryTimeout: "1s" }, { count: -1, retriableStatusCodes: [500] }),
          pathRewritePolicy: one(
            { replacePrefix: [{ replacement: "/" }] },
            { replacePrefix: [{ replacement: "/n" }] },
          ),
          internalRedirectPolicy: one(
            {},
            { allowCrossSchemeRedirect: "SafeOnly", denyRepeatedRouteRedirect: true },
          ),
          healthCheckPolicy: one({ path: "/" }),
          loadBalancerPolicy: one(
            { strategy: "Cookie" },
            { strategy: "Random" },
            {
              strategy: "RequestHash",
              requestHashPolicies: [{ queryParameterHashOptions: { parameterName: "Q" } }],
            },
          ),
        },
        9,
      ),
    }),
  )
  .map(([first, second]) => ({ ...first, ...second }));

const remoteJWKS = { uri: "https://keys.test/k", validation: { caSecret: "ca", subjectName: "keys.test" } };
const localJWKS = { secretName: "jwks", key: "set" };
export const onHost = {
  ...someOf(onHostOrRoute, 4),
  corsPolicy: sometimes(
    mostly([{ allowOrigin: ["https://o.test", ".*"], allowMethods: ["GET"], maxAge: "1m" }], {
      allowOrigin: ["("],
      allowMethods: ["GET"],
    }),
  ),
  authorization: sometimes(
    fc.record({
      extensionRef: one({ name: "s" }, { name: "s" }, { name: "s" }, { name: "missing" }, undefined),
      ...someOf(
        {
          authPolicy: one({ disabled: true }, { context: { h: "1" } }),
          failOpen: one(true),
          serviceType: one("http"),
          withRequestBody: one({}),
        },
        4,
      ),
    }),
  ),
  jwtProviders: sometimes(
    mostly(
      [
        [
          { name: "p", default: true, remoteJWKS },
          { name: "q", localJWKS, audiences: ["x"] },
        ],
        [{ name: "q", localJWKS }],
      ],
      [
        { name: "p", default: true },
        { name: "q", remoteJWKS },
      ],
      [
        { name: "p", default: true, localJWKS },
        { name: "q", default: true, localJWKS },
      ],
    ),
  ),
};
const tls = fc.oneof(
  { arbitrary: one({ secretName: "tls" }), weight: 6 },
  { arbitrary: one(undefined), weight: 2 },
  one({ secretName: "missing" }, { secretName: "tls", enableFallbackCertificate: true }),
  one({
    secretName: "tls",
    clientValidation: { caSecret: "ca", forwardClientCertificate: { subject: true } },
  }),
);

const metadata = fc.record({
  creationTimestamp: one("2024-01-01T00:00:00Z", "2025-01-01T00:00:00Z"),
  generation: one(1, 2),
  annotations: sometimes(one({ "bulkhead.dev/on-invalid": "FallBack" }), 2),
});
const asJson = (value: unknown) => JSON.parse(JSON.stringify(value));
const routes = fc.array(route, { minLength: 1, maxLength: 3 });
const proxy = (key: string, spec: object) =>
  fc
    .tuple(fc.record({ routes, ...spec }), metadata)
    .map(([fields, more]) => asJson(httpProxy(key, fields, { ...more, uid: key })));
const attachedTo = (root: string) =>
  fc.record({
    from: one([{ namespace: "a", name: root }]),
    ...someOf({ ipAllowPolicy: ranges("Peer"), corsPolicy: onHost.corsPolicy }, 20),
  });

function proxiesOn(fqdn: string, index: number) {
  const root = `root-${index}`;
  return [
    proxy(`a/${root}`, {
      virtualhost: fc.record({ fqdn: one(fqdn), tls, ...onHost }),
      includes: fc.array(
        fc.record({
          name: mostly([`included-${index}`], "missing"),
          namespace: one("b"),
          conditions: conditions(prefix),
        }),
        { maxLength: 1 },
      ),
      allowChildren: one([{ namespaces: ["*"] }], [{ namespaces: ["*"], conditions: [{ prefix: "/x" }] }]),
      tcpproxy: sometimes(fc.record({ services }), 15),
    }),
    proxy(`b/included-${index}`, {}),
    ...NAMESPACES.map((namespace) =>
      proxy(`${namespace}/attached-${index}`, { virtualhost: attachedTo(root) }),
    ),
  ];
}

export const ingressAnnotations = fc.record(
  someOf(
    {
      "projectcontour.io/response-timeout": mostly(["9s", "infinity"], "x"),
      "projectcontour.io/request-timeout": one("3s"),
      "projectcontour.io/retry-on": one("5xx,reset", "5xx,x"),
      "projectcontour.io/num-retries": mostly(["3", "-1"], "x"),
      "projectcontour.io/per-try-timeout": mostly(["1s"], "x"),
      "projectcontour.io/websocket-routes": one("/,/x"),
      "projectcontour.io/tls-minimum-protocol-version": mostly(["1.3"], "x"),
      "projectcontour.io/tls-cert-namespace": one("a"),
      "projectcontour.io/unknown": one("x"),
      "ingress.kubernetes.io/force-ssl-redirect": one("true"),
      "kubernetes.io/ingress.allow-http": one("false"),
      "nginx.ingress.kubernetes.io/proxy-buffering": one("on"),
    },
    4,
  ),
);
const ingressBackend = mostly(["s", "t"], "missing").map((name) => ({
  service: { name, port: { number: 80 } },
}));
const ingressPath = fc.record({
  path: one("/", "/x", "/x/y", "/y.*", "/.well-known/acme-challenge/t"),
  pathType: one("Prefix", "Exact", "ImplementationSpecific"),
  backend: ingressBackend,
});

function ingressOn(key: string, hosts: string[]) {
  const paths = fc.array(ingressPath, { minLength: 1, maxLength: 3 });
  return fc
    .tuple(one(...hosts), paths, fc.boolean(), sometimes(ingressBackend, 5), ingressAnnotations)
    .map(([host, list, hasTls, defaultBackend, annotations]) => {
      const certificates = hasTls ? [{ hosts: [host], secretName: "tls" }] : [];
      const spec = { rules: [{ host, http: { paths: list } }], tls: certificates, defaultBackend };
      return asJson(object("networking.k8s.io/v1", "Ingress", key, { spec }, { annotations }));
    });
}

const filter = (type: string, field: string, values) => values.map((value) => ({ type, [field]: value }));
const modifier = mostly(
  [{ set: [{ name: "x-a", value: "5%" }], add: [{ name: "x-b", value: "1" }] }, { remove: ["x-a"] }],
  { set: [{ name: "Host", value: "other.test" }] },
);
const newPath = one(
  { type: "ReplacePrefixMatch", replacePrefixMatch: "/" },
  { type: "ReplaceFullPath", replaceFullPath: "/n" },
);
const filters = fc.array(
  fc.oneof(
    filter("RequestHeaderModifier", "requestHeaderModifier", modifier),
    filter("ResponseHeaderModifier", "responseHeaderModifier", modifier),
    filter("URLRewrite", "urlRewrite", fc.record(someOf({ hostname: one("other.test"), path: newPath }, 2))),
    filter(
      "RequestRedirect",
      "requestRedirect",
      fc.record(someOf({ scheme: one("https"), port: one(81), path: newPath }, 2)),
    ),
    filter(
      "RequestMirror",
      "requestMirror",
      fc.record({
        backendRef: mostly(["s", "t"], "missing").map((name) => ({ name, port: 80 })),
        percent: one(100, 10),
      }),
    ),
    filter(
      "CORS",
      "cors",
      fc.record({
        allowOrigins: mostly([["*"], ["https://*.o.test:443", "http://o.test"]], ["x"]),
        allowCredentials: fc.boolean(),
        exposeHeaders: one(["*"], []),
      }),
    ),
    filter(
      "ExtensionRef",
      "extensionRef",
      mostly([{ group: "bulkhead.dev", kind: "RoutePolicy", name: "p" }], {
        group: "x",
        kind: "Y",
        name: "z",
      }),
    ),
  ),
  { maxLength: 2 },
);
export const rule = fc.record({
  matches: fc.array(
    fc.record({
      path: one({ value: "/" }, { value: "/x" }, { type: "Exact", value: "/y" }),
      method: sometimes(one("GET"), 6),
    }),
    { maxLength: 2 },
  ),
  filters: sometimes(filters, 2),
  backendRefs: fc.array(
    fc.record({
      name: mostly(["s", "t"], "missing"),
      port: one(80),
      weight: one(1, 3),
      filters: sometimes(filters, 4),
    }),
    { minLength: 1, maxLength: 2 },
  ),
  timeouts: sometimes(one({ request: "9s" }, { request: "0s", backendRequest: "1s" })),
  retry: sometimes(one({ attempts: 3, codes: [500], backoff: "1s" }, {}), 4),
});

function routeOn(kind: string, key: string, hosts: string[]) {
  const spec = fc.record({
    parentRefs: one([parent("a/g")]),
    hostnames: fc.subarray(hosts, { maxLength: 1 }),
    // A rule's name must be unique.
    rules: fc
      .tuple(fc.array(rule, { minLength: 1, maxLength: 3 }), sometimes(one("named"), 2))
      .map(([[first, ...others], name]) => [{ name, ...first }, ...others]),
  });
  return fc
    .tuple(spec, metadata)
    .map(([fields, more]) => asJson(gatewayObject(kind, key, fields, { ...more, uid: kind + key })));
}

const policyTargets = fc.subarray(
  [
    ...["Gateway/g", "Gateway/g/http-80", "HTTPRoute/r", "HTTPRoute/r/named", "Ingress/i"],
    ...["HTTPProxy/root-0", "HTTPProxy/included-0", "HTTPProxy/attached-0"],
  ],
  { maxLength: 3 },
);
const policySpec = fc.record(
  someOf(
    {
      ...onHostOrRoute,
      ...onRouteOrService,
      corsPolicy: onHost.corsPolicy,
      basicAuth: mostly([{ secretName: "users" }], { secretName: "missing" }),
      timeoutPolicy: one({ response: "9s" }, { idle: "1m" }),
      healthCheckPolicy: one({ path: "/" }),
      allowOptOut: one(true),
      optOut: one(["ipAllowPolicy"], ["basicAuth", "authorization"]),
    },
    4,
  ),
);

export const anyRoutePolicy = fc
  .tuple(one(...NAMESPACES), one("p", "q"), policyTargets, policySpec, metadata)
  .map(([namespace, name, targets, spec, { creationTimestamp }]) => {
    const policy = asJson(routePolicy(`${namespace}/${name}`, targets, spec));
    return { ...policy, metadata: { ...policy.metadata, creationTimestamp } };
  });

const publicKey = generateKeyPairSync("ec", { namedCurve: "P-256" }).publicKey.export({ format: "jwk" });
const support = [
  gatewayClass("bulkhead"),
  gateway("a/g", {
    listeners: [listener("HTTP", 80), httpsListener("*.test", "tls")],
    tls: { backend: { clientCertificateRef: { name: "tls" } } },
  }),
  delegation("a/tls", ["*"]),
  backendTlsPolicy("b/t", "ca", "t.test"),
  ...NAMESPACES.flatMap((namespace) => [
    ...supportIn(namespace),
    caConfigMap(`${namespace}/ca`, { certificate: atob(supportIn(namespace).at(-1).data["ca.crt"]) }),
    object("v1", "Secret", `${namespace}/jwks`, {
      type: "Opaque",
      data: { set: btoa(JSON.stringify({ keys: [publicKey] })) },
    }),
    object("v1", "Secret", `${namespace}/users`, {
      type: "Opaque",
      data: { auth: btoa("ann:{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g=") },
    }),
    endpointSlice(`${namespace}/s`, ["10.0.0.1"], 8080),
    extensionService(`${namespace}/s`),
    extensionService(`${namespace}/t`),
  ]),
  endpointSlice("a/t", ["10.0.0.2"], 8080),
];

/** `lastValid` has another version of each object that can fall back. */
export function policyWorld(hostCount: number) {
  const hosts = ["one.test", "*.two.test", "three.test"].slice(0, hostCount);
  const others = [...hosts, "four.test"];
  const canFallBack = fc.tuple(
    ...hosts.flatMap(proxiesOn),
    ...NAMESPACES.map((namespace) => routeOn("HTTPRoute", `${namespace}/r`, others)),
  );
  const ingresses = fc.tuple(...NAMESPACES.map((namespace) => ingressOn(`${namespace}/i`, others)));
  return fc
    .tuple(canFallBack, canFallBack, ingresses)
    .map(([current, lastValid, rest]) => ({ objects: [...support, ...current, ...rest], lastValid }));
}
