/* Which paths and cookies a sign-in gets, and what a RoutePolicy may say of JWTs and OIDC. */
import { expect, test } from "vitest";
import { defaultSettings } from "../../src/config/index.ts";
import { describeProblem, isError, secretsOfSession } from "../../src/model/index.ts";
import { gateway, httpRoute, listener, rule } from "../cluster/gateway-objects.ts";
import {
  child,
  httpProxy,
  include,
  ingress,
  ingressPath,
  object,
  root,
  route,
  routePolicy,
  service,
} from "../cluster/objects.ts";
import { GatewayStatuses } from "../support/gateway-status.ts";
import { Offline } from "../support/offline.ts";

const provider = { authorizationEndpoint: "https://id.test/auth", tokenEndpoint: "https://id.test/token" };
const secret = (key: string, text = "hunter2", uid = "1") =>
  object("v1", "Secret", key, { data: { "client-secret": btoa(text) } }, { uid });
const signIn = (key: string, targets: string[], fields: object = {}) =>
  routePolicy(key, targets, { oidc: { provider, clientID: "shop", secretName: "client", ...fields } });
const common = [service("shop/app"), service("blog/app"), secret("shop/client"), secret("blog/client")];
const since = (year: number) => ({ creationTimestamp: `${year}-01-01T00:00:00Z` });

function routesIn(offline: Offline) {
  return [...offline.pipeline.model.hosts.entries()].flatMap(([, host]) => host.routes);
}

/** Each session as `callback sign-out cookie-path`, then the errors of routes. */
function outcomeOf(offline: Offline) {
  const routes = routesIn(offline);
  const sessions = routes.flatMap(({ policy }) => policy.oidcSession ?? []);
  return [
    ...new Set(sessions.map((one) => `${one.callbackPath} ${one.signOutPath} ${one.cookiePath}`)),
    ...routes.flatMap(({ problems }) => problems.filter(isError).map(({ message }) => message)),
  ];
}

function onGateway(...objects) {
  const listeners = [listener("HTTP", 80, { allowedRoutes: { namespaces: { from: "All" } } })];
  return new GatewayStatuses([gateway("shop/edge", { listeners }), ...common, ...objects]).offline;
}

const shopRoute = (name: string, rules: object[]) =>
  httpRoute(`shop/${name}`, "shop/edge", "a.test", rules, since(2020));
const matching = (match: object) => rule("/", "app", { matches: [match] });

test.for([
  ["the root", [rule("/", "app")], "/oauth2/callback /oauth2/sign_out /"],
  ["a prefix", [rule("/app/", "app")], "/app/oauth2/callback /app/oauth2/sign_out /app"],
  [
    "two prefixes",
    [rule("/app/orders", "app"), rule("/app/v1", "app")],
    "/app/v1/oauth2/callback /app/v1/oauth2/sign_out /app",
  ],
  [
    "POST only",
    [matching({ path: { value: "/app" }, method: "POST" })],
    "/app/oauth2/callback /app/oauth2/sign_out /app",
  ],
  [
    "an exact path",
    [matching({ path: { type: "Exact", value: "/a" } })],
    "/a/oauth2/callback /a/oauth2/sign_out /a",
  ],
  [
    "a regex",
    [matching({ path: { type: "RegularExpression", value: "/app/v[12]" } })],
    "/app/oauth2/callback /app/oauth2/sign_out /app",
  ],
])("the paths of a sign-in on %s", ([, rules, expected]) => {
  const offline = onGateway(shopRoute("app", rules as object[]), signIn("shop/p", ["HTTPRoute/app"]));
  expect(outcomeOf(offline)).toEqual([expected]);
  expect(routesIn(offline)[0].match).toMatchObject({ path: { kind: "exact" }, headers: [] });
});

test("the cookies of a string prefix reach /apple too, or it would sign in for ever", () => {
  const app = root("shop/app", "a.test", { routes: [route("/app", "app")] });
  expect(outcomeOf(new Offline([...common, app, signIn("shop/p", ["HTTPProxy/app"])]))).toEqual([
    "/app/oauth2/callback /app/oauth2/sign_out /",
  ]);
});

