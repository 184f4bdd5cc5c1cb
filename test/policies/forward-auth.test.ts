/* What the table does not try of authorization servers: a real oauth2-proxy, ExternalAuth, and servers and policies that misbehave. */
import fc from "fast-check";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { chromiumPath } from "../cluster/browser.ts";
import type { Envoy } from "../cluster/envoy.ts";
import {
  backendTlsPolicy,
  caConfigMap,
  gateway,
  gatewayClass,
  httpRoute,
  parent,
  rule,
} from "../cluster/gateway-objects.ts";
import {
  extensionService,
  httpProxy,
  root,
  route,
  routePolicy,
  service,
  site,
  tlsSecret,
} from "../cluster/objects.ts";
import { Program } from "../cluster/process.ts";
import { DEFAULT_ENVOY, OLDEST_ENVOY } from "../cluster/programs.ts";
import { GATEWAY } from "../cluster/sandbox.ts";
import { answering, grpcAuthServer, headerOptions, httpAuthServer } from "../servers/auth-servers.ts";
import { OidcProvider } from "../servers/oidc-provider.ts";
import { oauth2ProxyPath } from "../servers/programs.ts";
import { ALONE, eventually, seen, useCluster } from "../support/stage.ts";
import { readRecipe } from "./recipes.ts";

const cluster = useCluster();
const PORT = 9000;
let envoys: Envoy[];
let http: Awaited<ReturnType<typeof httpAuthServer>>;
let grpc: Awaited<ReturnType<typeof grpcAuthServer>>;
let proxyAddress: string;

const named = (name: string) => ({ name, port: 80 });
const ADMITTED = answering({});

/** A host of this name, under a RoutePolicy. */
function under(name: string, spec: object, routes = [route("/", "app")]) {
  return [
    routePolicy(`web/${name}`, [`HTTPProxy/${name}`], spec),
    root(`web/${name}`, `${name}.test`, { routes }),
  ];
}

function externalAuth(name: string, fields: object = {}) {
  const protocol = name === "grpc" ? { protocol: "GRPC", grpc: {} } : { protocol: "HTTP", http: {} };
  return { type: "ExternalAuth", externalAuth: { backendRef: named(name), ...protocol, ...fields } };
}

const externalAuthRules = [
  rule("/all", "app", { filters: [externalAuth("http")] }),
  rule("/listed", "app", {
    filters: [
      externalAuth("http", {
        http: { path: "/check/", allowedHeaders: ["X-Answer"], allowedResponseHeaders: ["X-User"] },
        forwardBody: { maxSize: 8 },
      }),
    ],
  }),
  rule("/copied", "app", { filters: [externalAuth("http", { http: { allowedHeaders: ["x-answer"] } })] }),
  rule("/grpc", "app", { filters: [externalAuth("grpc", { grpc: { allowedHeaders: ["x-answer"] } })] }),
  rule("/moved", "app", {
    backendRefs: [],
    filters: [externalAuth("grpc"), { type: "RequestRedirect", requestRedirect: { hostname: "new.test" } }],
  }),
  rule("/split", "app", {
    backendRefs: [named("app"), { ...named("other"), filters: [externalAuth("grpc")] }],
  }),
  rule("/both", "app", {
    filters: [externalAuth("grpc")],
    backendRefs: [{ ...named("app"), filters: [externalAuth("http")] }],
  }),
  rule("/tls", "app", { filters: [externalAuth("secure")] }),
];

const pieces = [
  ...[
    "host",
    "Host",
    ":path",
    ":authority",
    "content-length",
    "x-envoy-max-retries",
    "x-bulkhead-path-1",
    "x-a",
    "x_b",
    "cookie",
  ],
  ...[
    "100%",
    "%",
    "%%",
    "%REQ(",
    "%REQ(:path)%",
    "%REQ(a?b):3%",
    "%CEL(1)%",
    "%NONE%",
    "%DOWNSTREAM_PEER_CERT_V_END%",
    ")%",
  ],
  ...[
    "\r\n",
    "\0",
    "\t",
    " ",
    "é",
    "\u{1f600}",
    '"',
    "]]",
    "\\",
    ",",
    "/",
    "?",
    "#",
    "a".repeat(17_000),
    "-".repeat(40),
  ],
];
const hostile = fc
  .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 3 })
  .map((all) => all.join(""));
