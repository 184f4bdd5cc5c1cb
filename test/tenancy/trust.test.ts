/* Withdrawn trust judges no request, and an access control is enforced or refuses. On the default Envoy and the oldest. */
import { Agent as PlainAgent } from "node:http";
import { Agent } from "node:https";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createCa, issueCertificate } from "../../src/pki/issue.ts";
import type { Gate } from "../cluster/gate.ts";
import {
  backendTlsPolicy,
  caConfigMap,
  gateway,
  gatewayClass,
  httpRoute,
  httpsListener,
  listener,
  referenceGrant,
  rule,
} from "../cluster/gateway-objects.ts";
import {
  caSecret,
  delegation,
  extensionService,
  ingress,
  ingressPath,
  object,
  route,
  site,
  tlsSecret,
} from "../cluster/objects.ts";
import { GATEWAY } from "../cluster/sandbox.ts";
import { certified, useFleet } from "../features/fleet.ts";
import { authorizer } from "../servers/small.ts";
import { crlSecret, signer } from "../support/credentials.ts";
import { deployRoutes, envoyFor, expectVerdicts, messageOf } from "../support/gateways.ts";
import { deploy, eventsOn, expectOutcomes, until, useCluster } from "../support/stage.ts";

const cluster = useCluster();
beforeAll(() => cluster.installGatewayApi("standard"));
const config: Record<string, unknown> = {
  network: { "num-trusted-hops": 1 },
  gateway: { gatewayRef: { namespace: "web", name: "bound" } },
};
const envoys = useFleet(cluster, config);
beforeAll(async () => {
  await cluster.api.apply(gatewayClass("bulkhead"), tlsSecret("web/tls", await cluster.certificate("any")));
  const stops = await Promise.all(["web/staff", "web/admins"].map((key) => authorizer(cluster, key)));
  return () => stops.map((stop) => stop());
});

const as = ({ certificate, key }) => ({ cert: certificate, key });
const bundleOf = (...cas) => ({ certificate: cas.map(({ certificate }) => certificate).join("") });
async function caAndLeaf(name: string) {
  const ca = await createCa(name);
  return { ca, leaf: await issueCertificate(ca, { commonName: name, dnsNames: ["inner"] }) };
}

/**
 * Opens a connection through each gate, and checks that it is served. The returned function sends one more request on
 * each. A client whose connection was closed makes a new one, and resumes its TLS session if it can.
 */
async function open(gates: readonly Gate[], url: string, options: object = {}, expected: unknown = "a") {
  const agents = gates.map(() => new (url.startsWith("https") ? Agent : PlainAgent)({ keepAlive: true }));
  onTestFinished(() => void agents.map((agent) => agent.destroy()));
  const again = async (more: object = {}) => [
    ...new Set(
      await Promise.all(
        gates.map((gate, at) => gate.outcome(url, { ...options, ...more, agent: agents[at] })),
      ),
    ),
  ];
  expect(await again()).toEqual([expected]);
  return again;
}

let edits = 0;
/** A new generation with the same filter chain, so that Ready can be waited for after a Secret has changed. */
const touched = () => route(`/edit-${++edits}`, "a");
async function secured(name: string, fields: object = {}, tls: object = {}) {
  const host = { tls: { secretName: "tls", ...tls }, ...fields };
  await deploy(cluster, site(`web/${name}`, `${name}.test`, host, [route("/", "a"), touched()]));
}
async function untilNewClientsGet(gates: readonly Gate[], url: string, options: object, outcome: unknown) {
  for (const gate of gates) await expect.poll(() => gate.outcome(url, options)).toBe(outcome);
}