test.for([
  ["an older", "/", 2010, /^sign-in needs the path \/callback, which belongs to .* HTTPRoute blog\/app/],
  ["an older", "/blog", 2010, /^\/callback /],
  ["a younger", "/callback", 2030, /^\/callback /],
] as const)(
  "a callback outside the route, beside %s route of another namespace for %s",
  ([, prefix, year, expected]) => {
    const offline = onGateway(
      shopRoute("app", [rule("/app", "app")]),
      signIn("shop/p", ["HTTPRoute/app"], { callbackPath: "/callback" }),
      httpRoute("blog/app", "shop/edge", "a.test", [rule(prefix, "app")], since(year)),
    );
    expect(outcomeOf(offline)).toEqual([expect.stringMatching(expected)]);
  },
);

test("an included child cannot put its callback outside what was delegated", () => {
  const offline = new Offline([
    ...common,
    root("blog/site", "a.test", { includes: [include("/shop", "shop/app")] }),
    httpProxy("shop/app", { routes: [route("/", "app")] }),
    signIn("shop/p", ["HTTPProxy/app"], { signOutPath: "/logout" }),
  ]);
  expect(outcomeOf(offline)).toEqual([
    expect.stringMatching(/\/logout, which was not delegated.*oidc.signOutPath/),
  ]);
  expect(offline.answer({ host: "a.test", path: "/shop/" })).toBe(503);
  expect(offline.answer({ host: "a.test", path: "/logout" })).toBe(404);
});

test("two objects have a session each, unless they share one", () => {
  const apps = ["app", "api"].map((name) =>
    ingress(`shop/${name}`, "a.test", [ingressPath(`/${name}`, "app")]),
  );
  const under = (fields: object) =>
    outcomeOf(new Offline([...common, ...apps, signIn("shop/p", ["Ingress/app", "Ingress/api"], fields)]));
  expect(under({})).toHaveLength(2);
  expect(under({ callbackPath: "/cb" })[1]).toMatch(/\/cb, which belongs to .* Ingress shop\/api/);
  expect(under({ callbackPath: "/cb", shareSession: true })).toEqual(["/cb /api/oauth2/sign_out /"]);
});

test("a canary shares the session of the route that it joins", () => {
  const routes = [route("/", "app")];
  const offline = new Offline([
    ...common,
    root("shop/app", "a.test", { routes }),
    child("shop/canary", ["shop/app"], { routes }),
    signIn("shop/p", ["HTTPProxy/app"]),
  ]);
  expect(outcomeOf(offline)).toEqual(["/oauth2/callback /oauth2/sign_out /"]);
  expect(offline.answer({ host: "a.test", path: "/" })).toMatch(/^shop\/app/);
});

test("a route with two sign-ins is held, and one policy at two levels counts once", () => {
  const app = shopRoute("app", [rule("/", "app")]);
  const twice = signIn("shop/p", ["Gateway/edge", "HTTPRoute/app"]);
  expect(outcomeOf(onGateway(app, twice))).toEqual(["/oauth2/callback /oauth2/sign_out /"]);
  expect(
    outcomeOf(onGateway(app, twice, signIn("shop/q", ["HTTPRoute/app"], { clientID: "other" }))),
  ).toEqual([expect.stringContaining("two RoutePolicies")]);
});

test("cookies stay hidden from a neighbour while the sign-in is broken", () => {
  const neighbour = httpRoute("blog/app", "shop/edge", "a.test", [rule("/blog", "app")], since(2010));
  const broken = signIn("shop/p", ["HTTPRoute/app"], { secretName: "absent" });
  const hides = (...objects) =>
    [
      ...onGateway(shopRoute("app", [rule("/", "app")]), broken, ...objects).pipeline.model.hosts.entries(),
    ].some(([, host]) => host.policy?.hidesSessionCookies);
  expect([hides(), hides(neighbour)]).toEqual([false, true]);
});

test("the cookies' key is the same in each build, and the client secret alone does not give it", () => {
  const keyWith = (client) => {
    const app = root("shop/app", "a.test", { routes: [route("/", "app")] });
    const offline = new Offline([service("shop/app"), client, app, signIn("shop/p", ["HTTPProxy/app"])]);
    const { cookieKey } = secretsOfSession(routesIn(offline)[0].policy.oidcSession);
    expect(offline.pipeline.desiredConfigs.get("default HTTPProxy/shop/app").needs).toContainEqual(
      expect.objectContaining({ type: "secret", name: cookieKey }),
    );
    return offline.output().resources[`default secret:${cookieKey}`];
  };
  const key = keyWith(secret("shop/client"));
  expect(keyWith(secret("shop/client", "\xef\xbb\xbfhunter2\r\n"))).toBe(key);
  expect(keyWith(secret("shop/client", "hunter2", "2"))).not.toBe(key);
  expect(keyWith(secret("shop/client", "hunter3"))).not.toBe(key);
});

