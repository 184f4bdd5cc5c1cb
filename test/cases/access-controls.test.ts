/* Each access control that we read is enforced, or its requests are refused. */
import { expect, test } from "vitest";
import { parseConfigFile } from "../../src/config/file.ts";
import { settingsFromFile } from "../../src/config/index.ts";
import { createCa, issueCertificate } from "../../src/pki/issue.ts";
import {
  caConfigMap,
  gateway,
  gatewayClass,
  gatewayRoute,
  httpRoute,
  listener,
  rule,
} from "../cluster/gateway-objects.ts";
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

const PREFIXES = ["nginx.ingress.kubernetes.io/", "ingress.kubernetes.io/"];
const ca = await createCa("ca");
const pair = await issueCertificate(ca, { dnsNames: ["a.test"] });
const basics = [service("web/a"), service("other/a"), tlsSecret("web/tls", pair), gatewayClass("bulkhead")];

function annotated(key: string, path: string, annotations: object, prefix = PREFIXES[0]) {
  const named = Object.entries(annotations).map(([name, value]) => [prefix + name, value]);
  return ingress(key, "a.test", [ingressPath(path, "a", "ImplementationSpecific")], {
    annotations: Object.fromEntries(named),
  });
}
const answers = (offline: Offline, ...paths: string[]) =>
  paths.map((path) => offline.answer({ host: "a.test", path }));
const reasons = (report) => report.problems.map(({ code }) => code.split("/")[1]);

test.for([
  { "auth-type": "basic" },
  { "auth-secret": "users" },
  { "auth-url": "http://auth" },
  { "auth-signin": "http://auth/start" },
  { "auth-snippet": "proxy_set_header a b;" },
  { "auth-url": "http://auth", satisfy: "any", "whitelist-source-range": "10.0.0.0/8" },
  { "auth-tls-secret": "web/ca" },
  { "auth-tls-secret": "web/ca", "auth-tls-verify-client": "optional" },
  { "auth-tls-match-cn": "CN=kim" },
  { "proxy-ssl-verify": "on" },
  { "limit-rps": "5" },
  { "limit-connections": "5" },
  { "enable-modsecurity": "true" },
  { "enable-owasp-core-rules": "yes" },
  { "modsecurity-snippet": "SecRuleEngine On" },
  { "configuration-snippet": "deny all;" },
  { "configuration-snippet": 'add_header a "b"; if ($arg_x) { return 403; }' },
  { "configuration-snippet": "add_header a b#c; deny all;" },
  { "configuration-snippet": "add_header a it's;\ndeny all;\nadd_header b it's;" },
  { "configuration-snippet": 'proxy_set_header X-User "";' },
  { "server-snippet": "location /admin { deny all; }" },
  { "whitelist-source-range": "10/8" },
  { "allowlist-source-range": "," },
  { "denylist-source-range": "10.0.0.0/33" },
])("an Ingress with %o answers 503 under either prefix", (annotations) => {
  for (const prefix of PREFIXES) {
    const offline = new Offline([...basics, annotated("web/i", "/", annotations, prefix)]);
    expect(answers(offline, "/")).toEqual([503]);
    expect(reasons(offline.pipeline.reports.ingresses.get("web/i")).join()).toMatch(
      /UnsupportedAccessControl|InvalidCIDR/,
    );
  }
});

test.for([
  { "auth-tls-secret": "web/ca", "auth-tls-verify-client": "off" },
  { "auth-url": "" },
  { "proxy-ssl-verify": "off" },
  { "enable-modsecurity": "false" },
  { "limit-rps": "0" },
  { "limit-rate": "100" },
  { satisfy: "any" },
  { "whitelist-source-range": "::/0, 0.0.0.0/0" },
  { "configuration-snippet": '# deny all;\nmore_set_headers "a: b; c {d}";\nproxy_set_header X-A $host;\n' },
])("an Ingress with %o serves anyone", (annotations) => {
  const offline = new Offline([...basics, annotated("web/i", "/", annotations)]);
  expect(answers(offline, "/")).toEqual(["web/a"]);
  expect(offline.host("a.test").routes[0].policy.ipFilter).toBeUndefined();
});

test("an annotation for the whole host closes its own namespace's paths, but for an ACME challenge", () => {
  const challenge = "/.well-known/acme-challenge/token";
  const offline = new Offline([
    ...basics,
    annotated("web/mtls", "/api", { "auth-tls-secret": "web/ca" }),
    annotated("web/beside", "/", {}),
    annotated("web/solver", challenge, {}),
    annotated("other/theirs", "/theirs", {}),
  ]);
  expect(answers(offline, "/api", "/", challenge, "/theirs")).toEqual([503, 503, "web/a", "other/a"]);
});

