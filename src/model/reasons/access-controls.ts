import type { Code } from "../problem.ts";

export const accessControlReasons = {
  "APIKeyAuthError/KeyIgnored": "An entry in the Secret is not a usable API key. The other keys still work.",
  "APIKeyAuthError/NoKeys": "The Secret has no usable API key, so every request gets 401.",
  "APIKeyAuthError/PolicyNotValid": "A field of `apiKeyAuth` is wrong.",
  "APIKeyAuthError/SecretNotValid": "The Secret with the API keys is missing or cannot be used.",
  "AuthError/AuthBadAllowedHeader":
    "An entry in a list of headers for the authorization server is not a header name, or does not have exactly one kind of match.",
  "AuthError/AuthBadResourceVersion": "`extensionRef.apiVersion` is not `projectcontour.io/v1alpha1`.",
  "AuthError/AuthContextForHTTP":
    "`authPolicy.context` is set, but only a gRPC authorization server can receive it.",
  "AuthError/AuthNotPermitted": "Authorization is set on a host that does not terminate TLS.",
  "AuthError/AuthPolicyNotValid": "A setting of external authorization or of `forwardAuth` is wrong.",
  "AuthError/AuthResponseTimeoutInvalid": "The timeout for the authorization server is not a duration.",
  "AuthError/ExtensionServiceNotFound":
    "The ExtensionService of the authorization server is missing or cannot be used.",
  "BasicAuthError/PolicyNotValid": "A field of `basicAuth` is wrong.",
  "BasicAuthError/SecretNotValid": "The Secret with the htpasswd lines is missing or cannot be used.",
  "BasicAuthError/UserIgnored":
    "A line in the Secret cannot be used, so that user cannot sign in. The other users can.",
  "IPFilterError/IncompatibleIPAddressFilters":
    "`ipAllowPolicy` and `ipDenyPolicy` are both set in one place.",
  "IPFilterError/InvalidCIDR":
    "An entry of an IP filter is neither an address nor a range such as `10.0.0.0/8`.",
  "JWTVerificationError/ClaimsNotValid":
    "A required claim, or a claim to copy into a header, is wrongly written.",
  "JWTVerificationError/DuplicateProviderName": "Two JWT providers have the same name.",
  "JWTVerificationError/InvalidJWTVerificationPolicy":
    "The JWT verification policy contradicts itself, as when it is disabled and also requires a provider.",
  "JWTVerificationError/JWKSSourceConflict": "A JWT provider has both `remoteJWKS` and `localJWKS`.",
  "JWTVerificationError/JWKSSourceMissing": "A JWT provider has neither `remoteJWKS` nor `localJWKS`.",
  "JWTVerificationError/JWTProviderNotDefined": "The route requires a JWT provider that is not defined.",
  "JWTVerificationError/JWTVerificationNotPermitted":
    "JWT providers are set on a host that does not terminate TLS.",
  "JWTVerificationError/LocalJWKSInvalid":
    "The Secret that `localJWKS` names is missing, or does not hold a usable key set.",
  "JWTVerificationError/MultipleDefaultProvidersSpecified":
    "More than one JWT provider is marked as the default.",
  "JWTVerificationError/RemoteJWKSCACertificateNotDelegated":
    "The CA for the key server is in another namespace, and no TLSCertificateDelegation lends it.",
  "JWTVerificationError/RemoteJWKSCacheDurationInvalid":
    "`remoteJWKS.cacheDuration` is not a usable duration.",
  "JWTVerificationError/RemoteJWKSSchemeInvalid":
    "`remoteJWKS.uri` starts with neither `https://` nor `http://`.",
  "JWTVerificationError/RemoteJWKSTimeoutInvalid": "`remoteJWKS.timeout` is not a usable duration.",
  "JWTVerificationError/RemoteJWKSUpstreamValidationInvalid":
    "`remoteJWKS.validation` cannot be used, as when its Secret is missing.",
  "JWTVerificationError/RemoteJWKSURIInvalid": "`remoteJWKS.uri` is not a URL that Envoy may fetch.",
  "LimitError/FeatureDenied":
    "The administrator's `limits.features` does not allow this feature in this namespace.",
  "LimitError/URLNotAllowed":
    "A policy names a URL that the administrator's `limits.allowedURLs` does not cover.",
  "LimitError/ValueClamped":
    "A value is outside the administrator's `limits`, so the nearest allowed value is used.",
  "OIDCError/OIDCPolicyNotValid": "A field of `oidc` is wrong.",
  "OIDCError/SecretNotValid": "The Secret that `oidc` names is missing or cannot be used.",
  "OIDCError/SignInConflict":
    "The callback or sign-out path of an `oidc` policy clashes with something else on the host.",
  "ServerError/ServerNotValid":
    "The server that a policy calls is wrongly given, by its URL or by its Service.",
} satisfies Partial<Record<Code, string>>;
