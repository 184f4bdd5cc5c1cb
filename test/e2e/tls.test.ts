import { createPrivateKey } from "node:crypto";
import { Agent } from "node:https";
import { beforeAll, describe, expect, test } from "vitest";
import { CIPHERS } from "../../src/config/ciphers.ts";
import { createCa, issueCertificate } from "../../src/pki/issue.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { caSecret, delegation, root, route, tlsSecret } from "../cluster/objects.ts";
import { useBystander } from "../support/bystander.ts";
import {
  ALONE,
  conditionOf,
  deploy,
  expectOutcomes,
  steadyLoad,
  until,
  useCluster,
} from "../support/stage.ts";

const cluster = useCluster();
let envoy: Envoy;

beforeAll(async () => {
  const config = {
    ready: { "vanished-wait": "1s" },
    tls: { "cipher-suites": CIPHERS },
    network: { "strip-trailing-host-dot": true },
  };
  envoy = await cluster.envoy(await cluster.controller({ flags: [ALONE], config }).start()).start();
  await Promise.all(["web/a", "web/b"].map((key) => cluster.backend(key)));
});

useBystander(cluster);

async function secureHost(
  name: string,
  fqdn: string,
  { pair = undefined, tls = {}, routes = [route("/", "a")] } = {},
) {
  const proxy = root(`web/${name}`, fqdn, { tls: { secretName: name, ...tls }, routes });
  await deploy(cluster, tlsSecret(`web/${name}`, pair ?? (await cluster.certificate(fqdn))), proxy);
  return proxy;
}

describe("towards clients", () => {
  test("HTTPS serves with the host's certificate; plain HTTP redirects unless the route permits it", async () => {
    await secureHost("app", "app.test", {
      routes: [route("/", "a"), route("/open", "b", { permitInsecure: true })],
    });
    expect(await envoy.outcome("https://app.test", { ca: cluster.ca.certificate })).toBe("a");
    expect(await envoy.request("http://app.test/x?y")).toMatchObject({
      status: 301,
      headers: { location: "https://app.test/x?y" },
    });
    await expectOutcomes(envoy, {
      "http://app.test/open": "b",
      "https://app.test/open": "b",
      "https://unknown.test": 0,
    });
  });

  test("any spelling of the host is served, and another host's name on its connection gets 421", async () => {
    await secureHost("mine", "mine.test");
    await secureHost("other", "other.test");
    const withHost = (host) => envoy.outcome("https://mine.test", { headers: { host } });
    expect(
      await Promise.all(["mine.test:8443", "MINE.test", "mine.test.", "other.test"].map(withHost)),
    ).toEqual(["a", "a", "a", 421]);
  });

  test("a wildcard's connection does not reach a name that has its own certificate", async () => {
    await secureHost("wild", "*.wild.test");
    await secureHost("own", "own.wild.test", { routes: [route("/", "b")] });
    await expectOutcomes(envoy, { "https://any.wild.test": "a", "https://own.wild.test": "b" });
    expect(await envoy.outcome("https://any.wild.test", { headers: { host: "own.wild.test" } })).toBe(421);
  });

  test("a minimum version of 1.3 refuses a 1.2 client", async () => {
    await secureHost("modern", "modern.test", { tls: { minimumProtocolVersion: "1.3" } });
    await secureHost("usual", "usual.test");
    const old = { maxVersion: "TLSv1.2" } as const;
    expect([
      await envoy.outcome("https://modern.test", old),
      await envoy.outcome("https://usual.test", old),
    ]).toEqual([0, "a"]);
  });

  test("a Secret from another namespace serves while it is delegated, and no longer", async () => {
    const grant = delegation("certs/shared", ["web"]);
    const proxy = root("web/lent", "lent.test", {
      tls: { secretName: "certs/shared" },
      routes: [route("/", "a")],
    });
    await deploy(cluster, tlsSecret("certs/shared", await cluster.certificate("lent.test")), grant, proxy);
    expect(await envoy.outcome("https://lent.test")).toBe("a");
    await cluster.api.delete(grant);
    await expectOutcomes(envoy, { "https://lent.test": 0 });
  });

  test("a renewal is served to new connections, and closes no old one", async () => {
    await secureHost("renewed", "renewed.test");
    const agent = new Agent({ keepAlive: true, maxCachedSessions: 0 });
    const onOldConnection = async () => (await envoy.request("https://renewed.test", { agent })).certificate;
    expect(await onOldConnection()).toBe("renewed.test");
    await cluster.api.apply(
      tlsSecret("web/renewed", await cluster.certificate("renewed.test", { commonName: "second" })),
    );
    await expect.poll(async () => (await envoy.request("https://renewed.test")).certificate).toBe("second");
    await secureHost("newcomer", "newcomer.test");
    expect([await onOldConnection(), await onOldConnection()]).toEqual(["renewed.test", "renewed.test"]);
    agent.destroy();
  });

  const EC_PARAMETERS = "-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n";
  test.for([
    { name: "sec1", keyType: "ec", type: "sec1", before: EC_PARAMETERS },
    { name: "pkcs1", keyType: "rsa", type: "pkcs1", before: "" },
    { name: "pkcs8-rsa", keyType: "rsa", type: "pkcs8", before: "" },
  ] as const)("a key in the form $name completes a handshake", async ({ name, keyType, type, before }) => {
    const { certificate, key } = await cluster.certificate(`${name}.test`, { keyType });
    await secureHost(name, `${name}.test`, {
      pair: { certificate, key: before + createPrivateKey(key).export({ type, format: "pem" }) },
    });
    expect(await envoy.outcome(`https://${name}.test`, { ca: cluster.ca.certificate })).toBe("a");
  });

  test("a chain with the intermediate first is put in order", async () => {
    const middle = await issueCertificate(cluster.ca, { commonName: "middle", isCa: true });
    const leaf = await issueCertificate(middle, { dnsNames: ["chain.test"] });
    await secureHost("chain", "chain.test", {
      pair: { ...leaf, certificate: middle.certificate + leaf.certificate },
    });
    expect(await envoy.outcome("https://chain.test", { ca: cluster.ca.certificate })).toBe("a");
  });

  test("an expired certificate is served, with a warning", async () => {
    const pair = await cluster.certificate("old.test", {
      notBefore: new Date("2020-01-01"),
      notAfter: new Date("2021-01-01"),
    });
    const status = await until(cluster, await secureHost("old", "old.test", { pair }), "True/Ready");
    expect(await envoy.outcome("https://old.test")).toBe("a");
    expect(conditionOf(status, "Valid").warnings).toMatchObject([{ reason: "CertificateExpired" }]);
  });
});

