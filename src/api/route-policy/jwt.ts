import { z } from "zod";
import { nonEmptyList, nonEmptyText, optionalText, text } from "../fields.ts";
import { jwtProvider, jwtVerificationPolicy } from "../httpproxy/jwt.ts";
import { serverFields } from "./server.ts";

const claimName = text({ minLength: 1, maxLength: 256 });

export const requiredClaims = z
  .array(
    z.object({
      name: claimName.describe("The claim. Dots reach into an object, as in `realm_access.roles`."),
      values: nonEmptyList(nonEmptyText)
        .meta({ minItems: 1, maxItems: 64 })
        .describe(
          "The claim must be one of these, or a list that has one. `scope` and `scp` count as lists.",
        ),
    }),
  )
  .meta({ maxItems: 16 })
  .optional()
  .describe("A token must satisfy every entry, or its request gets 403.");

export const claimsToHeaders = z
  .array(
    z.object({
      claim: claimName.describe("The claim. Dots reach into an object."),
      header: text({ minLength: 1, maxLength: 64 }).describe("The request header that gets its value."),
    }),
  )
  .meta({ maxItems: 16 })
  .optional()
  .describe("Claims that the backend gets as headers. A client's own headers of these names are removed.");
export type ClaimsToHeaders = z.infer<typeof claimsToHeaders>;

const remoteJWKS = jwtProvider.shape.remoteJWKS.unwrap().extend({
  uri: nonEmptyText.describe("The HTTP or HTTPS address of the key set. With `service`, only its path."),
  service: serverFields.service.describe("The Service that serves the key set."),
});

const provider = jwtProvider.extend({
  name: nonEmptyText.describe("What `jwtVerificationPolicy.require` calls this provider."),
  default: jwtProvider.shape.default.describe(
    "Only this provider's tokens pass, unless `require` names another.",
  ),
  remoteJWKS: remoteJWKS.optional().describe("Where Envoy fetches the signing keys."),
  claimsToHeaders,
});
export type PolicyJWTProvider = z.infer<typeof provider>;

export const jwtFields = {
  jwtProviders: z
    .array(provider)
    .meta({ maxItems: 8 })
    .optional()
    .describe("Requests need a JWT from one of these providers, or get 401."),
  jwtVerificationPolicy: jwtVerificationPolicy
    .extend({
      require: optionalText("The one of this policy's providers that must accept the token."),
      disabled: jwtVerificationPolicy.shape.disabled.describe(
        "This policy asks for no token. It does not switch off another's JWT, which takes `optOut`.",
      ),
      requiredClaims,
    })
    .optional()
    .describe("Which JWTs this policy accepts."),
};
