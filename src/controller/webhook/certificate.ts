/* The webhook's serving certificate: ours, in a Secret that all replicas share, or the administrator's, in files. */
import { X509Certificate } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { isIP } from "node:net";
import { join } from "node:path";
import { createSecureContext } from "node:tls";
import { ensureSecret } from "../../fleet/certificate-secrets.ts";
import { upToDateCa, upToDateIdentity } from "../../fleet/certificates.ts";
import type { KubeClient } from "../../kube/index.ts";
import type { Identity } from "../../pki/identity.ts";
import { checkKeyPair } from "../../pki/inspect.ts";
import { createCa, type KeyPair } from "../../pki/issue.ts";

export interface CertificateRequest {
  readonly namespace: string;
  readonly secretName: string;
  /** The name or address at which the API server calls us. */
  readonly host: string;
  /** In milliseconds. */
  readonly lifetime: number;
}

/** Without a `ca.crt`, `ca` is empty, and the caBundle is left to someone else. */
export function readCertificate(folder: string): Identity {
  const read = (name: string): string => readFileSync(join(folder, name), "utf8");
  const [cert, key] = [read("tls.crt"), read("tls.key")];
  // Throws while half of a renewal is on disk.
  createSecureContext({ cert, key });
  return { ca: existsSync(join(folder, "ca.crt")) ? read("ca.crt") : "", cert, key };
}

/**
 * Creates or renews the certificate as needed. Its CA is not that of xDS, so neither certificate is good for the other's port.
 * A renewed CA keeps its key, so the caBundle fits every replica's certificate throughout.
 */
export async function ensureCertificate(client: KubeClient, request: CertificateRequest): Promise<Identity> {
  const { namespace, secretName, host, lifetime } = request;
  const entries = await ensureSecret(client, { namespace }, secretName, async (current = {}) => {
    const ca = await upToDateCa(await caIn(current), lifetime);
    const stored = identityIn(current);
    const subject = { commonName: "webhook", [isIP(host) ? "ipAddresses" : "dnsNames"]: [host] };
    const identity = await upToDateIdentity(isFor(host, stored) ? stored : undefined, subject, ca, lifetime);
    // With a `tls.key` it would be a TLS Secret, of which we read only the usual entries.
    return {
      "ca.crt": ca.certificate,
      "ca.key": ca.key,
      "server.crt": identity.cert,
      "server.key": identity.key,
    };
  });
  return identityIn(entries);
}

type Entries = Readonly<Record<string, string>>;

/** A new one if it is missing or damaged. Only the API server trusts it, and the leader tells it of the new one. */
async function caIn({ "ca.crt": certificate = "", "ca.key": key = "" }: Entries): Promise<KeyPair> {
  return checkKeyPair(certificate, key).ok ? { certificate, key } : createCa("Bulkhead webhook");
}

function identityIn({
  "ca.crt": ca = "",
  "server.crt": cert = "",
  "server.key": key = "",
}: Entries): Identity {
  return { ca, cert, key };
}

function isFor(host: string, { cert, key }: Identity): boolean {
  if (!checkKeyPair(cert, key).ok) return false;
  const certificate = new X509Certificate(cert);
  return Boolean(isIP(host) ? certificate.checkIP(host) : certificate.checkHost(host));
}