const short = hostile.map((text) => text.slice(0, 60));

/** Each has one hostile field, or it would nearly always be refused for another. */
const hostilePolicies = fc.sample(
  fc.tuple(
    fc.constantFrom("http", "grpc"),
    fc.oneof(
      hostile.map((name) => ({ setHeaders: [{ name, value: "a" }] })),
      hostile.map((value) => ({ setHeaders: [{ name: "x-a", value }] })),
      hostile.map((name) => ({ headersToBackend: [name] })),
      hostile.map((name) => ({ headersToServer: [name, "x-answer"] })),
      hostile.map((name) => ({ headersToClient: [name] })),
      hostile.map((text) => ({ context: { [text]: text } })),
      short.map((text) => ({ path: `/${text}` })),
      short.map((text) => ({ signIn: { url: `/${text}` } })),
      short.map((text) => ({ signIn: { url: "/", redirectParameter: text } })),
    ),
  ),
  { seed: 7, numRuns: 120 },
);
hostilePolicies.push(
  ["http", { setHeaders: [{ name: "host", value: "a" }] }],
  ["http", { setHeaders: [{ name: "x-a", value: "100%" }] }],
  ["grpc", { signIn: { url: "/100%" } }],
);

beforeAll(async () => {
  await cluster.installGatewayApi();
  http = await httpAuthServer(await cluster.reserve("web/http", PORT), PORT);
  grpc = await grpcAuthServer(await cluster.reserve("web/grpc", PORT), PORT);
  proxyAddress = await cluster.reserve("web/oauth2-proxy", PORT);
  await cluster.reserve("web/down", PORT);
  await Promise.all(["web/app", "web/other"].map((key) => cluster.backend(key)));
  await cluster.backend("web/secure", { tls: await cluster.certificate("secure.test") });
  const tls = { secretName: "tls" };
  const httpSettings = { allowedAuthorizationHeaders: [{ prefix: "Content-" }] };
  const byRole = route("/", "other", { conditions: [{ header: { name: "x-role", exact: "admin" } }] });
  await cluster.api.apply(
    gatewayClass("bulkhead"),
    gateway("web/edge"),
    httpRoute("web/filters", "web/edge", "filters.test", externalAuthRules),
    caConfigMap("web/ca", cluster.ca),
    backendTlsPolicy("web/secure", "ca", "secure.test"),
    service("web/oauth2-proxy", 4180),
    tlsSecret("web/tls", await cluster.certificate("site.test")),
    routePolicy("web/signed-in", ["HTTPProxy/shop"], readRecipe("Sign in through oauth2-proxy", "web").spec),
    httpProxy("web/shop", { routes: [route("/", "app")] }),
    site(
      "web/site",
      "site.test",
      { tls },
      [route("/oauth2", "oauth2-proxy", { services: [{ name: "oauth2-proxy", port: 4180 }] })],
      {
        includes: [{ name: "shop" }],
      },
    ),
    ...under(
      "grpc",
      {
        forwardAuth: {
          serviceType: "grpc",
          service: named("grpc"),
          context: { a: "é" },
          withRequestBody: { maxRequestBytes: 2e6 },
        },
      },
      [route("/", "app"), byRole],
    ),
    ...under("http", {
      forwardAuth: {
        service: named("http"),
        headersToBackend: ["x-groups"],
        method: "POST",
        withRequestBody: { maxRequestBytes: 2e6 },
      },
    }),
    ...under("down", { forwardAuth: { service: named("down") } }),
    ...under("secure", { forwardAuth: { url: "http://secure.web.svc/" } }),
    extensionService("web/grpc"),
    extensionService("web/down", { protocol: "http/1.1" }),
    site(
      "web/own",
      "own.test",
      { tls, authorization: { extensionRef: { name: "grpc" }, responseTimeout: "10s" } },
      [route("/", "app")],
    ),
    site(
      "web/own-down",
      "own-down.test",
      { tls, authorization: { extensionRef: { name: "down" }, serviceType: "http", httpSettings } },
      [route("/", "app")],
    ),
    ...hostilePolicies.flatMap(([serviceType, fields], index) =>
      under(`h${index}`, { forwardAuth: { serviceType, service: named(serviceType), ...fields } }),
    ),
  );
  const config = {
    gateway: { gatewayRef: parent("web/edge") },
    limits: { timeouts: { response: { max: "20s" } } },
  };
  const controller = await cluster.controller({ flags: [ALONE], config }).start();
  envoys = await Promise.all(
    [DEFAULT_ENVOY, OLDEST_ENVOY].map((version) => cluster.envoy(controller, { version }).start()),
  );
});
afterAll(() => [http, grpc].map((server) => server?.stop()));

