import type { Code } from "../problem.ts";

export const routeReasons = {
  "CORSError/PolicyDidNotParse": "The CORS policy is wrong, so the routes serve without it.",
  "EnvoyError/RefusedByEnvoy": "Envoy rejected this part of the configuration. The message quotes Envoy.",
  "EnvoyError/UnsupportedByEnvoy": "The version of a connected Envoy cannot do what a policy asks.",
  "PrefixReplaceError/AmbiguousReplacement": "`replacePrefix` has more than one entry without a `prefix`.",
  "PrefixReplaceError/DuplicateReplacement": "`replacePrefix` has two entries for the same `prefix`.",
  "PrefixReplaceError/MustHavePrefix": "`replacePrefix` is set on a route that does not match by prefix.",
  "PrefixReplaceError/ReplacementNotValid": "The replacement for a prefix cannot be used as a path.",
  "RouteError/BodyLimitNotValid": "`maxRequestBodySize` is not a size such as `10Mi`.",
  "RouteError/CanaryPolicyIgnored":
    "A canary's route has other policies than the route that it joins. Those of the older route apply.",
  "RouteError/CookieRewritePoliciesInvalid": "An entry of the route's `cookieRewritePolicies` is wrong.",
  "RouteError/OutlierDetectionNotValid": "A setting of outlier detection is wrong.",
  "RouteError/PathRewriteNotValid":
    "The rewrite of the path is wrong, as when its regular expression cannot be parsed.",
  "RouteError/SessionPersistenceNotValid": "A setting of `sessionPersistence` is wrong.",
  "RouteError/DirectResponsePolicyNotValid": "The status or the body of a direct response cannot be used.",
  "RouteError/ErrorPageNotFound":
    "The ConfigMap of an error page, or its key, does not exist or cannot be used.",
  "RouteError/ErrorPageNotValid": "An entry of `errorPages` is wrong.",
  "RouteError/ExactMatchesAsPrefix":
    "An `exact` condition matches as a prefix because of its place among the conditions. Put it last.",
  "RouteError/HeaderMatchConditionsNotValid": "A header condition is wrong, or contradicts another.",
  "RouteError/HealthCheckPolicyInvalid": "A setting of `healthCheckPolicy` is wrong.",
  "RouteError/HostNotServing":
    "The route itself is valid, but something that it depends on is not, such as its host's TLS or access control. The message names it.",
  "RouteError/IgnoredField": "A field of the route has no effect. The message says why.",
  "RouteError/InternalRedirectPolicyNotValid": "A setting of `internalRedirectPolicy` is wrong.",
  "RouteError/NoBackends": "The route has only a mirror, so its requests get 503.",
  "RouteError/PathMatchConditionsNotValid":
    "The route's path is wrong, as when its regular expression cannot be parsed.",
  "RouteError/QueryParameterMatchConditionsNotValid":
    "A query parameter condition is wrong, or contradicts another.",
  "RouteError/RateLimitPolicyNotValid": "The route's rate limit is wrong.",
  "RouteError/RequestHeadersPolicyInvalid":
    "The route sets or removes a request header that it may not, or gives one a value that cannot be used.",
  "RouteError/RequestRedirectPolicy": "A setting of `requestRedirectPolicy` is wrong.",
  "RouteError/ResponseHeaderPolicyInvalid":
    "The route sets or removes a response header that it may not, or gives one a value that cannot be used.",
  "RouteError/RetryPolicyNotValid": "A setting of `retryPolicy` is wrong.",
  "RouteError/RouteActionCountNotValid":
    "The route does not have exactly one of `services`, `requestRedirectPolicy` and `directResponsePolicy`.",
  "RouteError/RouteConflict":
    "The route gets no requests, because another object has the same match, or because it is a canary that cannot join one.",
  "RouteError/RouteOverridden":
    "The route is valid, but another object's route takes precedence for its requests.",
  "RouteError/ResponseRewriteInvalid": "A rewrite of a response's `Location` or cookies is wrong.",
  "RouteError/RoutePolicyIgnored":
    "A RoutePolicy, or a part of one, does not apply here. The route serves without it.",
  "RouteError/RoutePolicyNotValid":
    "An access control in a RoutePolicy cannot be enforced, so the route refuses its traffic. The policy's status says why.",
  "RouteError/RouteRepeated":
    "Another route of the same object has the same match, so this one gets no requests.",
  "RouteError/TimeoutPolicyNotValid": "A timeout is not a duration that can be used.",
  "RouteError/TooManyAccessControls":
    "The route has more checks of passwords, JWTs and authorization servers than the four that Envoy can run.",
  "RouteError/UnderStricterGuard":
    "The route would take requests from under a route that has stricter access controls, so it gets none.",
  "RouteError/UnsupportedProtocol":
    "The protocol of a backend or of the route cannot be used here, as with gRPC where HTTP/2 is off.",
  "ServiceError/IgnoredField": "A field of an entry in `services` has no effect. The message says why.",
  "ServiceError/OnlyOneMirror": "The route has more than one mirror.",
  "ServiceError/RequestHeadersPolicyInvalid":
    "The `requestHeadersPolicy` of an entry in `services` is wrong.",
  "ServiceError/ResponseHeadersPolicyInvalid":
    "The `responseHeadersPolicy` of an entry in `services` is wrong.",
  "ServiceError/ServiceUnresolvedReference":
    "A backend names a Service or a port that does not exist or cannot be used.",
  "ServiceError/SlowStartInvalid": "`slowStartPolicy` is wrong, or does not fit the load balancing strategy.",
  "ServiceError/TLSUpstreamValidation":
    "The backend's certificate cannot be verified as written, as when the CA's Secret is missing.",
  "SpecError/CannotFallBack": "The object asks for Fall Back, but cannot have it. The message says why.",
  "SpecError/IgnoredField": "A field or an annotation has no effect. The message says why.",
  "SpecError/InconsistentProtocol":
    "An ExtensionService has `validation`, which needs TLS, with a protocol that has none.",
  "SpecError/InternalError":
    "Bulkhead's own code failed on this object. That is a bug, and the controller's log has the details.",
  "SpecError/NothingDefined": "The object has no routes, includes or policies, so it does nothing.",
  "SpecError/SpecNotReadable": "A field has the wrong type, or is one that this release does not know.",
  "SpecError/TooLarge": "The object, or what it becomes in Envoy, is larger than a limit allows.",
} satisfies Partial<Record<Code, string>>;