describe("towards backends", () => {
  const to = (prefix, name, fields) => ({
    conditions: [{ prefix }],
    services: [{ name, port: 443, ...fields }],
  });
  const validation = { caSecret: "ca", subjectName: "inner" };

  beforeAll(async () => {
    await cluster.api.apply(caSecret("web/ca", cluster.ca));
    await cluster.backend("web/secure", { port: 443, tls: await cluster.certificate("inner") });
    await cluster.backend("web/secure2", { port: 443, tls: await cluster.certificate("inner") });
    await cluster.backend("web/clear", { port: 443, h2c: true });
  });

  test("tls, h2 and h2c are spoken, validation alone means TLS, and a rewritten Host is the SNI", async () => {
    const named = { protocol: "tls", requestHeadersPolicy: { set: [{ name: "Host", value: "inner" }] } };
    const routes = [
      to("/tls", "secure", named),
      to("/h2", "secure", { protocol: "h2" }),
      to("/clear", "clear", { protocol: "h2c" }),
      to("/checked", "secure", { validation }),
    ];
    await deploy(cluster, root("web/protocols", "protocols.test", { routes }));
    const seen = async (path) => JSON.parse((await envoy.request(`http://protocols.test${path}`)).body);
    expect(await seen("/tls")).toMatchObject({ httpVersion: "1.1", sni: "inner" });
    expect(await seen("/h2")).toMatchObject({ httpVersion: "2.0", backend: "secure" });
    expect(await seen("/clear")).toMatchObject({ httpVersion: "2.0", backend: "clear" });
    expect(await seen("/checked")).toMatchObject({ backend: "secure" });
  });

  test("a backend with the wrong name or the wrong CA gets no request", async () => {
    const stranger = await issueCertificate(await createCa("stranger"), { dnsNames: ["inner"] });
    const impostors = [
      await cluster.backend("web/misnamed", { port: 443, tls: await cluster.certificate("outer") }),
      await cluster.backend("web/foreign", { port: 443, tls: stranger }),
    ];
    await deploy(
      cluster,
      root("web/impostors", "impostors.test", {
        routes: impostors.map(({ name }) => to(`/${name}`, name, { validation })),
      }),
    );
    await expectOutcomes(envoy, {
      "http://impostors.test/misnamed": 503,
      "http://impostors.test/foreign": 503,
    });
    expect(impostors.map(({ requests }) => requests)).toEqual([0, 0]);
  });

  test("flipping to a backend with a new CA loses no request", async () => {
    const flip = (turn) =>
      root("web/flip", "flip.test", {
        routes: [
          to("/", turn % 2 ? "secure2" : "secure", { validation: { ...validation, caSecret: `ca-${turn}` } }),
        ],
      });
    const turns = Array.from({ length: 40 }, (_, turn) => turn);
    await cluster.api.apply(...turns.map((turn) => caSecret(`web/ca-${turn}`, cluster.ca)));
    await deploy(cluster, flip(0));
    const load = steadyLoad(envoy, "http://flip.test");
    for (const turn of turns) await deploy(cluster, flip(turn));
    expect(Object.keys(await load.stop()).sort()).toEqual(["secure", "secure2"]);
  });
});
