/* A set of objects for each feature that random ones do not reach. */
import type { Cluster } from "../cluster/cluster.ts";
import { httpProxy, ingress, ingressPath, object, route, site, tlsSecret } from "../cluster/objects.ts";
import { authorizer } from "../servers/small.ts";
import type { Scenario } from "./pair.ts";

export const CONFIG = {
  tls: { "fallback-certificate": { namespace: "web", name: "fallback" } },
  policy: {
    "request-headers": { set: { "x-to": "%CONTOUR_SERVICE_NAME%:%CONTOUR_SERVICE_PORT%" } },
    "response-headers": { remove: ["x-private"] },
  },
};

export async function startServers(cluster: Cluster): Promise<void> {
  await authorizer(cluster, "web/door");
  await cluster.api.apply(tlsSecret("web/fallback", await cluster.certificate("fallback")));
}

const tls = { secretName: "tls" };
const one = (virtualhost, routes, more = {}) => [site("web/site", "site.test", virtualhost, routes, more)];
const get = (path, headers = {}, options = {}) => ({
  url: path.startsWith("/") ? `http://site.test${path}` : path,
  options: { headers, ...options },
});
const preflight = (origin) =>
  get(
    "/",
    { origin, "access-control-request-method": "PUT", "access-control-request-private-network": "true" },
    { method: "OPTIONS" },
  );
const direct = (prefix, more = {}) => ({
  conditions: [{ prefix }],
  directResponsePolicy: { statusCode: 200, body: "here" },
  ...more,
});
const redirects = (status: number, path: string, ...next: string[]) =>
  next.length === 0
    ? `http://site.test${path}`
    : `http://site.test${path}?status=${status}&header=${encodeURIComponent(`location:${redirects(status, next[0], ...next.slice(1))}`)}`;
const nobody = [{ source: "Peer", cidr: "192.0.2.1" }];