test("Chromium signs in and out through oauth2-proxy", async () => {
  const SITE = "https://site.test:8443";
  const provider = await new OidcProvider({ address: GATEWAY }).start();
  onTestFinished(() => provider.stop());
  const flags = {
    "http-address": `${proxyAddress}:${PORT}`,
    provider: "oidc",
    "oidc-issuer-url": provider.issuer,
    "client-id": provider.clientId,
    "client-secret": provider.clientSecret,
    "cookie-secret": "0123456789abcdef",
    "code-challenge-method": "S256",
    scope: "openid email",
    "email-domain": "example.com",
    "reverse-proxy": true,
    "set-xauthrequest": true,
    "whitelist-domain": "site.test:8443",
  };
  const proxy = new Program("oauth2-proxy", [
    oauth2ProxyPath(),
    ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
  ]);
  onTestFinished(async () => void (await proxy.stop()));
  await proxy.until(async () => (await envoys[0].outcome(SITE)) === 302);

  const args = [`--host-resolver-rules=MAP site.test ${envoys[0].address}`, "--ignore-certificate-errors"];
  const browser = await chromium.launch({ executablePath: chromiumPath(), args });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ extraHTTPHeaders: { "x-auth-request-email": "root@example.com" } });
  const wanted = `${SITE}/orders?page=2&q=a%26b`;
  await page.goto(wanted);
  await page.fill("input[name=login]", "alice");
  const [response] = await Promise.all([page.waitForResponse(wanted), page.click("button")]);
  expect((await response.json()).headers).toMatchObject({
    "x-auth-request-user": "alice",
    "x-auth-request-email": "alice@example.com",
  });
  await page.waitForURL(wanted);
  expect((await page.goto(`${SITE}/?status=401`)).status()).toBe(401);

  await page.goto(`${SITE}/oauth2/sign_out?rd=/oauth2/sign_in`);
  const statusOfOrders = () =>
    page.evaluate(() => fetch("/orders", { redirect: "manual" }).then(({ type }) => type));
  expect(await statusOfOrders()).toBe("opaqueredirect");
});

test("ExternalAuth over HTTP sends and copies what its lists say", async () => {
  const url = (path: string) => `http://filters.test${path}`;
  const approval = {
    headers: {
      "x-user": "ann",
      "x-more": "1",
      "content-type": "text/html",
      "x-envoy-upstream-rq-timeout-ms": "0",
    },
  };
  const posted = {
    method: "POST",
    body: "order",
    ...answering(approval, { "content-type": "text/plain", authorization: "a" }),
  };
  for (const envoy of envoys) {
    expect(await envoy.outcome(url("/all/x"), posted)).toBe(401);
    expect(http.last).toMatchObject({ method: "POST", url: "/all/x", body: "" });
    expect(http.last.headers).toMatchObject({
      host: "filters.test",
      authorization: "a",
      "content-length": "0",
    });
    expect(http.last.headers["content-type"]).toBeUndefined();

    const { headers: listed } = await seen(envoy, url("/listed"), posted);
    expect([listed["x-user"], listed["x-more"], http.last.url, http.last.body]).toEqual([
      "ann",
      undefined,
      "/check/listed",
      "order",
    ]);
    expect(
      (await seen(envoy, url("/listed"), answering({}, { "x-user": "root" }))).headers["x-user"],
    ).toBeUndefined();
    expect(await envoy.outcome(url("/listed"), { ...posted, body: "a longer order" })).toBe(413);

    expect((await seen(envoy, url("/copied"), posted)).headers).toMatchObject({
      "x-user": "ann",
      "x-more": "1",
      "content-type": "text/plain",
      "content-length": "5",
      "x-envoy-expected-rq-timeout-ms": "15000",
    });
  }
});

