import { once } from "node:events";
import { Agent } from "node:https";
import { connect } from "node:tls";
import { expect } from "vitest";
import { createCa, issueCertificate } from "../../../src/pki/issue.ts";
import type { Envoy } from "../../cluster/envoy.ts";
import { caSecret } from "../../cluster/objects.ts";
import { crlSecret } from "../../support/credentials.ts";
import { nginxIngress, type Place, type Request, type Scenario } from "../scenario.ts";

const FORGED = { "ssl-client-verify": "SUCCESS", "ssl-client-subject-dn": "CN=root", "ssl-client-cert": "x" };

/** Adds the clients `stranger`, `revoked`, `near` (one intermediate CA) and `far` (two), and the Secret `revoking`. */
async function moreClients({ cluster, namespace, certificates }: Place) {
  const chained = async (depth: number, issuer = cluster.ca, chain = "") => {
    const pair = await issueCertificate(issuer, { commonName: `depth ${depth}`, isCa: depth > 0 });
    const certificate = `${pair.certificate}\n${chain}`;
    return depth > 0 ? chained(depth - 1, pair, certificate) : { ...pair, certificate };
  };
  Object.assign(certificates, {
    stranger: await issueCertificate(await createCa("stranger"), { commonName: "alice" }),
    revoked: await cluster.certificate("revoked"),
    near: await chained(1),
    far: await chained(2),
  });
  const list = await crlSecret(`${namespace}/revoking`, cluster.ca, certificates.revoked, { reason: 1 });
  return [{ ...list, data: { "ca.crt": btoa(cluster.ca.certificate), "ca.crl": list.data["crl.pem"] } }];
}

function gets(url: string, clientCertificate: string | undefined, status: number, backendSaw?): Request {
  return { url, clientCertificate, headers: FORGED, answer: { status, ...(backendSaw && { backendSaw }) } };
}

const verifying = (name: string, annotations: object = {}) =>
  nginxIngress(name, `${name}.auth-tls.test`, {
    annotations: { "auth-tls-secret": "auth-tls/tls", ...annotations },
  });

async function cipherOf(envoy: Envoy, servername: string, ciphers: string) {
  const options = { servername, ciphers, maxVersion: "TLSv1.2", rejectUnauthorized: false } as const;
  const socket = connect({ host: envoy.address, port: 8443, ...options });
  return once(socket, "secureConnect")
    .then(
      () => socket.getCipher().name,
      () => "none",
    )
    .finally(() => socket.destroy());
}

