import { type FieldPath, formatPath } from "./object.ts";

/** A `reference` turns `ResolvedRefs` False as well as `Valid`, and `delivery` makes `Ready` say Failed. */
type Concern = "spec" | "reference" | "delivery";

/** Every `Type/Reason` that status can show. Users alert on these, so they never change. */
const codes = {
  "APIKeyAuthError/KeyIgnored": "spec",
  "APIKeyAuthError/NoKeys": "spec",
  "APIKeyAuthError/PolicyNotValid": "spec",
  "APIKeyAuthError/SecretNotValid": "reference",
  "AttachmentError/FieldNotAllowed": "spec",
  "AttachmentError/GrantNotValid": "spec",
  "AttachmentError/NotAllowedByParent": "reference",
  "AttachmentError/ParentCreatesCycle": "spec",
  "AttachmentError/ParentNotFound": "reference",
  "AttachmentError/ParentNotServing": "spec",
  "AttachmentError/TreeTooLarge": "spec",
  "AuthError/AuthBadAllowedHeader": "spec",
  "AuthError/AuthBadResourceVersion": "spec",
  "AuthError/AuthContextForHTTP": "spec",
  "AuthError/AuthNotPermitted": "spec",
  "AuthError/AuthPolicyNotValid": "spec",
  "AuthError/AuthResponseTimeoutInvalid": "spec",
  "AuthError/ExtensionServiceNotFound": "reference",
  "BasicAuthError/PolicyNotValid": "spec",
  "BasicAuthError/SecretNotValid": "reference",
  "BasicAuthError/UserIgnored": "spec",
  "CORSError/PolicyDidNotParse": "spec",
  "EnvoyError/RefusedByEnvoy": "delivery",
  "EnvoyError/UnsupportedByEnvoy": "delivery",
  "GatewayError/BackendNotFound": "reference",
  "GatewayError/BackendTLSPolicyNotValid": "reference",
  "GatewayError/Conflicted": "spec",
  "GatewayError/HostnameConflict": "spec",
  "GatewayError/IncompatibleFilters": "spec",
  "GatewayError/Invalid": "spec",
  "GatewayError/InvalidCACertificateKind": "reference",
  "GatewayError/InvalidCACertificateRef": "reference",
  "GatewayError/InvalidCertificateRef": "reference",
  "GatewayError/InvalidClientCertificateRef": "reference",
  "GatewayError/InvalidKind": "reference",
  "GatewayError/InheritedProxySetting": "spec",
  "GatewayError/InvalidParameters": "spec",
  "GatewayError/InvalidRouteKinds": "reference",
  "GatewayError/ListenerNotServing": "spec",
  "GatewayError/NoBackends": "spec",
  "GatewayError/NoMatchingListenerHostname": "spec",
  "GatewayError/NoMatchingParent": "spec",
  "GatewayError/NotCoveredByGlobalExtAuth": "spec",
  "GatewayError/NotAllowed": "spec",
  "GatewayError/NotAllowedByListeners": "spec",
  "GatewayError/NoValidCACertificate": "spec",
  "GatewayError/ParametersNotFound": "reference",
  "GatewayError/ParentNotFound": "reference",
  "GatewayError/PolicyNotFound": "reference",
  "GatewayError/PortUnavailable": "spec",
  "GatewayError/ProtocolConflict": "spec",
  "GatewayError/RefNotPermitted": "reference",
  "GatewayError/TargetNotFound": "spec",
  "GatewayError/TooManyAncestors": "reference",
  "GatewayError/UnsupportedAddress": "spec",
  "GatewayError/UnsupportedProtocol": "spec",
  "GatewayError/UnsupportedValue": "spec",
  "HostGrantError/HostnameNotValid": "spec",
  "HostGrantError/NamespaceNotValid": "spec",
  "HostGrantError/NoNamespaces": "spec",
  "HostGrantError/SelectorNotValid": "spec",
  "IncludeError/ChildHasErrors": "spec",
  "IncludeError/DuplicateMatchConditions": "spec",
  "IncludeError/IncludeCreatesCycle": "spec",
  "IncludeError/IncludeIsEmpty": "spec",
  "IncludeError/IncludeNotAllowed": "reference",
  "IncludeError/IncludeNotFound": "reference",
  "IncludeError/PathMatchConditionsNotValid": "spec",
  "IncludeError/RootIncludesRoot": "reference",
  "IncludeError/TreeTooLarge": "spec",
  "IngressError/AddressTaken": "spec",
  "IngressError/AnnotationDiffers": "spec",
  "IngressError/HostTaken": "spec",
  "IngressError/IgnoredAnnotation": "spec",
  "IngressError/StreamServiceNotValid": "spec",
  "IngressError/UnsupportedAccessControl": "spec",
  "IPFilterError/IncompatibleIPAddressFilters": "spec",
  "IPFilterError/InvalidCIDR": "spec",
  "JWTVerificationError/ClaimsNotValid": "spec",
  "JWTVerificationError/DuplicateProviderName": "spec",
  "JWTVerificationError/InvalidJWTVerificationPolicy": "spec",
  "JWTVerificationError/JWKSSourceConflict": "spec",
  "JWTVerificationError/JWKSSourceMissing": "spec",
  "JWTVerificationError/JWTProviderNotDefined": "spec",
  "JWTVerificationError/JWTVerificationNotPermitted": "spec",
  "JWTVerificationError/LocalJWKSInvalid": "reference",
  "JWTVerificationError/MultipleDefaultProvidersSpecified": "spec",
  "JWTVerificationError/RemoteJWKSCACertificateNotDelegated": "reference",
  "JWTVerificationError/RemoteJWKSCacheDurationInvalid": "spec",
  "JWTVerificationError/RemoteJWKSSchemeInvalid": "spec",
  "JWTVerificationError/RemoteJWKSTimeoutInvalid": "spec",
  "JWTVerificationError/RemoteJWKSUpstreamValidationInvalid": "reference",
  "JWTVerificationError/RemoteJWKSURIInvalid": "spec",
  "LimitError/FeatureDenied": "spec",
  "LimitError/URLNotAllowed": "spec",
  "LimitError/ValueClamped": "spec",
  "OIDCError/OIDCPolicyNotValid": "spec",
  "OIDCError/SecretNotValid": "reference",
  "OIDCError/SignInConflict": "spec",
  "Orphaned/Orphaned": "spec",
  "PrefixReplaceError/AmbiguousReplacement": "spec",
  "PrefixReplaceError/DuplicateReplacement": "spec",
  "PrefixReplaceError/MustHavePrefix": "spec",
  "PrefixReplaceError/ReplacementNotValid": "spec",
  "RootNamespaceError/RootProxyNotAllowedInNamespace": "spec",
  "RouteError/BodyLimitNotValid": "spec",
  "RouteError/CanaryPolicyIgnored": "spec",
  "RouteError/CookieRewritePoliciesInvalid": "spec",
  "RouteError/OutlierDetectionNotValid": "spec",
  "RouteError/PathRewriteNotValid": "spec",
  "RouteError/SessionPersistenceNotValid": "spec",
  "RouteError/DirectResponsePolicyNotValid": "spec",
  "RouteError/ErrorPageNotFound": "reference",
  "RouteError/ErrorPageNotValid": "spec",
  "RouteError/ExactMatchesAsPrefix": "spec",
  "RouteError/HeaderMatchConditionsNotValid": "spec",
  "RouteError/HealthCheckPolicyInvalid": "spec",
  "RouteError/HostNotServing": "spec",
  "RouteError/IgnoredField": "spec",
  "RouteError/InternalRedirectPolicyNotValid": "spec",
  "RouteError/NoBackends": "spec",
  "RouteError/PathMatchConditionsNotValid": "spec",
  "RouteError/QueryParameterMatchConditionsNotValid": "spec",
  "RouteError/RateLimitPolicyNotValid": "spec",
  "RouteError/RequestHeadersPolicyInvalid": "spec",
  "RouteError/RequestRedirectPolicy": "spec",
  "RouteError/ResponseHeaderPolicyInvalid": "spec",
  "RouteError/RetryPolicyNotValid": "spec",
  "RouteError/RouteActionCountNotValid": "spec",
  "RouteError/RouteConflict": "spec",
  "RouteError/RouteOverridden": "spec",
  "RouteError/ResponseRewriteInvalid": "spec",
  "RouteError/RoutePolicyIgnored": "spec",
  "RouteError/RoutePolicyNotValid": "spec",
  "RouteError/RouteRepeated": "spec",
  "RouteError/TimeoutPolicyNotValid": "spec",
  "RouteError/TooManyAccessControls": "spec",
  "RouteError/UnderStricterGuard": "spec",
  "RouteError/UnsupportedProtocol": "reference",
  "ServerError/ServerNotValid": "spec",
  "ServiceError/IgnoredField": "spec",
  "ServiceError/OnlyOneMirror": "spec",
  "ServiceError/RequestHeadersPolicyInvalid": "spec",
  "ServiceError/ResponseHeadersPolicyInvalid": "spec",
  "ServiceError/ServiceUnresolvedReference": "reference",
  "ServiceError/SlowStartInvalid": "spec",
  "ServiceError/TLSUpstreamValidation": "reference",
  "SpecError/CannotFallBack": "spec",
  "SpecError/IgnoredField": "spec",
  "SpecError/InconsistentProtocol": "spec",
  "SpecError/InternalError": "spec",
  "SpecError/NothingDefined": "spec",
  "SpecError/SpecNotReadable": "spec",
  "SpecError/TooLarge": "spec",
  "TCPProxyError/NoServicesAndInclude": "spec",
  "TCPProxyError/NothingDefined": "spec",
  "TCPProxyError/ServiceUnresolvedReference": "reference",
  "TCPProxyError/UnsupportedAccessControl": "spec",
  "TCPProxyError/TLSMustBeConfigured": "spec",
  "TCPProxyIncludeError/IncludeCreatesCycle": "spec",
  "TCPProxyIncludeError/IncludeNotAllowed": "reference",
  "TCPProxyIncludeError/IncludeNotFound": "reference",
  "TCPProxyIncludeError/RootIncludesRoot": "reference",
  "TLSError/CACertificateNotDelegated": "reference",
  "TLSError/CertificateExpired": "spec",
  "TLSError/ClientValidationInvalid": "reference",
  "TLSError/DelegationNotPermitted": "reference",
  "TLSError/FallbackNotDelegated": "reference",
  "TLSError/FallbackNotPresent": "spec",
  "TLSError/FallbackNotValid": "reference",
  "TLSError/IgnoredField": "spec",
  "TLSError/SecretNotValid": "reference",
  "TLSError/TLSConfigNotValid": "spec",
  "TLSError/TLSIncompatibleFeatures": "spec",
  "VirtualHostError/DuplicateVhost": "spec",
  "VirtualHostError/FQDNNotSpecified": "spec",
  "VirtualHostError/FQDNNotValid": "spec",
  "VirtualHostError/HostNotGranted": "spec",
  "VirtualHostError/HostShared": "spec",
  "VirtualHostError/RateLimitPolicyNotValid": "spec",
  "VirtualHostError/RateLimitServiceNotFound": "reference",
} as const satisfies Record<string, Concern>;

