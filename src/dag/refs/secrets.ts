import { CONFIG_MAP, configMapKey, objectKey, type Secret } from "../../api/index.ts";
import type { Settings } from "../../config/index.ts";
import { type Graph, type Reader, type Source, type Steps, stepsTo } from "../../incremental/index.ts";
import { type Code, type KeyPair, quote, type TrustedCas } from "../../model/index.ts";
import {
  checkCaBundle,
  checkKeyPairInSteps,
  checkRevocations,
  type Unusable,
  type UsableBundle,
  type UsableKeyPair,
} from "../../pki/inspect.ts";
import { digest } from "../../proto/resource.ts";
import type { Findings } from "../findings.ts";
import { type Inputs, NOW } from "../inputs/index.ts";

/** Whether a Secret can be used. It leaves out the content, so that a renewal recomputes no host. */
export interface Health {
  readonly fault?: string;
  readonly expiredOn?: string;
}

/** The reasons under which the faults of one use of a Secret are reported. */
export interface Reasons {
  readonly undelegated: Code;
  readonly unusable: Code;
}

type Use = "keyPair" | "caBundle" | "revocations";

export interface Secrets {
  readonly keyPairs: Source<KeyPair>;
  /** By the keys of `keyPairs`. */
  readonly dnsNames: Source<readonly string[]>;
  readonly caBundles: Source<string>;
  /** By the keys of `caBundles`. */
  readonly trustedCas: Source<TrustedCas>;
  readonly keyPairHealth: Source<Health>;
  readonly caBundleHealth: Source<Health>;
  /** Returns the Secret's key in the model, if the namespace may use it and it is valid for this use. */
  resolve(
    use: Use,
    reference: string,
    user: { readonly read: Reader; readonly namespace: string },
    findings: Findings,
    reasons: Reasons,
  ): string | undefined;
}

export const SERVER_CERTIFICATE_REASONS: Reasons = {
  undelegated: "TLSError/DelegationNotPermitted",
  unusable: "TLSError/SecretNotValid",
};

/** The key prefix of a certificate revocation list. Envoy reads those as part of the CA bundle. */
const REVOCATIONS = "crl:";

/** A reference is `name`, or `namespace/name`. */
export function secretKey(reference: string, namespace: string): string {
  return reference.includes("/") ? reference : objectKey(namespace, reference);
}

export function secretKeys(references: readonly (string | undefined)[], namespace: string): string[] {
  return [...new Set(references.flatMap((reference) => (reference ? secretKey(reference, namespace) : [])))];
}

export function secretsOfSettings({ routing }: Settings): string[] {
  const { fallbackCertificate, clientCertificate, ingressNginx } = routing;
  const { defaultCertificate, configMap, tcpServices, udpServices } = ingressNginx;
  return [
    ...secretKeys([fallbackCertificate, clientCertificate, defaultCertificate], ""),
    ...secretKeys([configMap, tcpServices, udpServices], "").map(configMapKey),
  ];
}

/** The key of the certificate that we make for hosts that have none. It has no slash, so no object can name it. */
export const SELF_SIGNED = "self-signed";

const AND = "+";

/** The key of the concatenation of these CA bundles. */
export function joinCaBundles(keys: readonly string[]): string {
  return [...new Set(keys)].join(AND);
}

