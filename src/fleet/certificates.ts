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

const AUTHORITY_LIFETIMES = 10;

/** Gives the authority back if it can outlast two more certificates. `lifetime` is theirs, in milliseconds. */
export async function upToDateAuthority(current: KeyPair | undefined, lifetime: number): Promise<KeyPair> {
  const notAfter = new Date(Date.now() + AUTHORITY_LIFETIMES * lifetime);
  if (!current) return createCa("Bulkhead xDS", { notAfter });
  return timeLeft(current.certificate) > 2 * lifetime ? current : renewCa(current, notAfter);
}

/** Gives the identity back if it is sound and has a third of its life left. */
export async function upToDateIdentity(
  current: Identity | undefined,
  subject: CertificateOptions,
  authority: KeyPair,
  lifetime: number,
): Promise<Identity> {
  const isSound = current && isFrom(authority, current) && isFor(subject, current);
  if (isSound && timeLeft(current.cert) > lifetime / 3) return { ...current, ca: authority.certificate };
  const { certificate, key } = await issueCertificate(authority, {
    ...subject,
    notAfter: new Date(Date.now() + lifetime),
  });
  return { ca: authority.certificate, cert: certificate, key };
}

function isFrom(authority: KeyPair, { cert, key }: Identity): boolean {
  return (
    checkKeyPair(cert, key).ok &&
    new X509Certificate(cert).verify(new X509Certificate(authority.certificate).publicKey)
  );
}

function isFor({ uris = [] }: CertificateOptions, { cert }: Identity): boolean {
  const names = new X509Certificate(cert).subjectAltName?.split(", ") ?? [];
  return uris.every((uri) => names.includes(`URI:${uri}`));
}

function timeLeft(certificate: string): number {
  return Date.parse(new X509Certificate(certificate).validTo) - Date.now();
}
