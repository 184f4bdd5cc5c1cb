/* Which servers a policy may make Envoy call, and how it calls them. */
import { expect, test } from "vitest";
import { parseConfigFile } from "../../src/config/file.ts";
import { settingsFromFile } from "../../src/config/index.ts";
import { createCa, issueCertificate } from "../../src/pki/issue.ts";
import {
  backendTlsPolicy,
  caConfigMap,
  gateway,
  gatewayClass,
  gatewayObject,
  httpRoute,
  rule,
} from "../cluster/gateway-objects.ts";
import {
  extensionService,
  object,
  root,
  route,
  routePolicy,
  service,
  tlsSecret,
} from "../cluster/objects.ts";
import { Offline } from "../support/offline.ts";

const ca = await createCa("ca");
const settingsOf = (config: object) => settingsFromFile(parseConfigFile(JSON.stringify(config), "file"));
const site = [service("shop/app"), root("shop/site", "a.test", { routes: [route("/", "app")] })];
const services = [service("shop/auth"), service("sso/auth"), service("com/example")];

function resolve(forwardAuth: object, config: object = {}, ...more) {
  const policy = routePolicy("shop/p", ["HTTPProxy/site"], { forwardAuth });
  const offline = new Offline([...site, ...services, policy, ...more], settingsOf(config));
  const [problem] = offline.pipeline.reports.routePolicies.get("shop/p").problems;
  const [server] = offline.host("a.test").routes[0].policy.forwardAuth ?? [];
  expect(offline.answer({ host: "a.test", path: "/" })).toBe(server ? "shop/app" : 503);
  const { namespace, service: name, dns } = server?.upstream ?? {};
  return { offline, problem, server, target: server && (dns ? `dns ${dns.host}` : `${namespace}/${name}`) };
}

const allowing = (...allowedURLs: string[]) => ({ limits: { allowedURLs } });

test.for([
  "auth",
  "auth.shop",
  "auth.shop.svc",
  "AUTH.Shop.SVC:80",
  "auth.shop.svc.cluster.local",
  "auth.shop.svc.cluster.local.",
  "auth.shop.svc.other.domain",
])("http://%s is the namespace's own Service", (host) => {
  expect(resolve({ url: `http://${host}/check` })).toMatchObject({ target: "shop/auth", problem: undefined });
});

test.for([
  ["http://auth.sso.svc/check?key=secret", "http://auth.sso.svc/check"],
  ["http://auth.sso/", "http://auth.sso/"],
  ["http://auth./", "http://auth./"],
  ["http://auth.shop./", "http://auth.shop./"],
  ["http://pod.auth.shop.svc/", "http://pod.auth.shop.svc/"],
  ["http://gone.shop.svc.example.test/", "http://gone.shop.svc.example.test/"],
  ["http://localhost/", "http://localhost/"],
  ["http://2130706433/", "http://127.0.0.1/"],
  ["http://[::1]/", "http://[::1]/"],
  ["HTTPS://SSO.test:443/a/../b", "https://sso.test/b"],
])("%s needs the entry %s, which then allows it", ([url, urlToAllow]) => {
  const { problem } = resolve({ url });
  expect(problem).toMatchObject({
    code: "LimitError/URLNotAllowed",
    urlToAllow,
    at: ["spec", "forwardAuth", "url"],
  });
  expect(problem.message).not.toContain("secret");
  expect(resolve({ url }, allowing(urlToAllow)).problem).toBeUndefined();
});

test.for([
  "http://auth:secret@sso.test/",
  "http://auth\\@sso.test/",
  "http://sso.test/a b",
  "http://sso.test/\n",
  "http://sso.test:0/",
  "http://a%b.sso.test/",
  "http://*.sso.test/",
  "//sso.test/",
  "unix:///run/auth",
  "http://127.0.0.1:9001/quitquitquit",
])("%j is refused, whatever is listed", (url) => {
  const { problem } = resolve(
    { url },
    allowing("http://sso.test", "http://*.sso.test", "http://127.0.0.1:9001"),
  );
  expect(problem.code).toBe("ServerError/ServerNotValid");
  expect(problem.message).not.toContain("secret");
});

test("a namespace's list adds to the common one, and counts for no other namespace", () => {
  const limitsFor = (name: string) => ({
    limits: { allowedURLs: ["http://a.test"], namespaces: { [name]: { allowedURLs: ["http://b.test"] } } },
  });
  const targets = (name: string) =>
    ["a", "b"].map((host) => resolve({ url: `http://${host}.test` }, limitsFor(name)).target);
  expect([targets("shop"), targets("blog")]).toEqual([
    ["dns a.test", "dns b.test"],
    ["dns a.test", undefined],
  ]);
});

test("a listed name is another namespace's Service only if it can be nothing else", () => {
  const targetOf = (url: string) => resolve({ url }, allowing(url)).target;
  expect(
    ["http://auth.sso.svc.cluster.local", "http://example.com", "http://gone.sso.svc"].map(targetOf),
  ).toEqual(["sso/auth", "dns example.com", undefined]);
});

