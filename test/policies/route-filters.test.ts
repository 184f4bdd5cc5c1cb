/* The filters that routes carry: none is skipped, whichever way a request reaches the route, and each Envoy gets what it can run. */
import { beforeAll, describe, expect, test } from "vitest";
import { MIN_HOSTS_FOR_STUBS } from "../../src/envoy/routes/wildcard-stub.ts";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import {
  extensionService,
  httpProxy,
  include,
  object,
  root,
  route,
  routePolicy,
  tlsSecret,
} from "../cluster/objects.ts";
import { OLDEST_ENVOY } from "../cluster/programs.ts";
import { HASHES, htpasswd, opaqueSecret, signedIn } from "../support/passwords.ts";
import { ALONE, conditionOf, eventually, until, useCluster } from "../support/stage.ts";

const cluster = useCluster();
let controller: Controller;
let newest: Envoy;
let oldest: Envoy;

const asking = (status: number) => ({
  forwardAuth: { service: { name: "auth", port: 80 }, path: `/?status=${status}` },
});
const PASSWORDS = { basicAuth: { secretName: "users" } };
const USER = signedIn("user");
const site = (name: string, fields: object = {}, fqdn = `${name}.test`) =>
  root(`web/${name}`, fqdn, { routes: [route("/", "app")], ...fields });
const policies = (target: string, ...specs: object[]) =>
  specs.map((spec, index) => routePolicy(`web/${target}-${index}`, [`HTTPProxy/${target}`], spec));
const withVault = { includes: [include("/vault", "web/vault")] };

const MOVES_TO_VAULT = `function envoy_on_request(handle) handle:headers():replace(":path", "/vault/") end`;
const keyed = site("keyed");
const limited = site("limited");

beforeAll(async () => {
  for (const key of ["web/app", "web/auth", "other/app"]) await cluster.backend(key);
  const gold = [{ header: { name: "x-tier", exact: "gold" } }];
  await cluster.api.apply(
    ...["web/users", "other/users"].map((key) =>
      opaqueSecret(key, { auth: htpasswd({ user: HASHES.bcrypt2b }) }),
    ),
    opaqueSecret("web/keys", { client: "key" }),
    object("v1", "ConfigMap", "web/pages", { data: { page: "Sorry" } }),
    tlsSecret("web/tls", await cluster.certificate("moved.test")),
    extensionService("web/auth", { protocol: "http/1.1" }),
    ...Array.from({ length: MIN_HOSTS_FOR_STUBS }, (_, n) => site(`filler-${n}`)),
    ...[site("admitted"), ...policies("admitted", PASSWORDS, asking(200), asking(202), asking(204))],
    ...[site("last"), ...policies("last", PASSWORDS, asking(200), asking(202), asking(403))],
    ...[site("five"), ...policies("five", PASSWORDS, ...[200, 201, 202, 204].map(asking))],
    httpProxy("web/vault", { routes: [route("/", "app")] }),
    ...policies(
      "vault",
      PASSWORDS,
      { maxRequestBodySize: 8 },
      {
        errorPages: [{ statusCodes: [404], configMap: { name: "pages", key: "page" } }],
      },
    ),
    site("wild", withVault, "*.wild.test"),
    // In a namespace of its own, since a wildcard whose routes a redirect may reach has no stub.
    root("other/site", "redirecting.test", {
      routes: [route("/", "app", { internalRedirectPolicy: {} })],
      includes: [include("/vault", "other/vault")],
    }),
    httpProxy("other/vault", { routes: [route("/", "app")] }),
    routePolicy("other/vault", ["HTTPProxy/vault"], PASSWORDS),
    site("scripted", {
      ...withVault,
      routes: [route("/", "app", { luaPolicy: { script: MOVES_TO_VAULT } })],
    }),
    site("moved", {
      includes: [{ name: "vault", conditions: gold }],
      virtualhost: {
        fqdn: "moved.test",
        tls: { secretName: "tls" },
        authorization: {
          extensionRef: { name: "auth" },
          serviceType: "http",
          responseTimeout: "20s",
          httpSettings: { allowedUpstreamHeaders: [{ exact: "x-tier" }] },
        },
      },
    }),
    keyed,
    ...policies(
      "keyed",
      { apiKeyAuth: { secretName: "keys" } },
      { errorPages: [{ statusCodes: [503], configMap: { name: "pages", key: "page" } }] },
    ),
    ...[limited, ...policies("limited", { maxRequestBodySize: "1Ki" })],
  );
  const config = { limits: { features: { lua: "allow" } }, ready: { "vanished-wait": "1s" } };
  controller = await cluster.controller({ flags: [ALONE], config }).start();
  [newest, oldest] = await Promise.all(
    [undefined, OLDEST_ENVOY].map((version) => cluster.envoy(controller, { version, sidecar: true }).start()),
  );
}, 300_000);