export const chosenScenarios: Scenario[] = [
  {
    name: "defaults on the wire",
    objects: one({}, [route("/", "a"), route("/b/", "b")]),
    probes: [
      ...[
        "//b///x",
        "/b/../x",
        "/x/%2e%2e/b/y",
        "/b%2Fx",
        "/B/",
        "/?header=x-private:1",
        "/?header=server:own",
        "/?status=500",
      ].map((path) => get(path)),
      ...["site.test:8080", "SITE.test", "site.test.", "unknown.test"].map((host) => get("/", { host })),
      get("/", { "accept-encoding": "gzip, br" }),
      get("/", {
        "x-forwarded-for": "192.0.2.1",
        "x-forwarded-proto": "https",
        "x-request-start": "1",
        "x-forwarded-client-cert": "forged",
        "x-envoy-max-retries": "9",
      }),
      get("/", { "content-type": "application/grpc-web+proto" }, { method: "POST" }),
      get("/", { connection: "upgrade", upgrade: "websocket" }),
    ],
  },
  {
    name: "TLS and the fallback certificate",
    objects: [
      ...one({ tls: { ...tls, enableFallbackCertificate: true } }, [
        route("/", "a"),
        route("/open", "b", { permitInsecure: true }),
      ]),
      site("web/other", "other.test", { tls }, [route("/", "b")]),
    ],
    probes: [
      get("https://site.test", {}, { servername: "" }),
      get("https://other.test", {}, { servername: "" }),
      get("https://site.test", { host: "other.test" }),
      get("https://site.test", { host: "site.test:443" }),
    ],
  },
  {
    name: "CORS",
    objects: one(
      {
        corsPolicy: {
          allowOrigin: ["https://app.test", "https://.*\\.x\\.test"],
          allowMethods: ["GET", "PUT"],
          allowHeaders: ["a", "b"],
          exposeHeaders: ["c"],
          allowCredentials: true,
          allowPrivateNetwork: true,
          maxAge: "90s",
        },
      },
      [route("/", "a"), direct("/direct")],
    ),
    probes: ["https://app.test", "https://APP.test", "https://y.x.test", "https://no.test"].flatMap(
      (origin) => [preflight(origin), get("/", { origin }), get("/direct", { origin })],
    ),
  },
  {
    name: "CORS origins with a wildcard",
    objects: one(
      {
        corsPolicy: {
          allowOrigin: ["https://*.glob.test", "https://.*.loose.test"],
          allowMethods: ["GET"],
          maxAge: "0",
        },
      },
      [route("/", "a")],
    ),
    probes: ["https://a.glob.test", "https://aglob.test", "https://a.loose.test"].map(preflight),
  },
  {
    name: "redirects",
    objects: one(
      {},
      [
        { scheme: "https" },
        { scheme: "https", port: 443 },
        { hostname: "moved.test" },
        { port: 81, statusCode: 308 },
        { prefix: "/new" },
        { prefix: "/" },
        { path: "/new?own=1" },
      ].map((requestRedirectPolicy, index) => ({
        conditions: [{ prefix: `/${index}` }],
        requestRedirectPolicy,
      })),
    ),
    probes: [0, 1, 2, 3, 4, 5, 6].flatMap((index) =>
      ["site.test:8080", "site.test:80"].map((host) => get(`/${index}/x?q=1`, { host })),
    ),
  },
  {
    name: "tests of headers and query parameters",
    objects: one({}, [
      route("/", "a"),
      ...[
        ...["contains", "notcontains", "exact", "notexact"].flatMap((test) => [
          { header: { name: "X-Q", [test]: "Ab" } },
          { header: { name: "X-Q", [test]: "Ab", ignoreCase: true, treatMissingAsEmpty: true } },
        ]),
        { header: { name: "X-Q", regex: "A.", ignoreCase: true } },
        ...["exact", "prefix", "suffix", "contains", "regex"].flatMap((test) => [
          { queryParameter: { name: "Q", [test]: "Ab" } },
          { queryParameter: { name: "Q", [test]: "Ab", ignoreCase: true } },
        ]),
      ].map((test, index) => route("/", "b", { conditions: [{ regex: `/${index}` }, test] })),
    ]),
    probes: Array.from({ length: 19 }, (_, index) => [
      get(`/${index}?q=Ab`),
      ...["Ab", "ab", "xAb", "Abx", ""].map((value) => get(`/${index}?Q=${value}`, { "x-q": value })),
    ]).flat(),
  },
  {
    name: "TLS versions",
    objects: [
      ...one({ tls: { ...tls, minimumProtocolVersion: "1.3", enableFallbackCertificate: true } }, [
        route("/", "a"),
      ]),
      site("web/other", "other.test", { tls: { ...tls, maximumProtocolVersion: "1.2" } }, [route("/", "b")]),
    ],
    probes: [
      get("https://site.test", {}, { maxVersion: "TLSv1.2" }),
      get("https://site.test", {}, { maxVersion: "TLSv1.2", servername: "" }),
      get("https://other.test", {}, { minVersion: "TLSv1.3" }),
    ],
  },
  {
    name: "a chain of internal redirects",
    objects: one({}, [
      ...["/1", "/2"].map((prefix) =>
        route(prefix, "a", {
          internalRedirectPolicy: { maxInternalRedirects: 3, denyRepeatedRouteRedirect: true },
        }),
      ),
      ...["/3", "/4"].map((prefix) =>
        route(prefix, "a", {
          internalRedirectPolicy: { maxInternalRedirects: 2, redirectResponseCodes: [301] },
        }),
      ),
      route("/end", "b"),
    ]),
    probes: [
      redirects(302, "/1", "/end"),
      redirects(302, "/1", "/2", "/end"),
      redirects(302, "/3", "/end"),
      redirects(301, "/3", "/4", "/end"),
      redirects(301, "/3", "/4", "/3", "/end"),
    ].map((url) => get(url)),
  },
  {
    name: "cookies",
    objects: one({}, [
      route("/", "a", {
        cookieRewritePolicies: [
          {
            name: "id",
            pathRewrite: { value: "/new" },
            domainRewrite: { value: "new.test" },
            secure: true,
            sameSite: "Strict",
          },
          { name: "open", secure: false },
        ],
      }),
    ]),
    probes: [
      get(
        `/?${new URLSearchParams(["id=1; Path=/old; HttpOnly", "open=2; Secure", "other=3"].map((cookie) => ["header", `set-cookie:${cookie}`]))}`,
      ),
    ],
  },
  {
    name: "internal redirects",
    objects: [
      ...one({ tls }, [
        route("/", "a", { permitInsecure: true, internalRedirectPolicy: {} }),
        route("/next", "b", { permitInsecure: true }),
      ]),
      site("web/other", "other.test", {}, [route("/", "c")]),
    ],
    probes: ["http", "https"].flatMap((scheme) =>
      [
        "http://site.test/next",
        "https://site.test/next",
        `${scheme}://other.test/`,
        `${scheme}://unknown.test/`,
      ].map((to) => get(`${scheme}://site.test/?status=302&header=location:${to}`)),
    ),
  },
  {
    name: "IP filters and a local limit",
    objects: one({ tls, ipAllowPolicy: nobody }, [
      route("/a", "a"),
      route("/own", "a", {
        ipDenyPolicy: nobody,
        rateLimitPolicy: { local: { requests: 100_000, unit: "second" } },
      }),
      direct("/direct", { ipDenyPolicy: nobody }),
    ]),
  },
  {
    name: "authorization",
    objects: one(
      {
        tls,
        authorization: {
          extensionRef: { name: "door" },
          responseTimeout: "5s",
          authPolicy: { context: { a: "1" } },
        },
      },
      [
        route("/a", "a", { authPolicy: { context: { b: "2" } } }),
        route("/off", "b", { authPolicy: { disabled: true } }),
        route("/plain", "b", { permitInsecure: true }),
        direct("/direct"),
        direct("/direct-off", { authPolicy: { disabled: true } }),
      ],
    ),
    probes: [get("https://site.test/direct", { authorization: "door" })],
  },
  {
    name: "JWT",
    objects: one(
      { tls, jwtProviders: [{ name: "p", default: true, remoteJWKS: { uri: "http://127.0.0.1:9/keys" } }] },
      [
        route("/a", "a"),
        route("/off", "b", { jwtVerificationPolicy: { disabled: true } }),
        route("/plain", "b", { permitInsecure: true }),
        direct("/direct"),
      ],
    ),
    probes: [get("https://site.test/a", { authorization: "Bearer nonsense" })],
  },
  ...[
    { caSecret: "ca" },
    { caSecret: "ca", optionalClientCertificate: true },
    { skipClientCertValidation: true },
  ].map((clientValidation) => ({
    name: `client certificates with ${Object.keys(clientValidation).join(", ")}`,
    objects: one({ tls: { ...tls, clientValidation } }, [route("/", "a")]),
  })),
  {
    name: "upstream protocols, a mirror and health checks",
    objects: one({}, [
      ...["h2", "h2c", "tls"].map((protocol) => ({
        conditions: [{ prefix: `/${protocol}/` }],
        services: [{ name: protocol, port: 80, protocol }],
        requestHeadersPolicy: { set: [{ name: "Host", value: "inner.test" }] },
      })),
      {
        conditions: [{ prefix: "/mirror" }],
        services: [
          { name: "original", port: 80 },
          { name: "copy", port: 80, mirror: true },
        ],
        healthCheckPolicy: { path: "/healthz" },
      },
    ]),
  },
  {
    name: "a TCP proxy",
    objects: one({ tls }, [route("/a", "b"), route("/plain", "b", { permitInsecure: true })], {
      tcpproxy: { services: [{ name: "a", port: 80 }] },
    }),
  },
  {
    name: "passthrough by an include",
    objects: [
      ...one({ tls: { passthrough: true } }, [], { tcpproxy: { include: { name: "below" } } }),
      httpProxy("web/below", { tcpproxy: { services: [{ name: "inner", port: 80 }] } }),
    ],
  },
  {
    name: "a default backend, and an Ingress beside an HTTPProxy",
    objects: [
      ...one({}, [route("/a", "a")]),
      ingress("web/guest", "site.test", [ingressPath("/b", "b")]),
      object("networking.k8s.io/v1", "Ingress", "web/default", {
        spec: { defaultBackend: ingressPath("/", "c").backend },
      }),
    ],
    probes: [get("http://unknown.test")],
  },
];
