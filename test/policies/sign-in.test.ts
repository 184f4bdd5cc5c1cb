/* Sign-in against a real provider: in Chromium, on a host that two teams share, and while its secrets change. */
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import type { KubeObject } from "../cluster/api.ts";
import { chromiumPath } from "../cluster/browser.ts";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import {
  caSecret,
  httpProxy,
  include,
  object,
  root,
  route,
  routePolicy,
  site,
  tlsSecret,
} from "../cluster/objects.ts";
import { GATEWAY } from "../cluster/sandbox.ts";
import { OidcProvider } from "../servers/oidc-provider.ts";
import { signer } from "../support/credentials.ts";
import { ALONE, deploy, eventually, seen, steadyLoad, until, useCluster } from "../support/stage.ts";
import { Visitor } from "../support/visitor.ts";

const cluster = useCluster();
const SITE = "https://site.test:8443";
let controller: Controller;
let envoy: Envoy;
let provider: OidcProvider;

/** A controller that is slow to send one secret. */
const withholdsSecret = {
  file: "xds/subscription.js",
  replace: "itemFor(name) {",
  with: 'itemFor(name) { if (this.view.get({ type: this.type, name })?.body.includes("withheld")) return;',
};

function clientSecret(key: string, entries: Record<string, string> = {}) {
  const all = Object.entries({ "client-secret": provider.clientSecret, ...entries });
  return object("v1", "Secret", key, {
    data: Object.fromEntries(all.map(([name, text]) => [name, btoa(text)])),
  });
}

function signIn(key: string, targets: string[], fields: object = {}, subjectName = "login.test") {
  const oidc = {
    provider: { ...provider.endpoints, validation: { caSecret: "ca", subjectName } },
    clientID: provider.clientId,
    secretName: "client",
    scopes: ["email", "groups"],
    requiredClaims: [{ name: "groups", values: ["admins"] }],
    claimsToHeaders: [{ claim: "email", header: "x-email" }],
    ...fields,
  };
  return routePolicy(
    key,
    targets.map((name) => `HTTPProxy/${name}`),
    { oidc },
  );
}

const app = (key: string, prefix = "/") => httpProxy(key, { routes: [route(prefix, "app")] });
const own = (name: string) => root(`shop/${name}`, `${name}.test`, { routes: [route("/", "app")] });

beforeAll(async () => {
  provider = await new OidcProvider({
    address: GATEWAY,
    tls: await cluster.certificate("login.test"),
  }).start();
  await Promise.all(["shop/app", "blog/app"].map((key) => cluster.backend(key)));
  await cluster.api.apply(
    tlsSecret("blog/tls", await cluster.certificate("site.test")),
    ...["shop", "blog"].flatMap((name) => [
      clientSecret(`${name}/client`),
      caSecret(`${name}/ca`, cluster.ca),
    ]),
    signIn("shop/sign-in", ["app", "reports"]),
    signIn("shop/other", ["other"]),
    signIn("blog/sign-in", ["drafts"]),
    ...["shop/app", "shop/reports", "shop/other", "blog/drafts"].map((key) => app(key)),
  );
  controller = await cluster.controller({ flags: [ALONE], faults: [withholdsSecret] }).start();
  envoy = await cluster.envoy(controller).start();
  const includes = ["shop/app", "shop/reports", "shop/other", "blog/drafts"].map((key) =>
    include(`/${key.split("/")[1]}`, key),
  );
  await deploy(
    cluster,
    root("blog/site", "site.test", { tls: { secretName: "tls" }, routes: [route("/", "app")], includes }),
  );
  for (const key of ["shop/app", "shop/reports", "shop/other", "blog/drafts"])
    await until(cluster, app(key), "True/Ready");
});
afterAll(() => provider?.stop());

/** Applies the objects, and waits until each HTTPProxy and each RoutePolicy among them is Ready. */
async function protect(...objects: KubeObject[]) {
  await deploy(cluster, ...objects);
  for (const one of objects) if (one.kind === "RoutePolicy") await until(cluster, one, "True/Ready");
}

