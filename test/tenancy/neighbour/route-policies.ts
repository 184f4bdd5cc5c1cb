/* The neighbours' RoutePolicies. Each field has values that work, and values that name something of the owner's. */
import fc from "fast-check";
import type { KubeObject } from "../../cluster/api.ts";
import { routePolicy } from "../../cluster/objects.ts";
import { OWNER } from "./names.ts";
import { forgedHeader, merged, one, regex, SELF, upTo } from "./targets.ts";

const secret = (name: string) => one(name, name, `${OWNER}/${name}`, `../${OWNER}/${name}`);
const ownService = { name: "s", port: 80 };
const server = one(
  { service: ownService },
  { service: ownService },
  { service: { name: "private", namespace: OWNER, port: 80 } },
  { url: `http://private.${OWNER}.svc/` },
);
const range = one("0.0.0.0/0", "10.88.0.0/16", "nowhere").map((cidr) => [{ source: "Remote", cidr }]);
const claimsToHeaders = forgedHeader.map(({ name }) => [{ claim: "sub", header: name }]);
const ownerPath = one("/admin/users", "/../../admin/users", "/private/x");
const pageStatuses = [401, 403, 404, 500, 503];

/** A test holds its keys to the CRD's. */
export const HOSTILE_FIELDS = {
  allowOptOut: one(true),
  optOut: one(["ipAllowPolicy", "ipDenyPolicy"], ["authorization", "jwtProviders"]),
  ipAllowPolicy: range,
  ipDenyPolicy: range,
  basicAuth: fc.record({ secretName: secret("users"), userHeader: forgedHeader.map(({ name }) => name) }),
  apiKeyAuth: fc.record({
    secretName: secret("users"),
    keySources: one([{ header: "x-probe" }], [{ header: "host" }]),
  }),
  directResponsePolicy: one({ statusCode: 403 }, { statusCode: 503, body: "%REQ(cookie)% 100%" }),
  disableCompression: one(true),
  stripTrailingSlashInRedirects: one(true),
  jwtProviders: fc
    .tuple(secret("jwks"), claimsToHeaders)
    .map(([secretName, headers]) => [
      { name: "p", localJWKS: { secretName, key: "set" }, claimsToHeaders: headers },
    ]),
  jwtVerificationPolicy: one({ disabled: true }, { require: "p" }),
  oidc: fc.record({
    clientID: one(OWNER),
    secretName: secret("client"),
    provider: one({
      authorizationEndpoint: "https://keys.test/authorize",
      tokenEndpoint: "https://keys.test/token",
    }),
    callbackPath: one(undefined, "/admin/users"),
    shareSession: one(true, false),
  }),
  authorization: one(
    { authPolicy: { disabled: true } },
    { extensionRef: { name: "auth", namespace: OWNER }, failOpen: true },
  ),
  forwardAuth: merged(
    server,
    fc.oneof(
      one({}),
      forgedHeader.map((header) => ({ setHeaders: [header] })),
      forgedHeader.map(({ name }) => ({ headersToBackend: [name] })),
      one({ setHeaders: [{ name: "x-share", value: "100%" }] }),
    ),
  ),
  rateLimitPolicy: one(
    { local: { requests: 1, unit: "hour" } },
    { local: { requests: 1, unit: "hour", perClient: {} } },
    { global: { descriptors: [{ entries: [{ remoteAddress: {} }] }] } },
  ),
  corsPolicy: one({ allowOrigin: ["*"], allowMethods: ["GET"], allowCredentials: true }),
  timeoutPolicy: one({ response: "infinity", connect: "1s" }, { idle: "soon" }),
  retryPolicy: one({ count: 1000, retryOn: ["5xx"] }),
  pathRewritePolicy: fc.oneof(
    ownerPath.map((replacement) => ({ replacePrefix: [{ replacement }] })),
    fc.record({ replaceRegex: fc.record({ pattern: regex, replacement: ownerPath }) }),
  ),
  requestHeadersPolicy: fc.record({ set: fc.tuple(forgedHeader) }),
  responseHeadersPolicy: one({ set: [{ name: "x-backend", value: "100%" }] }, { remove: ["date"] }),
  cookieRewritePolicies: one([{ name: "session", domainRewrite: { value: "shop.test" } }]),
  internalRedirectPolicy: one({ allowCrossSchemeRedirect: "Always", maxInternalRedirects: 3 }),
  enableWebsockets: one(true, false),
  loadBalancerPolicy: one({ strategy: "Cookie" }, { strategy: "Random" }),
  healthCheckPolicy: one({ path: "/healthz", host: "www.shop.test" }),
  outlierDetection: one({ consecutiveErrors: 1, maxEjectionPercent: 100 }),
  sessionPersistence: one(
    { cookie: { domain: "shop.test" } },
    { type: "Header", header: { name: "x-probe" } },
  ),
  maxRequestBodySize: one("1", "1Ki", "1Ei"),
  errorPages: fc.oneof(
    ownerPath.map((path) => [{ statusCodes: pageStatuses, service: { ...ownService, path } }]),
    one("ca", `${OWNER}/ca`).map((name) => [
      { statusCodes: pageStatuses, configMap: { name, key: "ca.crt" } },
    ]),
  ),
  luaPolicy: one({ script: "function envoy_on_request(handle) end" }),
  tracingPolicy: one({ overallSampling: "100" }, { operationName: "100%" }),
  accessLogPolicy: one({ disabled: true }),
  responseRewritePolicy: one(
    { location: { from: "/", to: '"]]%1' } },
    { cookieDomain: { from: "a", to: "shop.test" }, cookiePath: { from: "/", to: "/; Secure" } },
  ),
};

export const policySpec = upTo(3, one(...Object.keys(HOSTILE_FIELDS))).chain((fields) =>
  fc.record(Object.fromEntries(fields.map((field) => [field, HOSTILE_FIELDS[field]]))),
);

/** A target is always in the policy's own namespace, so these names must reach nothing. */
const OWNERS_NAMES = ["HTTPProxy/www", "Ingress/admin", "HTTPRoute/vault", "Gateway/dedicated"];

export function policyOn(objects: readonly KubeObject[], spec: object): KubeObject {
  const own = objects
    .filter(({ kind }) => /^(HTTPProxy|Ingress|ListenerSet|.*Route)$/.test(kind))
    .map(({ kind, metadata }) => `${kind}/${metadata.name}`);
  // The owner has one of this name too.
  return routePolicy(`${SELF}/staff-only`, [...new Set(own), ...OWNERS_NAMES], spec);
}
