import { type Family, notServed } from "../family.ts";
import type { AnnotationReader } from "../reader.ts";

const VERIFIES_CLIENTS = {
  controlsAccess: true,
  isHostWide: true,
  isOn: (_value: string, annotations: AnnotationReader) =>
    annotations.written("auth-tls-verify-client") !== "off",
};

export const clientCertificates: Family = {
  rows: {
    "auth-tls-secret": notServed("", VERIFIES_CLIENTS),
    "auth-tls-verify-client": notServed("", VERIFIES_CLIENTS),
    "auth-tls-match-cn": notServed("", VERIFIES_CLIENTS),
    "auth-tls-verify-depth": notServed(),
    "auth-tls-pass-certificate-to-upstream": notServed(),
    "auth-tls-error-page": notServed(),
    "ssl-ciphers": notServed(),
    "ssl-prefer-server-ciphers": notServed(),
  },
};
