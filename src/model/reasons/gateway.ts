import type { Code } from "../problem.ts";

export const gatewayReasons = {
  "GatewayError/BackendNotFound":
    "A `backendRef` names a Service or a port that does not exist or cannot be used.",
  "GatewayError/BackendTLSPolicyNotValid":
    "The BackendTLSPolicy of a backend is broken, so that backend gets no requests.",
  "GatewayError/Conflicted": "An older policy has the same target, and applies in place of this one.",
  "GatewayError/HostnameConflict":
    "Another listener has the same port and host name, or an HTTPProxy has the host name.",
  "GatewayError/IncompatibleFilters":
    "A rule has filters that cannot work together, or that do not fit its match.",
  "GatewayError/InheritedProxySetting":
    "A Gateway's own Envoys follow the PROXY protocol or the trusted hops of the shared Envoys. Set `proxyProtocol` and `numTrustedHops` in its GatewayParameters.",
  "GatewayError/Invalid":
    "A policy's target or settings are not ones that Bulkhead can apply. On `Programmed`, the Gateway or listener has an error that keeps it from serving.",
  "GatewayError/InvalidCACertificateKind": "A CA reference names a kind that cannot hold a CA bundle.",
  "GatewayError/InvalidCACertificateRef":
    "A CA reference names an object that is missing or has no usable `ca.crt`.",
  "GatewayError/InvalidCertificateRef":
    "A listener's certificate is missing, is not a Secret, or is not a usable key pair.",
  "GatewayError/InvalidClientCertificateRef":
    "The client certificate that the Gateway shows to backends is missing or cannot be used.",
  "GatewayError/InvalidKind": "A reference names a kind that Bulkhead does not support there.",
  "GatewayError/InvalidParameters":
    "The GatewayParameters are missing or have a wrong value. If there were valid ones before, those stay in use.",
  "GatewayError/InvalidRouteKinds":
    "`allowedRoutes.kinds` names a kind that cannot attach to a listener of this protocol.",
  "GatewayError/ListenerNotServing":
    "The route attaches to a listener that does not serve. The Gateway's status says why.",
  "GatewayError/NoBackends": "A rule has no backend with a weight, so it refuses its traffic.",
  "GatewayError/NoMatchingListenerHostname":
    "None of the route's `hostnames` fits a listener of that parent.",
  "GatewayError/NoMatchingParent":
    "The parent has no listener with the `sectionName` or `port` that the route names.",
  "GatewayError/NotCoveredByGlobalExtAuth":
    "The administrator set `globalExtAuth`, but it does not cover this Gateway's own Envoys.",
  "GatewayError/NotAllowed": "The Gateway's `allowedListeners` does not admit this ListenerSet's namespace.",
  "GatewayError/NotAllowedByListeners":
    "No listener of that parent allows this kind of route from this namespace.",
  "GatewayError/NoValidCACertificate":
    "None of the CA references can be used, so every connection that they should verify is refused.",
  "GatewayError/ParametersNotFound":
    "`parametersRef` names an object that does not exist, or a kind other than GatewayParameters.",
  "GatewayError/ParentNotFound":
    "A route names a Gateway or a ListenerSet that does not exist. The route gets an Event, and no status for that parent.",
  "GatewayError/PolicyNotFound":
    "An `ExtensionRef` filter names a RoutePolicy that does not exist, so the rule answers 5xx.",
  "GatewayError/PortUnavailable": "The listener's port cannot be used on these Envoys.",
  "GatewayError/ProtocolConflict": "Another listener has the same port with a protocol that cannot share it.",
  "GatewayError/RefNotPermitted":
    "A reference leads into another namespace, and no ReferenceGrant there allows it.",
  "GatewayError/TargetNotFound": "A policy's target, or the section that it names, does not exist.",
  "GatewayError/TooManyAncestors":
    "A policy applies under more Gateways or objects than its status has room for.",
  "GatewayError/UnsupportedAddress":
    "An entry of the Gateway's `addresses` is not one that Bulkhead can request.",
  "GatewayError/UnsupportedProtocol": "Bulkhead does not serve the listener's protocol.",
  "GatewayError/UnsupportedValue":
    "A field has a value that Bulkhead cannot use. On `PartiallyInvalid`, some of the route's rules are dropped, or the route falls back.",
} satisfies Partial<Record<Code, string>>;
