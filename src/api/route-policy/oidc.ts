import { z } from "zod";
import { flag, nonEmptyText, text } from "../fields.ts";
import { claimsToHeaders, requiredClaims } from "./jwt.ts";
import { serverFields } from "./server.ts";

const url = text({ minLength: 1, maxLength: 2048 });
const path = text({ minLength: 1, maxLength: 256 });

const provider = z.object({
  issuer: url.optional().describe("The `iss` of its ID tokens. Required with `jwksURI`."),
  authorizationEndpoint: url.describe("Where a browser is sent to sign in."),
  tokenEndpoint: url.describe("Where Envoy gets tokens. With `service`, only its path."),
  endSessionEndpoint: url
    .optional()
    .describe("Where a browser is sent to sign out. Without it, the session at the provider goes on."),
  jwksURI: url
    .optional()
    .describe(
      "The keys by which Envoy verifies the ID token on each request. With `service`, only their path.",
    ),
  service: serverFields.service.describe("The Service at which Envoy reaches `tokenEndpoint` and `jwksURI`."),
  validation: serverFields.validation.describe(
    "Which certificate the provider must present to Envoy. By default, one for its name from a public CA.",
  ),
});

export const oidc = z.object({
  provider: provider.describe("The provider's endpoints, from its `/.well-known/openid-configuration`."),
  clientID: text({ minLength: 1, maxLength: 256 }).describe("The client that is registered at the provider."),
  secretName: nonEmptyText.describe(
    "A Secret in this namespace with the key `client-secret`. With a `cookie-secret` too, sessions outlive a change of the first.",
  ),
  clientAuthentication: z
    .enum(["client_secret_post", "client_secret_basic"])
    .optional()
    .describe("How Envoy sends the client secret. `client_secret_post` if absent."),
  scopes: z
    .array(text({ minLength: 1, maxLength: 256 }))
    .meta({ maxItems: 32 })
    .optional()
    .describe("What to ask for besides `openid`."),
  callbackPath: path
    .optional()
    .describe("The path of the redirect URI. By default `oauth2/callback` below the route's path prefix."),
  signOutPath: path
    .optional()
    .describe("The path that signs out. By default `oauth2/sign_out` below the route's path prefix."),
  shareSession: flag(
    "One sign-in holds for all of a namespace's routes on a host that have this policy, and not only for one object's.",
  ),
  forwardAccessToken: flag("The backend gets the access token in `Authorization`."),
  requiredClaims: requiredClaims.describe("The ID token must satisfy every entry, or requests get 403."),
  claimsToHeaders,
});
export type OidcSpec = z.infer<typeof oidc>;