/** The Envoy, for requests that all have these options. */
function sending(always: object) {
  return { outcome: (url, options) => envoy.outcome(url, { ...options, ...always }) } as Envoy;
}

async function signedIn(url: string) {
  const visitor = new Visitor(envoy, provider);
  expect((await visitor.open(url, "alice")).backend).toBe("app");
  return visitor;
}

test("Chromium signs in, refreshes, loses its group, and signs out at the provider too", async () => {
  const args = [`--host-resolver-rules=MAP site.test ${envoy.address}`, "--ignore-certificate-errors"];
  const browser = await chromium.launch({ executablePath: chromiumPath(), args });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const submit = async (login: string, destination: string) => {
    await page.fill("input[name=login]", login);
    const [response] = await Promise.all([page.waitForResponse(destination), page.click("button")]);
    await page.waitForURL(destination);
    return response;
  };
  const signOut = async () => {
    await page.goto(`${SITE}/app/oauth2/sign_out`);
    await page.click("button");
    await page.waitForURL(`${SITE}/`);
  };

  provider.accounts.carol = { email: "carol@example.com", groups: ["admins"] };
  provider.lifetime = 2;
  onTestFinished(() => {
    provider.lifetime = 600;
  });
  await page.goto(`${SITE}/app/orders?page=2`);
  const first = await submit("carol", `${SITE}/app/orders?page=2`);
  expect((await first.json()).headers["x-email"]).toBe("carol@example.com");
  expect(await page.evaluate("document.cookie")).toBe("");

  // A script cannot follow a redirect to the provider, so only a refresh can bring the new claims.
  const byScript = () =>
    page.evaluate(() =>
      fetch("/app/").then(async (one) => (one.ok ? (await one.json()).headers["x-email"] : one.status)),
    );
  provider.accounts.carol = { email: "carol@example.org", groups: ["admins"] };
  await expect.poll(byScript).toBe("carol@example.org");
  expect(provider.grants).toContain("refresh_token");
  provider.accounts.carol = { groups: [] };
  await expect.poll(byScript).toBe(403);

  provider.lifetime = 600;
  await signOut();
  expect(await byScript()).toBe(401);
  await page.goto(`${SITE}/app/`);
  expect((await submit("bob", `${SITE}/app/`)).status()).toBe(403);
});

test("a session's cookies are worth nothing on another route, policy or namespace with the same client", async () => {
  const cookie = (await signedIn(`${SITE}/app/`)).cookieFor(`${SITE}/app/`);
  const idIn = (text: string) => /Session-(.{8})-/.exec(text)[1];
  const [grants, targets] = [provider.grants.length, ["/app/", "/reports/", "/other/", "/drafts/"]];
  const outcomes = [];
  for (const path of targets) {
    const theirs = idIn((await envoy.request(SITE + path)).headers["set-cookie"][0]);
    const renamed = cookie.replaceAll(idIn(cookie), theirs);
    outcomes.push(await envoy.outcome(SITE + path, { headers: { cookie: renamed } }));
  }
  expect(outcomes).toEqual(["app", 302, 302, 302]);
  expect(provider.grants).toHaveLength(grants);
});

test("another team's backend on the host gets no session cookie, and keeps its own paths", async () => {
  const cookie = `a=1; ${(await signedIn(`${SITE}/app/`)).cookieFor(`${SITE}/app/`)}; b=2`;
  expect(cookie).toContain("-refresh=");
  expect((await seen(envoy, `${SITE}/`, { headers: { cookie } })).headers.cookie).toBe("a=1; b=2");
  expect(await envoy.outcome(`${SITE}/oauth2/callback`)).toBe("app");
});

test("a provider whose certificate has another name does not get the client secret", async () => {
  await protect(signIn("shop/misnamed", ["misnamed"], {}, "other.test"), own("misnamed"));
  const grants = provider.grants.length;
  expect((await new Visitor(envoy, provider).open("http://misnamed.test/", "alice")).status).toBe(401);
  expect(provider.grants).toHaveLength(grants);
});