test("an Ingress's source ranges do not replace its host's broken IP filter", () => {
  const root = site("web/root", "a.test", { ipAllowPolicy: [{ source: "Peer", cidr: "10/8" }] }, [
    route("/", "a"),
  ]);
  const added = annotated("other/i", "/x", { "whitelist-source-range": "0.0.0.0/0" });
  expect(answers(new Offline([...basics, root, added]), "/x")).toEqual([503]);
});

test("source ranges that are too large to copy to each path answer 503", () => {
  const ranges = Array.from({ length: 5000 }, (_, n) => `10.0.${n >> 8}.${n & 255}`).join();
  const paths = Array.from({ length: 100 }, (_, n) => ingressPath(`/${n}`, "a", "Exact"));
  const large = ingress("web/i", "a.test", paths, {
    annotations: { [`${PREFIXES[0]}denylist-source-range`]: ranges },
  });
  expect(answers(new Offline([...basics, large]), "/1")).toEqual([503]);
});

test.for([
  [{ ipAllowPolicy: [{ source: "Peer", cidr: "10.0.0.0/8" }] }, "held"],
  [{ authorization: { extensionRef: { name: "a" } } }, "held"],
  [{ jwtProviders: [{ name: "p", remoteJWKS: { uri: "https://keys.test" } }] }, "held"],
  [{ authorization: { authPolicy: { disabled: true } } }, "serving"],
  [{ rateLimitPolicy: { local: { requests: 1, unit: "hour" } } }, "serving"],
] as const)("a tcpproxy under %j is %s", ([fields, verdict]) => {
  const tcpproxy = { services: [{ name: "a", port: 80 }] };
  const root = site("web/root", "a.test", { tls: { secretName: "tls" }, ...fields }, [], { tcpproxy });
  expect(new Offline([...basics, extensionService("web/a"), root]).host("a.test").l4.verdict).toBe(verdict);
});

const hostsOf = (offline: Offline) => [...offline.pipeline.model.hosts.entries()].map(([, host]) => host);

test.for(["ExternalAuth", "Unheard"])(
  "a filter of type %s answers 500, on a redirect or a backend too",
  (type) => {
    const redirect = { type: "RequestRedirect", requestRedirect: { scheme: "https" } };
    const rules = [
      rule("/rule", "a", { filters: [{ type }] }),
      rule("/redirect", "a", { filters: [redirect, { type }], backendRefs: [] }),
      rule("/backend", "a", { backendRefs: [{ name: "a", port: 80, filters: [{ type }] }] }),
    ];
    const offline = new Offline([
      ...basics,
      gateway("web/edge"),
      httpRoute("web/r", "web/edge", "a.test", rules),
    ]);
    const { routes } = hostsOf(offline).find(({ name }) => name === "a.test");
    expect(routes.map(({ action }) => action.status)).toEqual([500, 500, 500]);
  },
);

test("a TLS listener validates clients as its port says, and warns where only the default would", () => {
  const validation = { caCertificateRefs: [{ group: "", kind: "ConfigMap", name: "ca" }] };
  const tls = { mode: "Terminate", certificateRefs: [{ name: "tls" }] };
  const edge = gateway("web/edge", {
    listeners: [
      listener("TLS", 1, { tls }),
      listener("TLS", 2, { tls }),
      listener("TLS", 3, { tls: { mode: "Passthrough" } }),
    ],
    tls: {
      frontend: { default: { validation }, perPort: [1, 3].map((port) => ({ port, tls: { validation } })) },
    },
  });
  const backendRefs = [{ name: "a", port: 80 }];
  const offline = new Offline([
    ...basics,
    caConfigMap("web/ca", ca),
    edge,
    gatewayRoute("TLSRoute", "web/r", "web/edge", { rules: [{ backendRefs }] }),
  ]);
  expect(offline.pipeline.reports.gateways.get("web/edge").listeners.map(reasons)).toEqual([
    [],
    ["IgnoredField"],
    ["IgnoredField"],
  ]);
  expect(hostsOf(offline).filter(({ https }) => https?.termination?.clientValidation)).toHaveLength(1);
});

test("a Gateway's own Envoys get the authorization server, and not the administrator's client key", () => {
  const config = {
    tls: { "envoy-client-certificate": { namespace: "web", name: "tls" } },
    globalExtAuth: { extensionService: "other/a", coverGateways: true },
  };
  const objects = [
    extensionService("other/a", { protocol: "h2" }),
    gateway("web/edge"),
    httpRoute("web/r", "web/edge", "a.test", [rule("/", "a")]),
  ];
  const { resources } = new Offline(
    [...basics, ...objects],
    settingsFromFile(parseConfigFile(JSON.stringify(config), "f")),
  ).output();
  const fleetsWith = (text: string) => [
    ...new Set(
      Object.entries(resources).flatMap(([key, body]) => (body.includes(text) ? key.split(/[ /]/)[0] : [])),
    ),
  ];
  expect(fleetsWith("extension_other_a").sort()).toEqual(["default", "web"]);
  expect(fleetsWith("PRIVATE KEY")).toEqual(["default"]);
});
