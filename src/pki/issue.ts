// @peculiar/x509 needs the Reflect metadata API as it loads, so this import comes first.
import "reflect-metadata";
import { createPrivateKey, KeyObject, webcrypto } from "node:crypto";
import * as x509 from "@peculiar/x509";

/** A certificate and its private key, both in PEM. */
export interface KeyPair {
  readonly certificate: string;
  readonly key: string;
}

export type KeyType = "ec" | "rsa";

export interface CaOptions {
  /** Defaults to five minutes ago, for peers whose clocks run behind. */
  readonly notBefore?: Date;
  /** Defaults to a year from now. */
  readonly notAfter?: Date;
  /** P-256 (the default) or RSA with 2048 bits. */
  readonly keyType?: KeyType;
}

export interface CertificateOptions extends CaOptions {
  readonly commonName?: string;
  readonly dnsNames?: readonly string[];
  readonly ipAddresses?: readonly string[];
  readonly uris?: readonly string[];
  /** Makes an intermediate CA. */
  readonly isCa?: boolean;
}

interface Signer {
  readonly name: x509.Name;
  readonly publicKey: x509.PublicKeyType;
  readonly privateKey: webcrypto.CryptoKey;
}

const CLOCK_SKEW_MS = 5 * 60 * 1000;
const YEAR_MS = 365 * 24 * 60 * 60 * 1000;

const ALGORITHMS = {
  ec: { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" },
  rsa: {
    name: "RSASSA-PKCS1-v1_5",
    modulusLength: 2048,
    publicExponent: new Uint8Array([1, 0, 1]),
    hash: "SHA-256",
  },
};

/** Makes a self-signed CA. */
export async function createCa(name: string, options: CaOptions = {}): Promise<KeyPair> {
  const keys = await generateKeys(options.keyType);
  const itself = { name: subjectName(name), ...keys };
  return certify(keys, itself, { ...options, commonName: name, isCa: true });
}

/** Makes a certificate for a server that no client is meant to trust. */
export async function createSelfSigned(name: string, options: CertificateOptions): Promise<KeyPair> {
  const keys = await generateKeys(options.keyType);
  return certify(keys, { name: subjectName(name), ...keys }, { ...options, commonName: name });
}

/** Renews a CA with the same name and key, so the old and the new certificate verify the same leaves. */
export async function renewCa(ca: KeyPair, notAfter: Date): Promise<KeyPair> {
  const signer = await signerOf(ca);
  const [commonName] = signer.name.getField("CN");
  return {
    ...ca,
    certificate: await sign(signer.publicKey, signer, { commonName, notAfter, isCa: true }),
  };
}

/** Makes a key and a certificate for it, good for both ends of a TLS connection. */
export async function issueCertificate(ca: KeyPair, options: CertificateOptions): Promise<KeyPair> {
  return certify(await generateKeys(options.keyType), await signerOf(ca), options);
}

function generateKeys(keyType: KeyType = "ec"): Promise<webcrypto.CryptoKeyPair> {
  return webcrypto.subtle.generateKey(ALGORITHMS[keyType], true, ["sign", "verify"]);
}

async function signerOf(ca: KeyPair): Promise<Signer> {
  const certificate = new x509.X509Certificate(ca.certificate);
  const key = createPrivateKey(ca.key);
  const algorithm = key.asymmetricKeyType === "rsa" ? ALGORITHMS.rsa : certificate.publicKey.algorithm;
  const pkcs8 = key.export({ type: "pkcs8", format: "der" });
  return {
    name: certificate.subjectName,
    publicKey: certificate.publicKey,
    privateKey: await webcrypto.subtle.importKey("pkcs8", pkcs8, algorithm, false, ["sign"]),
  };
}

async function certify(
  keys: webcrypto.CryptoKeyPair,
  signer: Signer,
  options: CertificateOptions,
): Promise<KeyPair> {
  return {
    certificate: await sign(keys.publicKey, signer, options),
    key: KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }).toString(),
  };
}

async function sign(
  publicKey: x509.PublicKeyType,
  signer: Signer,
  options: CertificateOptions,
): Promise<string> {
  const certificate = await x509.X509CertificateGenerator.create({
    subject: subjectName(options.commonName),
    issuer: signer.name,
    notBefore: options.notBefore ?? new Date(Date.now() - CLOCK_SKEW_MS),
    notAfter: options.notAfter ?? new Date(Date.now() + YEAR_MS),
    publicKey,
    signingKey: signer.privateKey,
    signingAlgorithm: { name: signer.privateKey.algorithm.name, hash: "SHA-256" },
    extensions: [
      ...usageExtensions(options),
      ...nameExtensions(options),
      await x509.SubjectKeyIdentifierExtension.create(publicKey),
      await x509.AuthorityKeyIdentifierExtension.create(signer.publicKey),
    ],
  });
  return `${certificate.toString("pem")}\n`;
}

function subjectName(commonName: string | undefined): x509.Name {
  // A bare string would be parsed for escapes and hex; a typed one is taken as it is.
  return new x509.Name(commonName ? [{ CN: [{ utf8String: commonName }] }] : []);
}

function usageExtensions({ isCa = false, keyType }: CertificateOptions): x509.Extension[] {
  const { digitalSignature, keyEncipherment, keyCertSign, cRLSign } = x509.KeyUsageFlags;
  const constraints = new x509.BasicConstraintsExtension(isCa, undefined, true);
  if (isCa) {
    return [constraints, new x509.KeyUsagesExtension(digitalSignature | keyCertSign | cRLSign, true)];
  }
  const usages = keyType === "rsa" ? digitalSignature | keyEncipherment : digitalSignature;
  return [
    constraints,
    new x509.KeyUsagesExtension(usages, true),
    new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth, x509.ExtendedKeyUsage.clientAuth]),
  ];
}

function nameExtensions(options: CertificateOptions): x509.Extension[] {
  const { commonName, dnsNames = [], ipAddresses = [], uris = [] } = options;
  const names: x509.JsonGeneralName[] = [
    ...dnsNames.map((value) => ({ type: "dns" as const, value })),
    ...ipAddresses.map((value) => ({ type: "ip" as const, value })),
    ...uris.map((value) => ({ type: "url" as const, value })),
  ];
  // RFC 5280 4.2.1.6: the extension is critical when it is the certificate's only name.
  return names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names, !commonName)] : [];
}
