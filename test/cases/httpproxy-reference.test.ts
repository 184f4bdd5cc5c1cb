/* Where a field does less than Contour's API reference says, status says so. */
import { expect, test } from "vitest";
import { defaultSettings } from "../../src/config/index.ts";
import { DEFAULT_FLEET } from "../../src/model/index.ts";
import { createCa, issueCertificate } from "../../src/pki/issue.ts";
import { decode } from "../../src/proto/index.ts";
import { resourceMessages } from "../../src/proto/resource.ts";
import {
  extensionService,
  ingress,
  ingressPath,
  route,
  service,
  site,
  tlsSecret,
} from "../cluster/objects.ts";
import { Offline } from "../support/offline.ts";

const pair = await issueCertificate(await createCa("test"), {
  commonName: "site.test",
  dnsNames: ["site.test"],
});
const tls = { secretName: "tls" };
const rateLimit = { service: "web/limiter", domain: "test" };
const settings = {
  ...defaultSettings,
  routing: { ...defaultSettings.routing, fallbackCertificate: "web/tls" },
  envoy: { ...defaultSettings.envoy, extensionServices: { rateLimit } },
};
const build = (virtualhost, fields = {}, ...more) =>
  new Offline(
    [
      service("web/a"),
      service("web/limiter"),
      extensionService("web/limiter"),
      tlsSecret("web/tls", pair),
      site("web/site", "site.test", virtualhost, [route("/", "a", fields)]),
      ...more,
    ],
    settings,
  );

const jwtProviders = [
  { name: "p", default: true, remoteJWKS: { uri: "https://keys.test/", dnsLookupFamily: "v6" } },
];
const direct = { services: undefined, directResponsePolicy: { statusCode: 200 } };
const redirect = { services: undefined, requestRedirectPolicy: { hostname: "moved.test" } };
const host = (...values) => ({
  requestHeadersPolicy: { set: values.map((value) => ({ name: "Host", value })) },
});
const fallback = (versions) => ({ tls: { ...tls, enableFallbackCertificate: true, ...versions } });
const following = (maxInternalRedirects) => ({
  internalRedirectPolicy: { maxInternalRedirects, denyRepeatedRouteRedirect: true },
});
const [HOST, JWT] = ["routes[0].requestHeadersPolicy.set", "routes[0].jwtVerificationPolicy"];
const FALLBACK = "virtualhost.tls.enableFallbackCertificate";

test.for([
  ["a default JWT provider and a direct response", { tls, jwtProviders }, direct, JWT],
  ["a default JWT provider and a redirect", { tls, jwtProviders }, redirect, JWT],
  [
    "a direct response that names it",
    { tls, jwtProviders },
    { ...direct, jwtVerificationPolicy: { require: "p" } },
  ],
  [
    "a direct response that opts out",
    { tls, jwtProviders },
    { ...direct, jwtVerificationPolicy: { disabled: true } },
  ],
  [
    "the fallback certificate and a higher minimum",
    fallback({ minimumProtocolVersion: "1.3" }),
    {},
    FALLBACK,
  ],
  ["the fallback certificate and a lower maximum", fallback({ maximumProtocolVersion: "1.2" }), {}, FALLBACK],
  ["the fallback certificate and the configured minimum", fallback({ minimumProtocolVersion: "1.2" }), {}],
  ["a Host from a header", {}, host("%REQ(X-S3-Host)%")],
  ["text around it", {}, host("%REQ(X-S3-Host)%.test"), `${HOST}[0].value`],
  ["another variable in a Host", {}, host("%CONTOUR_NAMESPACE%.test"), `${HOST}[0].value`],
  ["a name and a header as the Host", {}, host("name.test", "%REQ(x)%"), `${HOST}[1].value`],
  [
    "denyRepeatedRouteRedirect on a chain",
    {},
    following(2),
    "routes[0].internalRedirectPolicy.denyRepeatedRouteRedirect",
  ],
  [
    "a wildcard in a CORS origin",
    { corsPolicy: { allowOrigin: ["*", "https://*.a.test"], allowMethods: ["GET"] } },
    {},
    "virtualhost.corsPolicy.allowOrigin[1]",
  ],
] as const)(
  "%s: it serves, with a warning for any field that falls short",
  ([, virtualhost, fields, field]) => {
    const controller = build(virtualhost, fields);
    expect(controller.problems("web/site").map((problem) => problem.replace(/ \w+\//, " "))).toEqual(
      field ? [`warning IgnoredField spec.${field}`] : [],
    );
    expect(controller.host("site.test").routes.map(({ verdict }) => verdict)).toEqual(["serving"]);
  },
);

test("an ExtensionService with no protocol is told that it does not follow its Service's", () => {
  const annotations = { "projectcontour.io/upstream-protocol.h2c": "80" };
  const problemsWith = (protocol) =>
    build({}, {}, service("web/door", 80, { annotations }), extensionService("web/door", { protocol }))
      .pipeline.reports.extensionServices.get("web/door")
      .problems.map(({ code }) => code);
  expect([undefined, "h2c", "h2"].map(problemsWith)).toEqual([["ServiceError/IgnoredField"], [], []]);
});

test("an Ingress is told of a websocket route that is none of its paths", () => {
  const problemsWith = (routes) => {
    const annotations = { "projectcontour.io/websocket-routes": routes };
    return build({}, {}, ingress("web/ws", "ws.test", [ingressPath("/ws", "a")], { annotations }))
      .pipeline.reports.ingresses.get("web/ws")
      .problems.map(({ message }) => message);
  };
  expect(["/ws", "/ws,/ws/"].map(problemsWith)).toEqual([
    [],
    [expect.stringContaining('"/ws/" is not a path')],
  ]);
});

test("a route is told when a port's appProtocol overrides its Service's annotation", () => {
  const problemsWith = (appProtocol) => {
    const annotated = service("web/a", 80, {
      annotations: { "projectcontour.io/upstream-protocol.h2c": "80" },
    });
    annotated.spec.ports[0].appProtocol = appProtocol;
    return build({}, {}, annotated).problems("web/site");
  };
  expect([undefined, "kubernetes.io/h2c", "http"].map(problemsWith)).toEqual([
    [],
    [],
    ["warning ServiceError/IgnoredField spec.routes[0].services[0].name"],
  ]);
});

function resourceOf(controller: Offline, type: "cluster" | "routes", name: string) {
  const [, body] = Object.entries(controller.output().resources).find(
    ([key]) => key.startsWith(DEFAULT_FLEET) && key.includes(`${type}:${name}`),
  );
  return decode(resourceMessages[type], Buffer.from(body, "latin1"));
}

test("a JWKS server is looked up in its own dnsLookupFamily", () => {
  expect(resourceOf(build({ tls, jwtProviders }), "cluster", "web/jwks:keys.test").dns_lookup_family).toBe(
    "V6_ONLY",
  );
});

test("expectMatch is true unless it is written as false", () => {
  const entries = [undefined, false].map((expectMatch) => ({
    requestHeaderValueMatch: { value: "v", headers: [{ name: "x", present: true }], expectMatch },
  }));
  const controller = build({ tls }, { rateLimitPolicy: { global: { descriptors: [{ entries }] } } });
  const [{ policy }] = controller.host("site.test").routes;
  expect(policy.globalRateLimit.descriptors[0].map(({ expectsMatch }) => expectsMatch)).toEqual([
    true,
    false,
  ]);
});
