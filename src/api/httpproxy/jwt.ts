import { z } from "zod";
import { duration, flag, nonEmptyText, optionalList, optionalText } from "../fields.ts";
import { upstreamValidation } from "./upstream-tls.ts";

const remoteJWKS = z.object({
  uri: nonEmptyText.describe("The HTTP or HTTPS address of the key set."),
  validation: upstreamValidation.optional().describe("How to verify the key server's certificate."),
  timeout: duration.optional().describe("How long a fetch may take. 1s if absent."),
  cacheDuration: duration.optional().describe("How long fetched keys are kept."),
  dnsLookupFamily: z
    .enum(["auto", "v4", "v6"])
    .optional()
    .describe("Which addresses of the key server to look up."),
});

const localJWKS = z.object({
  secretName: nonEmptyText.describe("A Secret in this namespace."),
  key: nonEmptyText.describe("The Secret's key whose value is the JWKS."),
});

export const jwtProvider = z.object({
  name: nonEmptyText.describe("What routes call this provider. Unique within the host."),
  default: flag(
    "Applies to each route with services that has no JWT policy of its own. One provider at most.",
  ),
  issuer: optionalText("The `iss` that a token must have. Any if absent."),
  audiences: optionalList(z.string(), "A token's `aud` must be one of these. Any if absent."),
  remoteJWKS: remoteJWKS.optional().describe("Where Envoy fetches the signing keys."),
  localJWKS: localJWKS.optional().describe("The signing keys, in place of `remoteJWKS`."),
  forwardJWT: flag("Passes the token on to the backend."),
});
export type JWTProvider = z.infer<typeof jwtProvider>;

export const jwtVerificationPolicy = z.object({
  require: optionalText("The host's provider that must accept the token."),
  disabled: flag("Asks for no token, even if the host has a default provider."),
});
