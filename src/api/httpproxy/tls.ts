import { z } from "zod";
import { flag, nonEmptyText, optionalText } from "../fields.ts";

const forwardedDetails = z.object({
  subject: flag("Its subject."),
  cert: flag("The certificate, as URL-encoded PEM."),
  chain: flag("The whole chain, as URL-encoded PEM."),
  dns: flag("Its DNS names."),
  uri: flag("Its URI name."),
});

const clientValidation = z.object({
  caSecret: nonEmptyText.optional().describe("The Secret whose `ca.crt` must have signed the certificate."),
  crlSecret: nonEmptyText.optional().describe("The Secret whose `crl.pem` lists revoked certificates."),
  crlOnlyVerifyLeafCert: flag("Looks for revocation of the client's own certificate, not of its issuers."),
  optionalClientCertificate: flag("Admits a client with no certificate. One that is shown is still checked."),
  skipClientCertValidation: flag("Asks for a certificate, and leaves judging it to others."),
  forwardClientCertificate: forwardedDetails
    .optional()
    .describe("What the backend learns of the certificate, in `x-forwarded-client-cert`."),
});
export type ClientValidation = z.infer<typeof clientValidation>;

export const tlsSpec = z.object({
  secretName: optionalText(
    "The Secret with `tls.crt` and `tls.key`: `name`, or `namespace/name` if it is delegated.",
  ),
  minimumProtocolVersion: optionalText("The oldest TLS to speak: 1.2 (the default) or 1.3."),
  maximumProtocolVersion: optionalText("The newest TLS to speak: 1.2 or 1.3 (the default)."),
  passthrough: flag("Hands the connection to `tcpproxy` still encrypted, so no Secret is needed."),
  clientValidation: clientValidation.optional().describe("Asks clients for a certificate."),
  enableFallbackCertificate: flag("Also serves clients that send no SNI, with the fallback certificate."),
});
export type TLSSpec = z.infer<typeof tlsSpec>;