describe("on a client's open connection", () => {
  test("a JWT is judged by no withdrawn audience, name or key", async () => {
    const [first, second] = [signer(), signer()];
    const keys = ({ keySet }) => object("v1", "Secret", "web/keys", { data: { jwks: btoa(keySet) } });
    const provider = (name, ...audiences) => ({
      jwtProviders: [{ name, audiences, default: true, localJWKS: { secretName: "keys", key: "jwks" } }],
    });
    await cluster.api.apply(keys(first));
    await Promise.all([secured("jwt", provider("one", "old", "new")), secured("bystander")]);
    const bystander = await open(envoys, "https://bystander.test");

    const withdrawn = await open(envoys, "https://jwt.test", first.bearing({ aud: "old" }));
    await secured("jwt", provider("one", "new"));
    expect([await withdrawn(), await withdrawn()]).toEqual([[421], [403]]);

    const valid = await open(envoys, "https://jwt.test", first.bearing({ aud: "new" }));
    await secured("jwt", provider("two", "new"));
    expect([await valid(), await valid()]).toEqual([[421], ["a"]]);

    await cluster.api.apply(keys(second));
    await untilNewClientsGet(envoys, "https://jwt.test", second.bearing({ aud: "new" }), "a");
    expect([await valid(), await valid(), await bystander()]).toEqual([[421], [401], ["a"]]);
  });

  test("a replaced authorization server is not asked, and failOpen ends when it is removed", async () => {
    const server = (name, more = {}) => ({
      authorization: { extensionRef: { name }, responseTimeout: "5s", ...more },
    });
    await secured("auth", server("staff"));
    const staff = await open(envoys, "https://auth.test", { headers: { authorization: "staff" } });
    await secured("auth", server("staff", { responseTimeout: "6s" }));
    expect([await staff(), await staff()]).toEqual([["a"], ["a"]]);
    await secured("auth", server("admins"));
    expect([await staff(), await staff()]).toEqual([[421], [401]]);

    await secured("auth", server("admins", { responseTimeout: "50ms", failOpen: true }));
    const slow = await open(envoys, "https://auth.test", { headers: { "x-delay": "400" } });
    await secured("auth", server("admins", { responseTimeout: "50ms" }));
    expect([await slow(), await slow()]).toEqual([[421], [403]]);
  });

  test("a client of a removed CA or on a new CRL is refused, and a renewal or one more CA refuses nobody", async () => {
    const [old, next] = await Promise.all(["old", "next"].map(caAndLeaf));
    const clientValidation = { caSecret: "clients" };
    const trust = async (cas, client, outcome) => {
      await cluster.api.apply(caSecret("web/clients", bundleOf(...cas)));
      await untilNewClientsGet(envoys, "https://mtls.test", as(client), outcome);
      await secured("mtls", {}, { clientValidation });
    };
    await cluster.api.apply(caSecret("web/clients", old.ca));
    await secured("mtls", {}, { clientValidation });
    const agent = new Agent({ keepAlive: true, ...as(old.leaf) });
    onTestFinished(() => agent.destroy());
    const certificate = async (options) =>
      (await envoys[0].request("https://mtls.test", options)).certificate;
    expect(await certificate({ agent })).toBe("any");
    await cluster.api.apply(tlsSecret("web/tls", await cluster.certificate("renewed")));
    await expect.poll(() => certificate(as(old.leaf))).toBe("renewed");
    expect([await certificate({ agent }), await certificate({ agent })]).toEqual(["any", "any"]);

    const ofOld = await open(envoys, "https://mtls.test", as(old.leaf));
    await trust([old.ca, next.ca], next.leaf, "a");
    expect([await ofOld(), await ofOld()]).toEqual([["a"], ["a"]]);
    await trust([next.ca], old.leaf, 0);
    expect([await ofOld(), await ofOld()]).toEqual([[421], [0]]);

    const revoked = await open(envoys, "https://mtls.test", as(next.leaf));
    await cluster.api.apply(await crlSecret("web/crl", next.ca, next.leaf, { reason: 1 }));
    await secured("mtls", {}, { clientValidation: { ...clientValidation, crlSecret: "crl" } });
    expect([await revoked(), await revoked()]).toEqual([[421], [0]]);
  });

  test("a raised minimum TLS version and a withdrawn delegation apply", async () => {
    await secured("version");
    const outdated = await open(envoys, "https://version.test", { maxVersion: "TLSv1.2" });
    await secured("version", {}, { minimumProtocolVersion: "1.3" });
    expect([await outdated(), await outdated()]).toEqual([[421], [0]]);

    const lent = site("web/lent", "lent.test", { tls: { secretName: "certs/lent" } }, [route("/", "a")]);
    const grant = delegation("certs/lent", ["web"]);
    await deploy(cluster, tlsSecret("certs/lent", await cluster.certificate("lent")), grant, lent);
    const client = await open(envoys, "https://lent.test");
    await cluster.api.apply(delegation("certs/lent", ["other"]));
    await untilNewClientsGet(envoys, "https://lent.test", {}, 0);
    expect(await client()).not.toContain("a");
  });

  test.for(["bound", "own"])(
    "the %s Gateway's gained validation, new CA and withdrawn grant apply",
    async (name) => {
      const [old, next] = await Promise.all(["old", "next"].map(caAndLeaf));
      const [key, url] = [`web/${name}`, `https://app.${name}.test`];
      const listeners = [listener("HTTP", 80), httpsListener(`*.${name}.test`, "tls")];
      const edit = (...objects) =>
        deployRoutes(
          cluster,
          ...objects,
          httpRoute(key, key, `app.${name}.test`, [rule("/", "a"), rule(`/${++edits}`, "a")]),
        );
      await cluster.api.apply(gateway(key, { listeners }));
      const gates =
        name === "bound" ? envoys : [(await envoyFor(cluster, cluster.controllers[0], gateway(key))).gate];
      await edit();
      const anonymous = await open(gates, url);

      const grant = referenceGrant(`certs/${name}`, "Gateway", "web", "ConfigMap");
      const caCertificateRefs = [{ group: "", kind: "ConfigMap", namespace: "certs", name }];
      const tls = { frontend: { default: { validation: { caCertificateRefs } } } };
      await cluster.api.apply(grant, caConfigMap(`certs/${name}`, old.ca), gateway(key, { listeners, tls }));
      await untilNewClientsGet(gates, url, {}, 0);
      await edit();
      expect([await anonymous(), await anonymous()]).toEqual([[421], [0]]);

      const ofOld = await open(gates, url, as(old.leaf));
      await cluster.api.apply(caConfigMap(`certs/${name}`, next.ca));
      await untilNewClientsGet(gates, url, as(next.leaf), "a");
      await edit();
      expect([await ofOld(), await ofOld()]).toEqual([[421], [0]]);

      const ofNext = await open(gates, url, as(next.leaf));
      await cluster.api.delete(grant);
      await untilNewClientsGet(gates, url, as(next.leaf), 0);
      expect(await ofNext()).not.toContain("a");
    },
  );
});