test("ExternalAuth guards a redirect, one backend of two, and a backend after its rule", async () => {
  for (const envoy of envoys) {
    const outcome = (path: string, options?: object) => envoy.outcome(`http://filters.test${path}`, options);
    expect([
      await outcome("/grpc"),
      await outcome("/grpc", answering({ status: {} }, { "x-other": "1" })),
    ]).toEqual([401, "app"]);
    expect(Object.keys(grpc.last.headers).filter((name) => !name.startsWith(":"))).toEqual(["x-answer"]);
    expect([await outcome("/moved"), await outcome("/moved", ADMITTED)]).toEqual([401, 302]);
    const split = async (options?: object) =>
      new Set(await Promise.all(Array.from({ length: 40 }, () => outcome("/split", options))));
    expect([await split(), await split(ADMITTED)]).toEqual([
      new Set(["app", 401]),
      new Set(["app", "other"]),
    ]);
    // The backend's server is not shown `x-answer`, so it refuses what the rule's admits.
    const answers = [{ status: { code: 7 } }, {}];
    expect(await Promise.all(answers.map((answer) => outcome("/both", answering(answer))))).toEqual([
      403, 401,
    ]);
  }
});

test("a server's BackendTLSPolicy applies", async () => {
  for (const envoy of envoys)
    for (const url of ["http://filters.test/tls", "http://secure.test/"])
      expect(await envoy.outcome(url)).toBe("app");
});

test("a server can choose no route, path, Host or timeout, and cannot frame a request or a response", async () => {
  const headers = headerOptions({
    ":path": "/admin",
    ":authority": "other.test",
    ":method": "DELETE",
    "x-role": "admin",
    "x-envoy-upstream-rq-timeout-ms": "999999",
    "x-forwarded-client-cert": "Subject=root",
    "content-length": "3",
  });
  const framing = headerOptions({ "Content-Length": "3" });
  for (const envoy of envoys) {
    const got = await seen(envoy, "http://grpc.test/x", answering({ ok_response: { headers } }));
    expect(got).toMatchObject({
      backend: "app",
      path: "/x",
      headers: { host: "grpc.test", "x-role": "admin" },
    });
    expect(Object.keys(got.headers)).not.toContain("x-forwarded-client-cert");
    expect([got.headers["x-envoy-expected-rq-timeout-ms"], got.headers["content-length"]]).toEqual([
      "15000",
      undefined,
    ]);
    const own = await seen(
      envoy,
      "https://own.test/x",
      answering({ ok_response: { headers: headers.slice(4, 5) } }),
    );
    expect(own.headers["x-envoy-expected-rq-timeout-ms"]).toBe("15000");

    const outcome = (answer: object) => envoy.outcome("http://grpc.test/", answering(answer));
    expect(await outcome({ ok_response: { response_headers_to_add: framing } })).toBe(503);
    const framed = answering({ ok_response: { response_headers_to_add: framing } });
    expect(await envoy.outcome("https://own.test/", framed)).toBe(503);
    expect(await outcome({ ok_response: { headers: headerOptions({ "x-a": "1\r\nx-b: 2" }) } })).toBe(500);
    const denial = { status: { code: 7 }, denied_response: { headers: framing, body: "the whole refusal" } };
    expect((await envoy.request("http://grpc.test/", answering(denial))).body).toBe("the whole refusal");
  }
});