const oidc = (fields: object, ofProvider: object = {}) => ({
  oidc: { clientID: "shop", secretName: "client", ...fields, provider: { ...provider, ...ofProvider } },
});
const remote = { name: "a", remoteJWKS: { uri: "https://id.test/jwks" } };
const toHeader = (header: string) => ({
  jwtProviders: [{ ...remote, claimsToHeaders: [{ claim: "sub", header }] }],
});
const groups = { requiredClaims: [{ name: "groups", values: ["a"] }] };

function faultsOf(spec: object, settings = defaultSettings) {
  const app = root("shop/app", "a.test", { routes: [route("/", "app")] });
  const short = object("v1", "Secret", "shop/short", {
    data: { "client-secret": "YQ==", "cookie-secret": "YQ==" },
  });
  const offline = new Offline(
    [...common, short, app, routePolicy("shop/p", ["HTTPProxy/app"], spec)],
    settings,
  );
  expect(offline.answer({ host: "a.test", path: "/" })).toBe(503);
  return offline.pipeline.reports.routePolicies.get("shop/p").problems.filter(isError).map(describeProblem);
}

test.for([
  ["oidc.clientID", oidc({ clientID: "a&redirect_uri=b" })],
  ["oidc.scopes[0]", oidc({ scopes: ["a b"] })],
  ["oidc.callbackPath", oidc({ callbackPath: "/%REQ(cookie)%" })],
  ["oidc.callbackPath", oidc({ callbackPath: "/a/../b" })],
  ["oidc.signOutPath", oidc({ signOutPath: "//elsewhere.test" })],
  ["oidc.signOutPath", oidc({ signOutPath: "/a", callbackPath: "/a" })],
  ["oidc.secretName", oidc({ secretName: "../blog/client" })],
  ["oidc.secretName", oidc({ secretName: "short" })],
  ["oidc.provider.authorizationEndpoint", oidc({}, { authorizationEndpoint: "javascript:alert(1)" })],
  ["oidc.provider.authorizationEndpoint", oidc({}, { authorizationEndpoint: "https://id.test/\r\nx: y" })],
  ["oidc.provider.endSessionEndpoint", oidc({}, { endSessionEndpoint: "https://id.test/end?a=b" })],
  ["oidc.provider.tokenEndpoint", oidc({}, { service: { name: "app", port: 80 } })],
  [
    "oidc.provider.service",
    oidc({}, { tokenEndpoint: "/t", service: { name: "app", namespace: "blog", port: 80 } }),
  ],
  ["oidc.provider.jwksURI", oidc(groups)],
  ["oidc.provider.issuer", oidc(groups, { jwksURI: "https://id.test/jwks" })],
  ["jwtVerificationPolicy", { jwtVerificationPolicy: groups }],
  ["jwtVerificationPolicy", { jwtProviders: [remote], jwtVerificationPolicy: { disabled: true, ...groups } }],
  ["jwtProviders[1].name", { jwtProviders: [remote, remote] }],
  ["jwtProviders[0].claimsToHeaders[0].header", toHeader("Host")],
  ["jwtProviders[0].claimsToHeaders[0].header", toHeader("x_envoy_max_retries")],
  ["jwtProviders[0].claimsToHeaders[0].header", toHeader(":path")],
] as const)("a wrong %s holds the route", ([field, spec]) => {
  expect(faultsOf(spec)).toEqual([expect.stringContaining(`spec.${field}:`)]);
});

test("a provider's URL needs the feature remoteJWKS", () => {
  const { routing } = defaultSettings;
  const { everywhere } = routing.limits;
  const limits = {
    ...routing.limits,
    everywhere: { ...everywhere, features: { ...everywhere.features, remoteJWKS: false } },
  };
  const settings = { ...defaultSettings, routing: { ...routing, limits } };
  for (const spec of [oidc({}), { jwtProviders: [remote] }])
    expect(faultsOf(spec, settings)).toEqual([expect.stringContaining("remoteJWKS")]);
});
