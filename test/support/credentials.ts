/* What clients prove themselves with. */
import { createPrivateKey, generateKeyPairSync, sign, webcrypto, X509Certificate } from "node:crypto";
import type { KeyPair } from "../../src/pki/issue.ts";
import { object } from "../cluster/objects.ts";

/** A JWKS, and the request options for a JWT that it verifies. */
export function signer() {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
  const bearing = (claims) => {
    const signed = `${encode({ alg: "RS256" })}.${encode(claims)}`;
    const signature = sign("sha256", Buffer.from(signed), privateKey).toString("base64url");
    return { headers: { authorization: `Bearer ${signed}.${signature}` } };
  };
  return { keySet: JSON.stringify({ keys: [publicKey.export({ format: "jwk" })] }), bearing };
}

/** A Secret with a CRL, by which the CA revokes one certificate. `entry` has the fields of its entry. */
export async function crlSecret(key: string, ca: KeyPair, { certificate }: KeyPair, entry: object) {
  const { X509CrlGenerator } = await import("@peculiar/x509");
  const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const jwk = createPrivateKey(ca.key).export({ format: "jwk" });
  const list = await X509CrlGenerator.create({
    issuer: new X509Certificate(ca.certificate).subject,
    thisUpdate: new Date(Date.now() - 60_000),
    nextUpdate: new Date(Date.now() + 3_600_000),
    signingAlgorithm: algorithm,
    signingKey: await webcrypto.subtle.importKey("jwk", jwk, algorithm, false, ["sign"]),
    entries: [{ serialNumber: new X509Certificate(certificate).serialNumber, ...entry }],
  });
  const lines = list.toString("base64").replace(/.{64}(?=.)/g, "$&\n");
  const pem = `-----BEGIN X509 CRL-----\n${lines}\n-----END X509 CRL-----\n`;
  return object("v1", "Secret", key, { data: { "crl.pem": btoa(pem) } });
}