test("a refusal that would not be one whole response gives 503", async () => {
  const denials = [
    ...[5, 100, 101, 99_999].map((code) => ({ status: { code } })),
    { status: { code: 204 }, body: "HTTP/1.1 200 OK" },
    { status: { code: 204 } },
    { headers: headerOptions({ ":status": "none" }) },
  ];
  for (const envoy of envoys)
    for (const url of ["http://grpc.test/", "https://own.test/"]) {
      const outcomes = denials.map((denied_response) =>
        envoy.outcome(url, answering({ status: { code: 7 }, denied_response })),
      );
      expect(await Promise.all(outcomes), url).toEqual([503, 503, 503, 503, 503, 204, 403]);
    }
});

test("a client can neither instruct a check nor pass while its server is down", async () => {
  const headers = {
    "x-bulkhead-path-2": "r/public",
    "x-bulkhead-refusal-headers": "a",
    x_real_ip: "192.0.2.1",
    "x-real-ip": "192.0.2.1",
  };
  const asGrpc = { method: "POST", headers: { "content-type": "application/grpc" } };
  for (const envoy of envoys) {
    const got = await seen(
      envoy,
      "http://http.test/",
      answering({ headers: { "x-groups": ["a", "b"] } }, headers),
    );
    expect([got.headers["x-groups"], http.last.url]).toEqual(["a,b", "/"]);
    expect(JSON.stringify(http.last.headers)).not.toMatch(/bulkhead|192\.0\.2\.1"|x-envoy-internal/);
    const upgrade = answering({}, { connection: "upgrade", upgrade: "websocket" });
    expect([await envoy.outcome("http://filters.test/copied", upgrade), http.last.headers.upgrade]).toEqual([
      101,
      undefined,
    ]);
    expect(await envoy.outcome("http://down.test/")).toBe(503);
    for (const url of ["http://down.test/", "https://own-down.test/"]) {
      const { backend, headers: answered } = await envoy.request(url, asGrpc);
      expect([backend, answered["grpc-status"]], url).toEqual([undefined, expect.stringMatching(/^(7|14)$/)]);
    }
  }
});

test("a server gets a large body, and over gRPC its context but none of the route's settings", async () => {
  for (const envoy of envoys) {
    const body = "a".repeat(1_500_000);
    expect(await envoy.outcome("http://grpc.test/", { method: "POST", body, ...ADMITTED })).toBe("app");
    expect([grpc.last.context, grpc.last.body.length]).toEqual([{ a: "é" }, body.length]);
    expect(Object.keys(grpc.last.metadata).join()).not.toContain("bulkhead");
    expect(await envoy.outcome("http://http.test/", { method: "POST", body, ...ADMITTED })).toBe("app");
    expect(http.last.body.length).toBe(body.length);
  }
});

test("a policy with hostile text works or is refused, and Envoy neither rejects it nor crashes", async () => {
  const statusOf = async (index: number) => (await cluster.api.get(routePolicy(`web/h${index}`, []))).status;
  let working = 0;
  for (const [index, [type, fields]] of hostilePolicies.entries()) {
    const ready = await eventually(async () => {
      const condition = (await statusOf(index)).conditions.find(({ type }) => type === "Ready");
      expect(["Ready", "Blocked"], condition.message).toContain(condition.reason);
      return condition.status === "True";
    });
    working += Number(ready);
    for (const envoy of envoys) {
      const url = `http://h${index}.test/`;
      const outcomes = [await envoy.outcome(url), await envoy.outcome(url, ADMITTED)];
      const expected = ready ? [fields.signIn ? 302 : 401, "app"] : [503, 503];
      expect(outcomes, `${type} ${JSON.stringify(fields).slice(0, 200)}`).toEqual(expected);
    }
  }
  expect([working > 30, hostilePolicies.length - working > 30]).toEqual([true, true]);
});
