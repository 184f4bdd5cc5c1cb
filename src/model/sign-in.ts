/* The values of a RoutePolicy's JWT verification and OIDC sign-in. */

import type { JwtProvider } from "./access-control.ts";
import type { Upstream } from "./upstream.ts";

/** The claim must be one of the values, or a list that has one. */
export interface ClaimRule {
  readonly name: string;
  readonly values: readonly string[];
}

export interface ClaimToHeader {
  readonly claim: string;
  /** In lower case. */
  readonly header: string;
}

/** A token from any of the providers, whose claims satisfy every rule. */
export interface JwtVerification {
  readonly providers: readonly (JwtProvider & { readonly claimsToHeaders: readonly ClaimToHeader[] })[];
  readonly requiredClaims: readonly ClaimRule[];
}

export interface Oidc {
  readonly clientId: string;
  /** The `namespace/name` of the Secret. */
  readonly secret: string;
  readonly usesBasicAuth: boolean;
  readonly scopes: readonly string[];
  readonly authorizationEndpoint: string;
  readonly tokenEndpoint: { readonly uri: string; readonly upstream: Upstream };
  readonly endSessionEndpoint: string | undefined;
  /** As written. `OidcSession` has those that are served. */
  readonly callbackPath: string | undefined;
  readonly signOutPath: string | undefined;
  readonly sharesSession: boolean;
  readonly forwardsAccessToken: boolean;
  readonly idToken: JwtVerification | undefined;
}

/** What the routes have in common for which one sign-in holds. */
export interface OidcSession {
  /** No other policy, object or namespace has it. It names the cookies, and goes into their key. */
  readonly id: string;
  /** The `namespace/name` of the Secret. */
  readonly secret: string;
  readonly callbackPath: string;
  readonly signOutPath: string;
  readonly cookiePath: string;
}

/** Keys of `Model.genericSecrets`, and the names under which Envoy gets them. */
export function secretsOfSession({ secret, id }: OidcSession): { clientSecret: string; cookieKey: string } {
  return { clientSecret: `${secret}/client-secret`, cookieKey: `${secret}/cookie-key/${id}` };
}