test("a backend's replaced CA reaches pooled connections and cached keys, by every API", async () => {
  const [old, next] = await Promise.all(["old", "next"].map(caAndLeaf));
  const inner = await cluster.backend("web/inner", { tls: old.leaf });
  const issuer = signer();
  inner.pages.set("/jwks", issuer.keySet);
  const validation = { caSecret: "backends", subjectName: "inner" };
  const remoteJWKS = { uri: `https://${inner.address}:8080/jwks`, timeout: "5s", validation };
  const extension = extensionService("web/inner", { protocol: "h2", validation });
  const edge = gateway("web/bound");
  const trust = (ca) => cluster.api.apply(caSecret("web/backends", ca), caConfigMap("web/backends", ca));
  await trust(old.ca);
  await cluster.api.apply(extension, edge, backendTlsPolicy("web/inner", "backends", "inner"));
  await Promise.all([
    deploy(
      cluster,
      site("web/pool", "pool.test", {}, [{ services: [{ name: "inner", port: 80, validation }] }]),
    ),
    deployRoutes(cluster, httpRoute("web/pool", "web/bound", "policy.test", [rule("/", "inner")])),
    secured("keys", { jwtProviders: [{ name: "remote", default: true, remoteJWKS }] }),
    secured("check", {
      authorization: { extensionRef: { name: "inner" }, serviceType: "http", responseTimeout: "5s" },
    }),
  ]);
  const expectAll = async (expected: unknown[]) => {
    const urls = ["http://pool.test", "http://policy.test", "https://keys.test", "https://check.test"];
    for (const envoy of envoys)
      await expect
        .poll(() => Promise.all(urls.map((url) => envoy.outcome(url, issuer.bearing({})))))
        .toEqual(expected);
  };
  await expectAll(["inner", "inner", "a", "a"]);
  await trust(next.ca);
  await expectAll([503, 503, 401, 403]);
  await trust(bundleOf(old.ca, next.ca));
  await expectAll(["inner", "inner", "a", "a"]);
});