test("a late secret gives 503 and no Ready, and the route table goes on without it", async () => {
  const routes = [route("/", "app")];
  await deploy(cluster, root("blog/late", "late.test", { routes }));
  await cluster.api.apply(
    clientSecret("shop/late", { "client-secret": "withheld" }),
    signIn("shop/late", ["late"], { secretName: "late" }),
    app("shop/late"),
    root("blog/late", "late.test", { routes, includes: [include("/shop", "shop/late")] }),
  );
  await expect.poll(() => envoy.outcome("http://late.test/shop/")).toBe(503);
  const gone = { conditions: [{ prefix: "/old" }], directResponsePolicy: { statusCode: 410 } };
  await cluster.api.apply(
    root("blog/late", "late.test", { routes: [...routes, gone], includes: [include("/shop", "shop/late")] }),
  );
  await expect.poll(() => envoy.outcome("http://late.test/old")).toBe(410);
  await until(cluster, app("shop/late"), "False/Pending");

  await cluster.api.apply(clientSecret("shop/late"));
  await until(cluster, app("shop/late"), "True/Ready");
  await signedIn("http://late.test/shop/");

  await cluster.api.delete(clientSecret("shop/late"));
  await expect.poll(() => envoy.outcome("http://late.test/shop/")).toBe(503);
  await until(cluster, app("shop/late"), "False/Blocked");
  expect(await envoy.outcome("http://late.test/")).toBe("app");
});

test("a new client secret is used at once, and only a new cookie-secret ends the sessions", async () => {
  const [url, first, second] = ["http://rotating.test/", "1".repeat(32), "2".repeat(32)];
  const policy = signIn("shop/rotating", ["rotating"], { secretName: "rotating" });
  await protect(clientSecret("shop/rotating", { "cookie-secret": first }), policy, own("rotating"));
  const alice = await signedIn(url);
  await cluster.api.apply(
    clientSecret("shop/rotating", { "cookie-secret": first, "client-secret": "wrong" }),
  );
  await expect.poll(async () => (await new Visitor(envoy, provider).open(url, "alice")).status).toBe(401);
  expect((await alice.request(url)).backend).toBe("app");
  await cluster.api.apply(clientSecret("shop/rotating", { "cookie-secret": second }));
  await expect.poll(async () => (await alice.request(url)).status).toBe(302);
  await eventually(() => signedIn(url));
});

test("a JWKS outlives its server while a neighbour's edits reload the route table, until it expires", async () => {
  const [keys, old, current] = [await cluster.backend("shop/keys"), signer(), signer()];
  keys.pages.set("/jwks", old.keySet);
  const jwt = (name: string, cacheDuration: string) => {
    const remoteJWKS = { service: { name: "keys", port: 80 }, uri: "/jwks", timeout: "20s", cacheDuration };
    return routePolicy(`shop/${name}`, [`HTTPProxy/${name}`], { jwtProviders: [{ name, remoteJWKS }] });
  };
  const host = (prefix: string) =>
    root("blog/api", "api.test", { routes: [route(prefix, "app")], includes: [include("/api", "shop/api")] });
  await protect(jwt("api", "1h"), jwt("brief", "2s"), host("/0"), app("shop/api"), own("brief"));
  const token = old.bearing({});
  for (const url of ["http://api.test/api/", "http://brief.test/"])
    expect(await envoy.outcome(url, token)).toBe("app");

  keys.pages.set("/jwks", current.keySet);
  await expect.poll(() => envoy.outcome("http://brief.test/", current.bearing({}))).toBe("app");
  expect(await envoy.outcome("http://brief.test/", token)).toBe(401);

  keys.stop();
  const load = steadyLoad(sending(token), "http://api.test/api/");
  for (const prefix of ["/1", "/2", "/3", "/4", "/5"]) await deploy(cluster, host(prefix));
  expect(await envoy.outcome("http://api.test/api/", token)).toBe("app");
  expect(Object.keys(await load.stop())).toEqual(["app"]);
});

