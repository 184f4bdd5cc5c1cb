import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { finish } from "../incremental/index.ts";
import { checkCaBundle, checkKeyPair } from "./inspect.ts";
import { createCa, issueCertificate } from "./issue.ts";

const ca = await createCa("ca");
const { certificate, key } = await issueCertificate(ca, { dnsNames: ["a.test"] });
const nameless = await issueCertificate(ca, {});
const pkcs8 = (type, options) =>
  generateKeyPairSync(type, options).privateKey.export({ type: "pkcs8", format: "pem" });
const torn = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";

test("text around the blocks and Windows line ends are dropped, and the leaf comes first", () => {
  const messy = `subject=x\n${ca.certificate}\nbag attributes\n${certificate}`.replaceAll("\n", "\r\n");
  expect(checkKeyPair(messy, key)).toMatchObject({
    ok: true,
    chain: certificate + ca.certificate,
    key,
  });
});

test.for([
  ["the key does not match the certificate", certificate, ca.key],
  ["certificate 2 in tls.crt cannot be read", certificate + torn, key],
  ["tls.crt holds no PEM certificate", key, key],
  ["more than one private key", certificate, key + ca.key],
  ["labelled ED25519 PRIVATE KEY", certificate, key.replaceAll("PRIVATE", "ED25519 PRIVATE")],
  ["the RSA key has 1024 bits", certificate, pkcs8("rsa", { modulusLength: 1024 })],
  ["this one is ed25519", certificate, pkcs8("ed25519", {})],
  ["P-256, P-384 and P-521", certificate, pkcs8("ec", { namedCurve: "secp256k1" })],
  ["neither a common name nor", nameless.certificate, nameless.key],
])("refuses with: %s", ([reason, certificatePem, keyPem]) => {
  expect(checkKeyPair(certificatePem, keyPem)).toEqual({
    ok: false,
    reason: expect.stringContaining(reason),
  });
});

test("a CA bundle must contain certificates, and only readable ones", () => {
  expect([ca.certificate, "", ca.certificate + torn].map((pem) => finish(checkCaBundle(pem)).ok)).toEqual([
    true,
    false,
    false,
  ]);
});