test("an own Service of type ExternalName is no way around the list", () => {
  const alias = object("v1", "Service", "shop/alias", {
    spec: { type: "ExternalName", externalName: "sso.test" },
  });
  expect(resolve({ url: "http://alias/" }, {}, alias).problem.message).toContain(
    "limits.features.externalName",
  );
});

test("another namespace's Service needs a grant to RoutePolicies, and loses it with the grant", () => {
  const grant = (group: string, kind: string) =>
    gatewayObject("ReferenceGrant", "sso/grant", {
      from: [{ group, kind, namespace: "shop" }],
      to: [{ group: "", kind: "Service" }],
    });
  const spec = { service: { namespace: "sso", name: "auth", port: 80 } };
  for (const wrong of [
    grant("gateway.networking.k8s.io", "HTTPRoute"),
    grant("gateway.networking.k8s.io", "RoutePolicy"),
  ])
    expect(resolve(spec, {}, wrong).problem.code).toBe("GatewayError/RefNotPermitted");
  const right = grant("bulkhead.dev", "RoutePolicy");
  const { offline, target } = resolve(spec, {}, right);
  offline.delete(right);
  expect([target, offline.answer({ host: "a.test", path: "/" })]).toEqual(["sso/auth", 503]);
});

test("a certificate is checked by the BackendTLSPolicy, or outside the cluster by public CAs", () => {
  const policy = backendTlsPolicy("shop/auth", "ca", "auth.test");
  const { tls } = resolve({ url: "http://auth/" }, {}, policy, caConfigMap("shop/ca", ca)).server.upstream;
  expect(tls).toMatchObject({ sni: "auth.test", validation: { subjectNames: ["auth.test"] } });
  expect(resolve({ url: "http://auth/" }, {}, policy).problem.code).toBe(
    "GatewayError/BackendTLSPolicyNotValid",
  );
  expect(resolve({ url: "https://sso.test" }, allowing("https://sso.test")).server.upstream.tls).toEqual({
    sni: "sso.test",
    validation: { ca: "system", subjectNames: ["sso.test"] },
  });
});

test("the administrator's limits bound a check's timeout, body and retry", () => {
  const limits = {
    timeouts: { authorization: { max: "1s" } },
    authorizationBodyBytes: { max: 9 },
    retries: { max: 0 },
  };
  const { server } = resolve({ url: "http://auth/", withRequestBody: { maxRequestBytes: 99 } }, { limits });
  expect(server).toMatchObject({ timeout: 1000, body: { maxRequestBytes: 9 }, retries: 0 });
});

test("a Gateway's own Envoys never get the administrator's client certificate", async () => {
  const pair = await issueCertificate(ca, { dnsNames: ["envoy"] });
  const offline = new Offline(
    [
      ...site,
      ...services,
      tlsSecret("admin/client", pair),
      extensionService("shop/auth", { protocol: "h2" }),
      gatewayClass("bulkhead"),
      gateway("shop/edge"),
      httpRoute("shop/r", "shop/edge", "b.test", [rule("/", "app")]),
      routePolicy("shop/p", ["HTTPProxy/site", "HTTPRoute/r"], {
        authorization: { extensionRef: { name: "auth" } },
      }),
    ],
    settingsOf({ tls: { "envoy-client-certificate": { namespace: "admin", name: "client" } } }),
  );
  const keyPairs = [...offline.pipeline.model.hosts.entries()].flatMap(([, { name, routes }]) =>
    (routes[0]?.policy.authorization ?? []).map(({ upstream }) => [name, upstream.tls.clientKeyPair]),
  );
  expect(Object.fromEntries(keyPairs)).toEqual({ "a.test": "admin/client", "b.test": undefined });
  expect(keyPairs).toHaveLength(2);
});

test("while an ExternalAuth filter is broken, another namespace still cannot serve below its rule", () => {
  const filters = [
    { type: "ExternalAuth", externalAuth: { protocol: "HTTP", backendRef: { name: "auth", port: 80 } } },
  ];
  const offline = new Offline([
    ...site,
    ...services,
    service("team/app"),
    gatewayClass("bulkhead"),
    gateway("shop/edge"),
    httpRoute("shop/a", "shop/edge", "b.test", [rule("/admin", "app", { filters })]),
    httpRoute("team/b", "shop/edge", "b.test", [rule("/admin/x", "app")]),
  ]);
  const verdicts = () =>
    [...offline.pipeline.model.hosts.entries()]
      .find(([, { name }]) => name === "b.test")[1]
      .routes.map(({ verdict }) => verdict);
  const [intruder] = verdicts();
  expect(verdicts()).toEqual([expect.not.stringMatching(/^serving$/), "serving"]);
  offline.delete(service("shop/auth"));
  expect(verdicts()).toEqual([intruder, "held"]);
});
