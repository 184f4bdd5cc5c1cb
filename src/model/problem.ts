import { type FieldPath, formatPath } from "./object.ts";

/** A `reference` turns `ResolvedRefs` False as well as `Valid`, and `delivery` makes `Ready` say Failed. */
type Concern = "spec" | "reference" | "delivery";

/** Every `Type/Reason` that status can show. Users alert on these, so they never change. */
const codes = {
  "AttachmentError/FieldNotAllowed": "spec",
  "AttachmentError/GrantNotValid": "spec",
  "AttachmentError/NotAllowedByParent": "reference",
  "AttachmentError/ParentCreatesCycle": "spec",
  "AttachmentError/ParentNotFound": "reference",
  "AttachmentError/ParentNotServing": "spec",
  "AttachmentError/TreeTooLarge": "spec",
  "AuthError/NotImplemented": "spec",
  "CORSError/NotImplemented": "spec",
  "EnvoyError/RefusedByEnvoy": "delivery",
  "GatewayError/BackendNotFound": "reference",
  "GatewayError/BackendTLSPolicyNotValid": "reference",
  "GatewayError/Conflicted": "spec",
  "GatewayError/HostnameConflict": "spec",
  "GatewayError/IncompatibleFilters": "spec",
  "GatewayError/InvalidCACertificateKind": "reference",
  "GatewayError/InvalidCACertificateRef": "reference",
  "GatewayError/InvalidCertificateRef": "reference",
  "GatewayError/InvalidClientCertificateRef": "reference",
  "GatewayError/InvalidKind": "reference",
  "GatewayError/InvalidParameters": "spec",
  "GatewayError/InvalidRouteKinds": "reference",
  "GatewayError/ListenerNotServing": "spec",
  "GatewayError/NoBackends": "spec",
  "GatewayError/NoMatchingListenerHostname": "spec",
  "GatewayError/NoMatchingParent": "spec",
  "GatewayError/NoValidCACertificate": "spec",
  "GatewayError/NotAllowed": "spec",
  "GatewayError/NotAllowedByListeners": "spec",
  "GatewayError/ParametersNotFound": "reference",
  "GatewayError/PortUnavailable": "spec",
  "GatewayError/ProtocolConflict": "spec",
  "GatewayError/RefNotPermitted": "reference",
  "GatewayError/TargetNotFound": "spec",
  "GatewayError/UnsupportedAddress": "spec",
  "GatewayError/UnsupportedProtocol": "spec",
  "GatewayError/UnsupportedValue": "spec",
  "IncludeError/ChildHasErrors": "spec",
  "IncludeError/DuplicateMatchConditions": "spec",
  "IncludeError/IncludeCreatesCycle": "spec",
  "IncludeError/IncludeIsEmpty": "spec",
  "IncludeError/IncludeNotFound": "reference",
  "IncludeError/PathMatchConditionsNotValid": "spec",
  "IncludeError/RootIncludesRoot": "reference",
  "IncludeError/TreeTooLarge": "spec",
  "IPFilterError/NotImplemented": "spec",
  "JWTVerificationError/NotImplemented": "spec",
  "Orphaned/Orphaned": "spec",
  "PrefixReplaceError/AmbiguousReplacement": "spec",
  "PrefixReplaceError/DuplicateReplacement": "spec",
  "PrefixReplaceError/MustHavePrefix": "spec",
  "PrefixReplaceError/ReplacementNotValid": "spec",
  "RootNamespaceError/RootProxyNotAllowedInNamespace": "spec",
  "RouteError/CanaryPolicyIgnored": "spec",
  "RouteError/DirectResponsePolicyNotValid": "spec",
  "RouteError/ExactMatchesAsPrefix": "spec",
  "RouteError/HeaderMatchConditionsNotValid": "spec",
  "RouteError/HostNotServing": "spec",
  "RouteError/IgnoredField": "spec",
  "RouteError/NotImplemented": "spec",
  "RouteError/PathMatchConditionsNotValid": "spec",
  "RouteError/QueryParameterMatchConditionsNotValid": "spec",
  "RouteError/RequestHeadersPolicyInvalid": "spec",
  "RouteError/RequestRedirectPolicy": "spec",
  "RouteError/ResponseHeaderPolicyInvalid": "spec",
  "RouteError/RetryPolicyNotValid": "spec",
  "RouteError/RouteActionCountNotValid": "spec",
  "RouteError/RouteConflict": "spec",
  "RouteError/RouteOverridden": "spec",
  "RouteError/RouteRepeated": "spec",
  "RouteError/TimeoutPolicyNotValid": "spec",
  "RouteError/UnderStricterGuard": "spec",
  "ServiceError/IgnoredField": "spec",
  "ServiceError/NotImplemented": "spec",
  "ServiceError/RequestHeadersPolicyInvalid": "spec",
  "ServiceError/ResponseHeadersPolicyInvalid": "spec",
  "ServiceError/ServiceUnresolvedReference": "reference",
  "ServiceError/TLSUpstreamValidation": "reference",
  "SpecError/CannotFallBack": "spec",
  "SpecError/IgnoredField": "spec",
  "SpecError/InternalError": "spec",
  "SpecError/NothingDefined": "spec",
  "SpecError/SpecNotReadable": "spec",
  "TCPProxyError/NotImplemented": "spec",
  "TLSError/CACertificateNotDelegated": "reference",
  "TLSError/CertificateExpired": "spec",
  "TLSError/DelegationNotPermitted": "reference",
  "TLSError/IgnoredField": "spec",
  "TLSError/NotImplemented": "spec",
  "TLSError/SecretNotValid": "reference",
  "TLSError/TLSConfigNotValid": "spec",
  "VirtualHostError/DuplicateVhost": "spec",
  "VirtualHostError/FQDNNotSpecified": "spec",
  "VirtualHostError/FQDNNotValid": "spec",
  "VirtualHostError/NotImplemented": "spec",
} as const satisfies Record<string, Concern>;

export type Code = keyof typeof codes;

/** A user's mistake. Only our own bugs throw. */
export interface Problem {
  readonly severity: "error" | "warning";
  readonly code: Code;
  readonly at: FieldPath;
  readonly message: string;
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