test("the JWTs of an HTTPProxy and of two policies must all pass", async () => {
  const { keySet, bearing } = signer();
  const localJWKS = { secretName: "jwks", key: "keys" };
  const requiring = (name: string) =>
    routePolicy(`blog/${name}`, ["HTTPProxy/stacked"], {
      jwtProviders: [{ name, localJWKS }],
      jwtVerificationPolicy: { requiredClaims: [{ name, values: ["yes"] }] },
    });
  const stacked = (forwardJWT: boolean) => {
    const jwtProviders = [{ name: "own", default: true, issuer: "me", localJWKS, forwardJWT }];
    return site("blog/stacked", "stacked.test", { tls: { secretName: "tls" }, jwtProviders }, [
      route("/", "app"),
    ]);
  };
  const secret = object("v1", "Secret", "blog/jwks", { data: { keys: btoa(keySet) } });
  await cluster.api.apply(secret, requiring("a"), requiring("b"), stacked(true));
  const all = { iss: "me", a: "yes", b: "yes" };
  const tokens = [all, { ...all, iss: "you" }, { ...all, a: "no" }, { ...all, b: "no" }].map(bearing);
  const outcomes = () => Promise.all(tokens.map((token) => envoy.outcome("https://stacked.test/", token)));
  await expect.poll(outcomes).toEqual(["app", 401, 403, 403]);
  expect((await seen(envoy, "https://stacked.test/", tokens[0])).headers).not.toHaveProperty("authorization");

  await cluster.api.apply(stacked(false));
  expect(JSON.stringify(await until(cluster, stacked(false), "False/Blocked"))).toContain("has forwardJWT");
  await expect.poll(outcomes).toEqual([503, 503, 503, 503]);
});

test("a signed-in visitor loses no request while the policy and a neighbour are edited", async () => {
  const host = (prefix: string) =>
    root("blog/busy", "busy.test", {
      routes: [route(prefix, "app")],
      includes: [include("/shop", "shop/busy")],
    });
  const url = "http://busy.test/shop/";
  await protect(signIn("shop/busy", ["busy"]), app("shop/busy"), host("/0"));
  const headers = { cookie: (await signedIn(url)).cookieFor(url) };
  const loads = [steadyLoad(sending({ headers }), url), steadyLoad(envoy, url, 1)];
  for (const step of ["1", "2", "3", "4"]) {
    const claimsToHeaders = [{ claim: "sub", header: `x-${step}` }];
    await protect(signIn("shop/busy", ["busy"], { claimsToHeaders }), host(`/${step}`));
    expect((await seen(envoy, url, { headers })).headers[`x-${step}`]).toBe("alice");
  }
  const counts = await Promise.all(loads.map((load) => load.stop()));
  expect(counts.map(Object.keys)).toEqual([["app"], ["302"]]);
});

test("a session holds on a new Envoy of a restarted controller, and no secret was shown anywhere", async () => {
  const cookie = (await signedIn(`${SITE}/app/`)).cookieFor(`${SITE}/app/`);
  const pages = ["tree", "fleet", "dag"].map(
    (page) => `http://127.0.0.1:${controller.debugPort}/debug/${page}`,
  );
  const shown = [
    controller.log,
    envoy.program.output,
    await envoy.admin("/config_dump"),
    await cluster.kubectl("get", "routepolicies,httpproxies,events", "-A", "-o", "json"),
    ...(await Promise.all(pages.map(async (url) => (await fetch(url)).text()))),
  ].join();
  expect(shown).toContain("shop/client/client-secret");
  for (const secret of [provider.clientSecret, btoa(provider.clientSecret), "2".repeat(32)])
    expect(shown.includes(secret)).toBe(false);
  const { configs } = JSON.parse(await envoy.admin("/config_dump?resource=dynamic_active_secrets"));
  const generic = configs.flatMap(({ secret }) => secret.generic_secret?.secret.inline_string ?? []);
  expect(new Set(generic)).toEqual(new Set(["[redacted]"]));

  await controller.restart();
  const other = await cluster.envoy(controller).start();
  expect(await other.outcome(`${SITE}/app/`, { headers: { cookie } })).toBe("app");
});
