/* Which xDS certificates exist, and when each is renewed. */
import { X509Certificate } from "node:crypto";
import { DEFAULT_FLEET } from "../model/index.ts";
import type { Identity } from "../pki/identity.ts";
import { checkKeyPair } from "../pki/inspect.ts";
import { type CertificateOptions, createCa, issueCertificate, type KeyPair, renewCa } from "../pki/issue.ts";
import { CONTROLLER_NAMES, CONTROLLER_URI, envoyUri } from "../pki/names.ts";

export type Role = "contour" | "envoy";
export const ROLES: readonly Role[] = ["contour", "envoy"];

export const subjects: Readonly<Record<Role, CertificateOptions>> = {
  contour: { commonName: "contour", dnsNames: CONTROLLER_NAMES, uris: [CONTROLLER_URI] },
  envoy: envoySubject(DEFAULT_FLEET),
};

export function envoySubject(fleet: string): CertificateOptions {
  return { commonName: "envoy", dnsNames: ["envoy"], uris: [envoyUri(fleet)] };
}

const CA_LIFETIMES = 10;

/** Renews the CA unless it will outlast two more certificates. `lifetime` is a certificate's, in milliseconds. */
export async function upToDateCa(current: KeyPair | undefined, lifetime: number): Promise<KeyPair> {
  const notAfter = new Date(Date.now() + CA_LIFETIMES * lifetime);
  if (!current) return createCa("Bulkhead xDS", { notAfter });
  return timeLeft(current.certificate) > 2 * lifetime ? current : renewCa(current, notAfter);
}

/** Issues a new certificate unless the current one is valid and has a third of its lifetime left. */
export async function upToDateIdentity(
  current: Identity | undefined,
  subject: CertificateOptions,
  ca: KeyPair,
  lifetime: number,
): Promise<Identity> {
  const isValid = current && isFrom(ca, current) && isFor(subject, current);
  if (isValid && timeLeft(current.cert) > lifetime / 3) return { ...current, ca: ca.certificate };
  const { certificate, key } = await issueCertificate(ca, {
    ...subject,
    notAfter: new Date(Date.now() + lifetime),
  });
  return { ca: ca.certificate, cert: certificate, key };
}

function isFrom(ca: KeyPair, { cert, key }: Identity): boolean {
  return (
    checkKeyPair(cert, key).ok &&
    new X509Certificate(cert).verify(new X509Certificate(ca.certificate).publicKey)
  );
}

function isFor({ uris = [] }: CertificateOptions, { cert }: Identity): boolean {
  const names = new X509Certificate(cert).subjectAltName?.split(", ") ?? [];
  return uris.every((uri) => names.includes(`URI:${uri}`));
}

function timeLeft(certificate: string): number {
  return Date.parse(new X509Certificate(certificate).validTo) - Date.now();
}
