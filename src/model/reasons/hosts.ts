import type { Code } from "../problem.ts";

export const hostReasons = {
  "AttachmentError/FieldNotAllowed":
    "A field of `virtualhost` is in the wrong place: a child has one that only a root may have, or a root has `from`.",
  "AttachmentError/GrantNotValid": "An entry of `allowChildren` cannot be used, so it admits nobody.",
  "AttachmentError/NotAllowedByParent": "The parent's `allowChildren` does not admit this namespace.",
  "AttachmentError/ParentCreatesCycle": "The parent is itself attached below this object.",
  "AttachmentError/ParentNotFound":
    "`virtualhost.from` names an HTTPProxy that does not exist, or that has another class.",
  "AttachmentError/ParentNotServing": "The parent exists, but is part of no host. Its status says why.",
  "AttachmentError/TreeTooLarge": "Attaching this child would take the host's tree past a limit.",
  "HostGrantError/HostnameNotValid": "An entry of `hostnames` is not a host name.",
  "HostGrantError/NamespaceNotValid": "An entry of `namespaces` is not a name that a namespace can have.",
  "HostGrantError/NoNamespaces": "The HostGrant names no namespace, so nobody may use its host names.",
  "HostGrantError/SelectorNotValid": "`namespaceSelector` cannot be used, so it selects no namespace.",
  "IncludeError/ChildHasErrors": "An HTTPProxy below this one has an error. The message names it.",
  "IncludeError/DuplicateMatchConditions":
    "Two includes have the same conditions, and only the first gets requests.",
  "IncludeError/IncludeCreatesCycle": "The include leads back to an HTTPProxy above it.",
  "IncludeError/IncludeIsEmpty":
    "The included HTTPProxy has neither routes nor includes, so its requests get 502.",
  "IncludeError/IncludeNotAllowed":
    "The included HTTPProxy is in a namespace that this one may not include from.",
  "IncludeError/IncludeNotFound": "The included HTTPProxy does not exist, or has another class.",
  "IncludeError/PathMatchConditionsNotValid":
    "The include's path conditions are wrong. An include may have one prefix.",
  "IncludeError/RootIncludesRoot": "The included HTTPProxy is a root, which cannot be included.",
  "IncludeError/TreeTooLarge": "The includes are nested too deeply, or add up to more than a host may have.",
  "IngressError/AddressTaken":
    "The Ingress has no class, and another controller wrote its address. Bulkhead leaves that address alone.",
  "IngressError/AnnotationDiffers":
    "An annotation of ingress-nginx works differently here. The message says how.",
  "IngressError/HostTaken":
    "The Gateway on the shared Envoys has this host name, so the Ingress gets no requests for it.",
  "IngressError/IgnoredAnnotation":
    "An annotation is unknown, or has a value that cannot be used, so it does nothing.",
  "IngressError/StreamServiceNotValid":
    "An entry of ingress-nginx's `tcp-services` or `udp-services` cannot be served.",
  "IngressError/UnsupportedAccessControl":
    "An annotation asks for an access control that Bulkhead cannot enforce, so what it protects is refused.",
  "Orphaned/Orphaned": "The HTTPProxy is not a root, and no root includes it.",
  "RootNamespaceError/RootProxyNotAllowedInNamespace":
    "The administrator does not allow roots in this namespace.",
  "TCPProxyError/NoServicesAndInclude": "`tcpproxy` has both `services` and an include.",
  "TCPProxyError/NothingDefined":
    "`tcpproxy` has neither `services` nor an include, or it includes an HTTPProxy that has no `tcpproxy`.",
  "TCPProxyError/ServiceUnresolvedReference":
    "A Service or a port that `tcpproxy` names does not exist or cannot be used.",
  "TCPProxyError/UnsupportedAccessControl":
    "The host has an access control that cannot apply to TCP connections, so they are closed.",
  "TCPProxyError/TLSMustBeConfigured":
    "`tcpproxy` needs `virtualhost.tls`, because the host is chosen by SNI.",
  "TCPProxyIncludeError/IncludeCreatesCycle":
    "The include of `tcpproxy` leads back to an HTTPProxy above it.",
  "TCPProxyIncludeError/IncludeNotAllowed":
    "`tcpproxy` includes an HTTPProxy from a namespace that this one may not include from.",
  "TCPProxyIncludeError/IncludeNotFound":
    "`tcpproxy` includes an HTTPProxy that does not exist, or that has another class.",
  "TCPProxyIncludeError/RootIncludesRoot": "`tcpproxy` includes a root, which cannot be included.",
  "TLSError/CACertificateNotDelegated":
    "The CA for a backend is in another namespace, and no TLSCertificateDelegation lends it.",
  "TLSError/CertificateExpired": "The certificate has expired. It is still served.",
  "TLSError/ClientValidationInvalid":
    "Client certificates cannot be verified as written, as when the CA's Secret is missing. Clients are refused.",
  "TLSError/DelegationNotPermitted":
    "The Secret is in another namespace, and no TLSCertificateDelegation lends it.",
  "TLSError/FallbackNotDelegated":
    "No TLSCertificateDelegation lends the fallback certificate to this namespace.",
  "TLSError/FallbackNotPresent":
    "The host asks for the fallback certificate, but the administrator has not set one.",
  "TLSError/FallbackNotValid": "The Secret of the fallback certificate is missing or cannot be used.",
  "TLSError/IgnoredField":
    "A TLS setting has no effect here, as when another object's certificate serves the host.",
  "TLSError/SecretNotValid": "The TLS Secret is missing, or does not hold a usable certificate and key.",
  "TLSError/TLSConfigNotValid": "The TLS settings are incomplete or contradict each other.",
  "TLSError/TLSIncompatibleFeatures":
    "Two TLS features cannot be used together, such as passthrough and client validation.",
  "VirtualHostError/DuplicateVhost": "An older root has the same `fqdn`, and keeps the host.",
  "VirtualHostError/FQDNNotSpecified": "`virtualhost` has neither `fqdn` nor `from`.",
  "VirtualHostError/FQDNNotValid": "`fqdn` is not a host name.",
  "VirtualHostError/HostNotGranted":
    "This namespace may not use the host name, because of a HostGrant or of `hosts.ungranted`.",
  "VirtualHostError/HostShared":
    "This object takes requests from another namespace's object, or loses requests to one. The message names it.",
  "VirtualHostError/RateLimitPolicyNotValid": "The host's `rateLimitPolicy` is wrong.",
  "VirtualHostError/RateLimitServiceNotFound":
    "A global rate limit is set, but there is no rate limit service that these Envoys can use.",
} satisfies Partial<Record<Code, string>>;
