import {
  createPrivateKey,
  createPublicKey,
  type JsonWebKey,
  type KeyObject,
  X509Certificate,
} from "node:crypto";
import { createSecureContext } from "node:tls";

/** `reason` is safe to put in status: it never quotes key material. */
export interface Unusable {
  readonly ok: false;
  readonly reason: string;
}

export interface UsableKeyPair {
  readonly ok: true;
  readonly chain: string;
  readonly key: string;
  /** When the leaf expires, in milliseconds. */
  readonly notAfter: number;
  /** The leaf's DNS names, in lower case. */
  readonly dnsNames: readonly string[];
}

export interface UsableBundle {
  readonly ok: true;
  readonly bundle: string;
}

interface Block {
  readonly label: string;
  readonly pem: string;
}

const KEY_LABELS = ["PRIVATE KEY", "RSA PRIVATE KEY", "EC PRIVATE KEY"];
const CURVES = ["prime256v1", "secp384r1", "secp521r1"];
const MIN_RSA_BITS = 2048;
const USUAL_CHAIN_LENGTH = 4;

/** Makes the checks that Envoy would. Returns the chain with the leaf first, and without text around the PEM blocks. */
export function checkKeyPair(certificatePem: string, keyPem: string): UsableKeyPair | Unusable {
  const steps = checkKeyPairInSteps(certificatePem, keyPem);
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Yields between certificates, of which a Secret can have thousands. */
export function* checkKeyPairInSteps(
  certificatePem: string,
  keyPem: string,
): Generator<void, UsableKeyPair | Unusable, void> {
  const certificates = yield* readCertificates(certificatePem, "tls.crt");
  if ("reason" in certificates) return certificates;
  const key = readKey(keyPem);
  if ("reason" in key) return key;

  const weakness = weaknessOf(key);
  if (weakness) return unusable(weakness);
  const leaf = certificates.find((certificate) => certificate.checkPrivateKey(key));
  if (!leaf) return unusable("the key does not match the certificate");
  if (!leaf.subjectAltName && !/^CN=./m.test(leaf.subject ?? "")) {
    return unusable("the certificate has neither a common name nor a subject alternative name");
  }
  return {
    ok: true,
    chain: [leaf, ...certificates.filter((certificate) => certificate !== leaf)].join(""),
    key: key.export({ type: "pkcs8", format: "pem" }).toString(),
    notAfter: Date.parse(leaf.validTo),
    dnsNames: dnsNamesOf(leaf),
  };
}

/** Clients read the common name only if there are no alternative names. */
function dnsNamesOf({ subjectAltName, subject = "" }: X509Certificate): string[] {
  const names = subjectAltName
    ? subjectAltName.split(", ").filter((entry) => entry.startsWith("DNS:"))
    : subject.split("\n").filter((entry) => entry.startsWith("CN="));
  return names
    .map((entry) => entry.replace(/^\w+[:=]/, "").toLowerCase())
    .filter((name) => name.length <= 253 && /^(\*\.)?[a-z0-9][-a-z0-9]*(\.[a-z0-9][-a-z0-9]*)*$/.test(name));
}

export function* checkCaBundle(pem: string): Generator<void, UsableBundle | Unusable, void> {
  const certificates = yield* readCertificates(pem, "ca.crt");
  return "reason" in certificates ? certificates : { ok: true, bundle: certificates.join("") };
}

export function checkRevocations(pem: string): UsableBundle | Unusable {
  const lists = pem.match(/-----BEGIN X509 CRL-----\s+M[\s\w+/=]+-----END X509 CRL-----/g);
  if (!lists) return unusable("crl.pem holds no PEM list of revoked certificates");
  try {
    createSecureContext({ crl: lists });
    return { ok: true, bundle: `${lists.join("\n")}\n` };
  } catch {
    return unusable("a list in crl.pem cannot be read");
  }
}

/** Returns why Envoy could not verify JWTs with this JWKS, or undefined if it could. */
export function jwksFault(json: string): string | undefined {
  try {
    const { keys } = JSON.parse(json) as { keys: JsonWebKey[] };
    for (const key of keys)
      if (key.kty !== "oct" || typeof key.k !== "string" || !/^[-\w+/]+=*$/.test(key.k))
        createPublicKey({ key, format: "jwk" });
    return keys.length > 0 ? undefined : "holds no key";
  } catch {
    return "is not a JSON Web Key Set of usable keys";
  }
}

/** One unreadable certificate fails the whole list, because skipping it would silently change the chain. */
function* readCertificates(text: string, entry: string): Generator<void, X509Certificate[] | Unusable, void> {
  const blocks = blocksOf(text).filter(({ label }) => label === "CERTIFICATE");
  if (blocks.length === 0) return unusable(`${entry} holds no PEM certificate`);
  const certificates: X509Certificate[] = [];
  for (const { pem } of blocks) {
    if (certificates.length >= USUAL_CHAIN_LENGTH) yield;
    try {
      certificates.push(new X509Certificate(pem));
    } catch {
      return unusable(`certificate ${certificates.length + 1} in ${entry} cannot be read`);
    }
  }
  return certificates;
}

function readKey(text: string): KeyObject | Unusable {
  // OpenSSL writes an EC key's parameters in front of it.
  const [block, ...surplus] = blocksOf(text).filter(({ label }) => label.endsWith("PRIVATE KEY"));
  if (!block) return unusable("tls.key holds no PEM private key");
  if (surplus.length > 0) return unusable("tls.key holds more than one private key");
  if (!KEY_LABELS.includes(block.label)) {
    return unusable(`tls.key holds a block labelled ${block.label}; it must be ${KEY_LABELS.join(", or ")}`);
  }
  try {
    // With a passphrase given, an encrypted key fails, where it would otherwise prompt on the terminal.
    return createPrivateKey({ key: block.pem, passphrase: "" });
  } catch {
    return unusable("the key in tls.key cannot be read");
  }
}

function weaknessOf(key: KeyObject): string | undefined {
  const type = key.asymmetricKeyType;
  const { modulusLength: bits = 0, namedCurve = "" } = key.asymmetricKeyDetails ?? {};
  if (type === "rsa") {
    return bits < MIN_RSA_BITS ? `the RSA key has ${bits} bits, and Envoy needs ${MIN_RSA_BITS}` : undefined;
  }
  if (type !== "ec") return `Envoy takes RSA and ECDSA keys, and this one is ${type}`;
  return CURVES.includes(namedCurve) ? undefined : "Envoy takes the curves P-256, P-384 and P-521 only";
}

/** Each block extends to the next BEGIN line. The parsers skip what follows its END line. */
function blocksOf(text: string): Block[] {
  return text.split(/(?=-----BEGIN )/).flatMap((pem) => {
    const label = /^-----BEGIN ([A-Z0-9 ]{1,40})-----/.exec(pem)?.[1];
    return label ? [{ label, pem }] : [];
  });
}

function unusable(reason: string): Unusable {
  return { ok: false, reason };
}