describe.for(["newest", "oldest"])("on the %s Envoy", (which) => {
  const envoy = () => (which === "newest" ? newest : oldest);
  const outcome = (url: string, options?: object) => envoy().outcome(url, options);

  test("each of four checks that pause a request runs, and a fifth holds the route", async () => {
    expect(await outcome("http://admitted.test/", USER)).toBe("app");
    expect(await outcome("http://admitted.test/")).toBe(401);
    expect(await outcome("http://last.test/", USER)).toBe(403);
    expect(await outcome("http://five.test/", USER)).toBe(503);
  });

  test("a wildcard's stub runs the filters of the route that it leads to", async () => {
    expect((await envoy().admin("/config_dump")).includes('"cluster": "none"')).toBe(true);
    expect(await outcome("http://a.wild.test/")).toBe("app");
    expect(await outcome("http://a.wild.test/vault/")).toBe(401);
    expect(await outcome("http://a.wild.test/vault/", USER)).toBe("app");
    const upload = { ...USER, method: "POST", body: "over eight bytes" };
    expect(await outcome("http://a.wild.test/vault/", upload)).toBe(413);
    expect((await envoy().request("http://a.wild.test/vault/?status=404", USER)).body).toBe("Sorry");
  });

  test("an internal redirect meets its target's", async () => {
    const url = "http://redirecting.test/?status=302&header=location:http://redirecting.test/vault/";
    expect(await outcome(url)).toBe(401);
    expect(await outcome(url, USER)).toBe("app");
  });

  test("so does a request that an authorization server's header moves", async () => {
    expect(await outcome("https://moved.test/")).toBe("app");
    expect(await outcome("https://moved.test/?header=x-tier:gold")).toBe(401);
    expect(await outcome("https://moved.test/?header=x-tier:gold", USER)).toBe("app");
  });

  test("one that a script moves past them is refused", async () => {
    expect(await outcome("http://scripted.test/vault/", USER)).toBe("app");
    expect(await outcome("http://scripted.test/")).toBe(403);
  });
});

test("an Envoy that lacks a filter answers 503 with the error page, and status says so until it has left", async () => {
  const withKey = { headers: { "x-api-key": "key" } };
  expect(await newest.outcome("http://keyed.test/", withKey)).toBe("app");
  expect(await oldest.request("http://keyed.test/", withKey)).toMatchObject({ status: 503, body: "Sorry" });
  const status = await until(cluster, keyed, "False/Failed");
  expect(conditionOf(status, "Ready").message).toMatch(/answers 503 on Envoy 1\.38: .*Envoy 1\.40/);
  await eventually(async () => {
    const { warnings } = conditionOf(await until(cluster, limited, "True/Ready"), "Valid");
    expect(warnings[0].message).toMatch(/on Envoy 1\.38: .*goes by Content-Length/);
  });

  const added = site("added");
  await cluster.api.apply(...policies("added", { apiKeyAuth: { secretName: "keys" } }));
  await cluster.api.apply(added);
  await expect.poll(() => oldest.outcome("http://added.test/", withKey)).toBe(503);
  await cluster.api.apply(...policies("added", PASSWORDS));
  await until(cluster, added, "True/Ready");
  expect(await oldest.outcome("http://added.test/", USER)).toBe("app");
  expect(await controller.metric("bulkhead_envoy_refusals_total")).toBe(0);

  await oldest.program.stop();
  await until(cluster, keyed, "True/Ready");
});