describe("an access control is enforced or refuses", () => {
  const from = (address) => ({ headers: { "x-forwarded-for": address } });
  const annotated = (name, host, path, annotations, more = {}) =>
    ingress(`web/${name}`, host, [ingressPath(path, "a")], {
      annotations: Object.fromEntries(
        Object.entries(annotations).map(([key, value]) => [`nginx.ingress.kubernetes.io/${key}`, value]),
      ),
      ...more,
    });

  test("an Ingress's source ranges apply on both schemes, and add to an HTTPProxy's", async () => {
    const ranges = {
      "whitelist-source-range": "192.0.2.0/24, 198.51.100.1",
      "denylist-source-range": "192.0.2.9",
    };
    const ipDenyPolicy = [{ source: "Remote", cidr: "198.51.100.0/24" }];
    await cluster.api.apply(
      annotated("ranges", "ranges.test", "/", ranges, {
        tls: [{ hosts: ["ranges.test"], secretName: "tls" }],
      }),
      annotated("added", "filtered.test", "/app", ranges),
      site("web/filtered", "filtered.test", { ipDenyPolicy }, [route("/", "b")]),
    );
    const clients = ["192.0.2.1", "198.51.100.1", "192.0.2.9", "203.0.113.1"].map(from);
    for (const envoy of envoys) {
      const row = (url) =>
        expect.poll(() => Promise.all(clients.map((client) => envoy.outcome(url, client))));
      await row("http://ranges.test").toEqual(["a", "a", 403, 403]);
      await row("https://ranges.test").toEqual(["a", "a", 403, 403]);
      await row("http://filtered.test/app").toEqual(["a", 403, 403, 403]);
    }
  });

  test("an Ingress with auth-url answers 503, and its Event does not quote the value", async () => {
    const closed = annotated("closed", "closed.test", "/admin", { "auth-url": "http://user:secret@auth" });
    await cluster.api.apply(closed, annotated("beside", "closed.test", "/", {}));
    await expectOutcomes(envoys[0], { "http://closed.test/admin": 503, "http://closed.test": "a" });
    const events = async () => (await eventsOn(cluster, closed)).join();
    await expect.poll(events).toMatch(/UnsupportedAccessControl .*auth-url/);
    expect(await events()).not.toContain("secret");
  });

  test("a redirect and a direct response have their own, and a tcpproxy closes", async () => {
    const ipDenyPolicy = [{ source: "Peer", cidr: GATEWAY }];
    const answer = (prefix, fields) => ({
      conditions: [{ prefix }],
      directResponsePolicy: { statusCode: 200 },
      ...fields,
    });
    const host = {
      ...(await certified(cluster, "local.test")),
      jwtProviders: [{ name: "one", localJWKS: { secretName: "local", key: "jwks" } }],
    };
    const tcpproxy = { services: [{ name: "a", port: 80 }] };
    const closed = site("web/tcp", "tcp.test", { tls: { secretName: "tls" }, ipDenyPolicy }, [], {
      tcpproxy,
    });
    await deploy(
      cluster,
      object("v1", "Secret", "web/local", { data: { jwks: btoa(signer().keySet) } }),
      site("web/local", "local.test", host, [
        { conditions: [{ prefix: "/ip" }], requestRedirectPolicy: { path: "/" }, ipDenyPolicy },
        answer("/jwt", { jwtVerificationPolicy: { require: "one" } }),
        answer("/limit", { rateLimitPolicy: { local: { requests: 1, unit: "hour" } } }),
      ]),
    );
    await cluster.api.apply(closed);
    await until(cluster, closed, "False/Blocked");
    for (const envoy of envoys)
      await expectOutcomes(envoy, {
        "https://local.test/ip": 403,
        "https://local.test/jwt": 401,
        "https://local.test/limit": 429,
        "https://tcp.test": 0,
      });
  });
});

test("a new globalExtAuth reaches open connections, and a Gateway's own Envoys once it covers them", async () => {
  const [controller] = cluster.controllers;
  const restartWith = async (coverGateways: boolean) => {
    config.globalExtAuth = { extensionService: "web/staff", responseTimeout: "5s", coverGateways };
    await controller.restart();
  };
  const edge = gateway("web/covered", { listeners: [listener("HTTP", 80), httpsListener(undefined, "tls")] });
  await cluster.api.apply(edge);
  const { gate } = await envoyFor(cluster, controller, edge);
  const edit = () =>
    deployRoutes(
      cluster,
      httpRoute("web/covered", "web/covered", undefined, [rule("/", "a"), rule(`/${++edits}`, "a")]),
    );
  await Promise.all([edit(), deploy(cluster, site("web/plain", "plain.test", {}, [route("/", "a")]))]);
  const [shared, own] = [await open(envoys, "http://plain.test"), await open([gate], "https://own.test")];

  await restartWith(false);
  await expect.poll(() => messageOf(cluster, edge, "Accepted")).toContain("not covered");
  await untilNewClientsGet(envoys, "http://plain.test", {}, 401);
  expect([await shared(), await shared(), await own()]).toEqual([[421], [401], ["a"]]);

  await restartWith(true);
  await edit();
  expect([await own(), await own(), await own({ headers: { authorization: "staff" } })]).toEqual([
    [421],
    [401],
    ["a"],
  ]);
  expect(await gate.outcome("http://own.test")).toBe(401);
  await expect.poll(() => messageOf(cluster, edge, "Accepted")).not.toContain("not covered");

  await cluster.api.delete(extensionService("web/staff"));
  await expectOutcomes(gate, { "http://own.test": 500 });
  await expectVerdicts(cluster, httpRoute("web/covered", "web/covered", undefined, []), {
    Ready: "False/Blocked",
  });
});