export type Code = keyof typeof codes;

/** A user's mistake. Only our own bugs throw. */
export interface Problem {
  readonly severity: "error" | "warning";
  readonly code: Code;
  readonly at: FieldPath;
  readonly message: string;
  /** The entry of `limits.allowedURLs` that would solve it. */
  readonly urlToAllow?: string;
}

export function error(code: Code, at: FieldPath, message: string): Problem {
  return { severity: "error", code, at, message };
}

export function warning(code: Code, at: FieldPath, message: string): Problem {
  return { severity: "warning", code, at, message };
}

export function isError(problem: Problem): boolean {
  return problem.severity === "error";
}

/** An error, or the warning of a route that answers 5xx for an error in a RoutePolicy. */
export function dropsRule(problem: Problem): boolean {
  return isError(problem) || problem.code === "RouteError/RoutePolicyNotValid";
}

/** The warnings that mean that some of an object's requests do not get the answer that it describes. */
const LOSSES: readonly Code[] = [
  "GatewayError/NoBackends",
  "RouteError/HostNotServing",
  "RouteError/NoBackends",
  "RouteError/RouteConflict",
  "RouteError/RouteOverridden",
  "RouteError/RoutePolicyNotValid",
  "TLSError/TLSConfigNotValid",
  "VirtualHostError/HostNotGranted",
];

export function losesRequests(problem: Problem): boolean {
  return isError(problem) || LOSSES.includes(problem.code);
}

/** The one problem to name, in a metric or a log, for something that does not serve. */
export function mainCause(problems: readonly Problem[]): Problem | undefined {
  return problems.find(isError) ?? problems.findLast(losesRequests) ?? problems.at(-1);
}

export function concernOf(problem: Problem): Concern {
  return codes[problem.code];
}

export function splitCode(code: Code): { type: string; reason: string } {
  const [type = "", reason = ""] = code.split("/");
  return { type, reason };
}

export function describeProblem(problem: Problem): string {
  return `${formatPath(problem.at)}: ${problem.message}`;
}

export function uniqueProblems(problems: readonly Problem[]): Problem[] {
  return [...new Map(problems.map((problem) => [describeProblem(problem), problem])).values()];
}

const LONGEST_QUOTE = 120;

/** A user's text inside a message: quoted, escaped, and short enough for status. */
export function quote(text: string): string {
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}...` : text);
}
