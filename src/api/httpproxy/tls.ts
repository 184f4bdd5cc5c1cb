import { z } from "zod";
import { flag, nonEmptyText, optionalText } from "../fields.ts";

const forwardedDetails = z.object({
  subject: flag("Forwards the certificate's subject."),
  cert: flag("Forwards the certificate, as URL-encoded PEM."),
  chain: flag("Forwards the whole chain, as URL-encoded PEM."),
  dns: flag("Forwards the certificate's DNS names."),
  uri: flag("Forwards the certificate's URI name."),
});

const clientValidation = z.object({
  caSecret: nonEmptyText.optional().describe("The Secret whose `ca.crt` must have signed the certificate."),
  crlSecret: nonEmptyText.optional().describe("The Secret whose `crl.pem` lists revoked certificates."),
  crlOnlyVerifyLeafCert: flag("Looks for revocation of the client's own certificate, not of its issuers."),
  optionalClientCertificate: flag("Admits a client with no certificate. One that is shown is still checked."),
  skipClientCertValidation: flag(
    "Asks clients for a certificate, but leaves verifying it to the backend or the authorization server.",
  ),
  forwardClientCertificate: forwardedDetails
    .optional()
    .describe("What the backend learns of the certificate, in `x-forwarded-client-cert`."),
});
export type ClientValidation = z.infer<typeof clientValidation>;

export const tlsSpec = z.object({
  secretName: optionalText(
    "The Secret with `tls.crt` and `tls.key`: `name`, or `namespace/name` if it is delegated.",
  ),
  minimumProtocolVersion: optionalText(
    "The lowest TLS version that clients may use: 1.2 (the default) or 1.3.",
  ),
  maximumProtocolVersion: optionalText(
    "The highest TLS version that clients may use: 1.2 or 1.3 (the default).",
  ),
  passthrough: flag("Hands the connection to `tcpproxy` still encrypted, so no Secret is needed."),
  clientValidation: clientValidation.optional().describe("Asks clients for a certificate."),
  enableFallbackCertificate: flag("Also serves clients that send no SNI, with the fallback certificate."),
});
export type TLSSpec = z.infer<typeof tlsSpec>;