export function defineSecrets(graph: Graph, inputs: Inputs): Secrets {
  const delegated = defineDelegations(graph, inputs);
  const checkedPairs = graph.deriveInSteps((read, key) => readKeyPair(read(inputs.secrets, key)));
  const checkedBundles = graph.deriveInSteps((read, key) =>
    key.startsWith(REVOCATIONS)
      ? stepsTo(readRevocations(read(inputs.secrets, key.slice(REVOCATIONS.length).replace(/#.*/, ""))))
      : readCaBundle(read(inputs.secrets, key)),
  );
  const keyPairHealth = graph.derive((read, key): Health => {
    const pair = read(checkedPairs, key);
    if (!pair?.ok) return { fault: pair?.reason };
    const hasExpired = pair.notAfter < (read(inputs.clock, NOW) ?? 0);
    // biome-ignore lint/style/noRestrictedGlobals: this formats a given time, and reads no clock
    return hasExpired ? { expiredOn: new Date(pair.notAfter).toISOString() } : {};
  });
  const caBundleHealth = graph.derive((read, key): Health => {
    const bundle = read(checkedBundles, key);
    return bundle?.ok ? {} : { fault: bundle?.reason };
  });
  const caBundles = graph.derive((read, key) => {
    const parts = key.split(AND).map((part) => read(checkedBundles, part));
    const bundles = parts.flatMap((part) => (part?.ok ? part.bundle : []));
    return bundles.length === parts.length ? bundles.join("") : undefined;
  });

  const resolve: Secrets["resolve"] = (use, reference, { read, namespace }, findings, reasons) => {
    const secret = secretKey(reference, namespace);
    // The delegation is checked first, so that status reveals nothing about a Secret that was not shared.
    if (!isDelegated(read, delegated, secret, namespace))
      return findings.error(reasons.undelegated, undelegatedMessage(secret, namespace));
    const key = use === "revocations" ? REVOCATIONS + secret : secret;
    const health = read(use === "keyPair" ? keyPairHealth : caBundleHealth, key);
    if (!checkHealth(health, `Secret ${quote(secret)}`, reasons.unusable, findings)) return undefined;
    // A new list gets a new name. Its host's connections then drain, so that none outlives its certificate.
    return use === "revocations" ? `${key}#${digest(revocationsIn(read(inputs.secrets, secret)))}` : key;
  };

  return {
    keyPairs: graph.derive((read, key) => {
      const pair = read(checkedPairs, key);
      return pair?.ok ? { chain: pair.chain, key: pair.key } : undefined;
    }),
    dnsNames: graph.derive((read, key) => {
      const pair = read(checkedPairs, key);
      return pair?.ok ? pair.dnsNames : undefined;
    }),
    caBundles,
    trustedCas: graph.derive((read, key) => trustedIn(read(caBundles, key) ?? "")),
    keyPairHealth,
    caBundleHealth,
    resolve,
  };
}

function trustedIn(bundle: string): TrustedCas {
  const blocks = (label: string): string[] =>
    bundle.match(new RegExp(`-----BEGIN ${label}-----[^-]+`, "g")) ?? [];
  const lists = blocks("X509 CRL");
  return {
    cas: [...new Set(blocks("CERTIFICATE").map((pem) => digest(pem).slice(0, 12)))].sort(),
    crl: lists.length > 0 ? digest(lists.join()) : undefined,
  };
}

const EVERY_NAMESPACE = "*";

/** Has a key for each pair of a Secret and a namespace that may use it. */
function defineDelegations(graph: Graph, inputs: Inputs): Source<true> {
  return graph.distinct(inputs.delegations, function* ({ namespace, delegations }) {
    for (const { secretName, targetNamespaces } of delegations) {
      for (const target of targetNamespaces) {
        // "*" beside other names is no wildcard.
        if (target === EVERY_NAMESPACE && targetNamespaces.length > 1) continue;
        yield [JSON.stringify([objectKey(namespace, secretName), target]), true as const];
      }
    }
  });
}

function isDelegated(read: Reader, delegated: Source<true>, key: string, namespace: string): boolean {
  if (key.startsWith(`${namespace}/`)) return true;
  return [namespace, EVERY_NAMESPACE].some((target) => read(delegated, JSON.stringify([key, target])));
}

/** Reports a fault or an expiry, and returns whether `subject` can be used. An expired certificate can. */
export function checkHealth(
  health: Health | undefined,
  subject: string,
  code: Code,
  findings: Findings,
): boolean {
  const { fault, expiredOn } = health ?? {};
  if (fault) findings.error(code, `${subject} cannot be used: ${fault}`);
  if (expiredOn)
    findings.warn(
      "TLSError/CertificateExpired",
      `the certificate in ${subject} expired on ${expiredOn} and is still served; renew it`,
    );
  return !fault;
}

function undelegatedMessage(key: string, namespace: string): string {
  return `Secret ${quote(key)} is not delegated to namespace ${namespace}; add a TLSCertificateDelegation beside it`;
}

function* readKeyPair(secret: Secret | undefined): Steps<UsableKeyPair | Unusable> {
  if (secret?.isAssumed) return { ok: true, chain: "", key: "", notAfter: Infinity, dnsNames: [] };
  const { "tls.crt": certificate = "", "tls.key": key = "" } = secret?.data ?? {};
  return shapeFault(secret, ["tls.crt", "tls.key"]) ?? (yield* checkKeyPairInSteps(certificate, key));
}

function* readCaBundle(secret: Secret | undefined): Steps<UsableBundle | Unusable> {
  if (secret?.isAssumed) return { ok: true, bundle: "" };
  return shapeFault(secret, ["ca.crt"]) ?? (yield* checkCaBundle(secret?.data["ca.crt"] ?? ""));
}

function readRevocations(secret: Secret | undefined): ReturnType<typeof checkRevocations> {
  if (secret?.isAssumed) return { ok: true, bundle: "" };
  return (
    shapeFault(secret, revocationsIn(secret) ? [] : ["crl.pem"]) ?? checkRevocations(revocationsIn(secret))
  );
}

/** The second is ingress-nginx's name for them. */
function revocationsIn(secret: Secret | undefined): string {
  return secret?.data["crl.pem"] || secret?.data["ca.crl"] || "";
}

function shapeFault(secret: Secret | undefined, needed: readonly string[]): Unusable | undefined {
  if (!secret) return { ok: false, reason: "it does not exist" };
  if (!["kubernetes.io/tls", "Opaque", CONFIG_MAP].includes(secret.type)) {
    return { ok: false, reason: "its type must be kubernetes.io/tls or Opaque" };
  }
  const lacking = needed.filter((name) => !secret.data[name]);
  return lacking.length > 0 ? { ok: false, reason: `it has no ${lacking.join(" and no ")}` } : undefined;
}