export default [
  {
    name: "auth-tls",
    what: "client certificates in each mode, with headers that a client cannot forge",
    services: { web: {} },
    certificates: { tls: ["on.auth-tls.test"], alice: ["alice"], bob: ["CN=alice"] },
    objects: moreClients,
    ingresses: [
      nginxIngress("on", "on.auth-tls.test", {
        tls: "tls",
        annotations: { "auth-tls-secret": "auth-tls/tls", "auth-tls-pass-certificate-to-upstream": "true" },
      }),
      nginxIngress("sibling", "on.auth-tls.test", { paths: { "/sibling": "web" } }),
      verifying("optional", { "auth-tls-verify-client": "optional" }),
      verifying("any", { "auth-tls-verify-client": "optional_no_ca" }),
      verifying("off", { "auth-tls-verify-client": "off" }),
      verifying("cn", { "auth-tls-match-cn": "CN=(alice|carol)$" }),
      verifying("deep", { "auth-tls-verify-depth": "2", "auth-tls-error-page": "https://help.test/a%20b" }),
      verifying("crl", { "auth-tls-secret": "revoking" }),
      verifying("missing", { "auth-tls-secret": "auth-tls/absent" }),
      verifying("typo", { "auth-tls-verify-client": "yes" }),
      verifying("regex", { "auth-tls-match-cn": "CN=a)|(?:" }),
    ],
    requests: [
      gets("https://on.auth-tls.test/", "alice", 200, {
        "ssl-client-verify": "SUCCESS",
        "ssl-client-subject-dn": "CN=alice",
        "ssl-client-issuer-dn": "CN=test authority",
        "ssl-client-cert": /^-----BEGIN%20CERTIFICATE-----%0A/,
      }),
      gets("https://on.auth-tls.test/", undefined, 400),
      gets("https://on.auth-tls.test/", "stranger", 400),
      gets("https://on.auth-tls.test/", "near", 200),
      gets("https://on.auth-tls.test/", "far", 400),
      gets("https://on.auth-tls.test/sibling", undefined, 400),
      gets("https://on.auth-tls.test/sibling", "alice", 200),
      { ...gets("https://on.auth-tls.test/", "alice", 400), sni: "" },
      { ...gets("https://on.auth-tls.test/", "stranger", 421), sni: "any.auth-tls.test" },
      gets("http://on.auth-tls.test/", undefined, 308),
      gets("http://cn.auth-tls.test/", undefined, 400),
      gets("https://optional.auth-tls.test/", undefined, 200, {
        "ssl-client-verify": "NONE",
        "ssl-client-subject-dn": null,
      }),
      gets("https://optional.auth-tls.test/", "alice", 200, {
        "ssl-client-verify": "SUCCESS",
        "ssl-client-cert": null,
      }),
      gets("https://optional.auth-tls.test/", "stranger", 400),
      gets("https://any.auth-tls.test/", "stranger", 200, { "ssl-client-verify": /^FAILED:/ }),
      gets("https://off.auth-tls.test/", "alice", 200, {
        "ssl-client-verify": "NONE",
        "ssl-client-subject-dn": null,
      }),
      gets("https://cn.auth-tls.test/", "alice", 200),
      gets("https://cn.auth-tls.test/", "bob", 403),
      gets("https://cn.auth-tls.test/", "stranger", 400),
      gets("https://deep.auth-tls.test/", "far", 200),
      { url: "https://deep.auth-tls.test/", answer: { status: 302, location: "https://help.test/a%20b" } },
      gets("https://crl.auth-tls.test/", "alice", 200),
      gets("https://crl.auth-tls.test/", "revoked", 400),
      ...["missing", "typo", "regex"].map((name) => gets(`https://${name}.auth-tls.test/`, "alice", 503)),
    ],
    events: { missing: [/auth-tls-secret.*does not exist/] },
    async check(envoy, { certificates: { alice } }) {
      // This agent offers each connection the TLS session of the one before.
      const options = { agent: new Agent(), cert: alice.certificate, key: alice.key };
      for (const _ of [1, 2, 3])
        expect((await envoy.request("https://on.auth-tls.test/", options)).status).toBe(200);
    },
  },
  {
    name: "auth-tls-teams",
    what: "client certificates hold for one namespace's paths, and only the namespace that decides a host's TLS may ask",
    services: { web: {} },
    certificates: { tls: ["a.auth-tls-teams.test", "b.auth-tls-teams.test"], alice: ["alice"] },
    objects: ({ cluster }) => [caSecret("auth-tls-other/ca", cluster.ca)],
    ingresses: [
      nginxIngress("asks", "a.auth-tls-teams.test", {
        tls: "tls",
        annotations: { "auth-tls-secret": "tls" },
      }),
      nginxIngress("open", "b.auth-tls-teams.test", { tls: "tls" }),
      nginxIngress("guest", "a.auth-tls-teams.test", {
        namespace: "auth-tls-other",
        paths: { "/guest": "web" },
      }),
      nginxIngress("intruder", "b.auth-tls-teams.test", {
        namespace: "auth-tls-other",
        paths: { "/guest": "web" },
        annotations: { "auth-tls-secret": "ca" },
      }),
      nginxIngress("borrower", "c.auth-tls-teams.test", {
        namespace: "auth-tls-other",
        annotations: { "auth-tls-secret": "auth-tls-teams/tls" },
      }),
    ],
    requests: [
      gets("https://a.auth-tls-teams.test/", undefined, 400),
      gets("https://a.auth-tls-teams.test/", "alice", 200),
      gets("https://a.auth-tls-teams.test/guest", undefined, 200),
      gets("https://b.auth-tls-teams.test/", undefined, 200),
      gets("https://b.auth-tls-teams.test/guest", "alice", 503),
      gets("https://c.auth-tls-teams.test/", "alice", 503),
    ],
    events: {
      asks: [/does not protect other namespaces' paths/],
      guest: [/needs no client certificate/],
      intruder: [/does not decide the TLS of this host/],
      borrower: [/is not delegated/],
    },
  },
  {
    name: "ciphers",
    what: "a host's TLS 1.2 ciphers, and whose order decides",
    services: { web: {} },
    certificates: { tls: ["*.ciphers.test"] },
    ingresses: Object.entries({
      narrow: { "ssl-ciphers": "ALL:!aNULL:!AES128:!CHACHA20" },
      server: { "ssl-ciphers": "ECDHE+AES256:ECDHE+AES128", "ssl-prefer-server-ciphers": "true" },
      client: { "ssl-ciphers": "ECDHE+AES256:ECDHE+AES128", "ssl-prefer-server-ciphers": "false" },
      weak: { "ssl-ciphers": "RC4-SHA" },
    }).map(([name, annotations]) => nginxIngress(name, `${name}.ciphers.test`, { tls: "tls", annotations })),
    requests: [{ url: "https://weak.ciphers.test/", answer: { status: 200 } }],
    events: { weak: [/selects none of tls.cipher-suites/] },
    async check(envoy) {
      const [short, long] = ["ECDHE-ECDSA-AES128-GCM-SHA256", "ECDHE-ECDSA-AES256-GCM-SHA384"];
      expect(await cipherOf(envoy, "narrow.ciphers.test", short)).toBe("none");
      expect(await cipherOf(envoy, "narrow.ciphers.test", `${short}:${long}`)).toBe(long);
      expect(await cipherOf(envoy, "server.ciphers.test", `${short}:${long}`)).toBe(long);
      expect(await cipherOf(envoy, "client.ciphers.test", `${short}:${long}`)).toBe(short);
    },
  },
] satisfies Scenario[];
