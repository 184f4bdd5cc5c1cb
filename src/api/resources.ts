/** Where the API server keeps one kind of object. The core group is "". */
export interface ResourceType {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly plural: string;
  /** The versions that older releases of the CRD serve instead, newest first. */
  readonly olderVersions?: readonly string[];
}

export const GATEWAY_GROUP = "gateway.networking.k8s.io";

function gatewayKind(kind: string, plural: string, ...olderVersions: string[]): ResourceType {
  return { group: GATEWAY_GROUP, version: "v1", kind, plural, olderVersions };
}

export const resources = {
  httpProxy: { group: "projectcontour.io", version: "v1", kind: "HTTPProxy", plural: "httpproxies" },
  delegation: {
    group: "projectcontour.io",
    version: "v1",
    kind: "TLSCertificateDelegation",
    plural: "tlscertificatedelegations",
  },
  extensionService: {
    group: "projectcontour.io",
    version: "v1alpha1",
    kind: "ExtensionService",
    plural: "extensionservices",
  },
  contourConfiguration: {
    group: "projectcontour.io",
    version: "v1alpha1",
    kind: "ContourConfiguration",
    plural: "contourconfigurations",
  },
  ingress: { group: "networking.k8s.io", version: "v1", kind: "Ingress", plural: "ingresses" },
  ingressClass: { group: "networking.k8s.io", version: "v1", kind: "IngressClass", plural: "ingressclasses" },
  service: { group: "", version: "v1", kind: "Service", plural: "services" },
  endpointSlice: {
    group: "discovery.k8s.io",
    version: "v1",
    kind: "EndpointSlice",
    plural: "endpointslices",
  },
  secret: { group: "", version: "v1", kind: "Secret", plural: "secrets" },
  namespace: { group: "", version: "v1", kind: "Namespace", plural: "namespaces" },
  configMap: { group: "", version: "v1", kind: "ConfigMap", plural: "configmaps" },
  lease: { group: "coordination.k8s.io", version: "v1", kind: "Lease", plural: "leases" },
  event: { group: "", version: "v1", kind: "Event", plural: "events" },
  serviceAccount: { group: "", version: "v1", kind: "ServiceAccount", plural: "serviceaccounts" },
  deployment: { group: "apps", version: "v1", kind: "Deployment", plural: "deployments" },
  crd: {
    group: "apiextensions.k8s.io",
    version: "v1",
    kind: "CustomResourceDefinition",
    plural: "customresourcedefinitions",
  },
  gatewayParameters: {
    group: "bulkhead.dev",
    version: "v1alpha1",
    kind: "GatewayParameters",
    plural: "gatewayparameters",
  },
  gatewayClass: gatewayKind("GatewayClass", "gatewayclasses", "v1beta1"),
  gateway: gatewayKind("Gateway", "gateways", "v1beta1"),
  listenerSet: gatewayKind("ListenerSet", "listenersets"),
  httpRoute: gatewayKind("HTTPRoute", "httproutes", "v1beta1"),
  grpcRoute: gatewayKind("GRPCRoute", "grpcroutes", "v1alpha2"),
  tlsRoute: gatewayKind("TLSRoute", "tlsroutes", "v1alpha3", "v1alpha2"),
  tcpRoute: gatewayKind("TCPRoute", "tcproutes", "v1alpha2"),
  udpRoute: gatewayKind("UDPRoute", "udproutes", "v1alpha2"),
  referenceGrant: gatewayKind("ReferenceGrant", "referencegrants", "v1beta1"),
  backendTlsPolicy: gatewayKind("BackendTLSPolicy", "backendtlspolicies", "v1alpha3"),
} as const satisfies Record<string, ResourceType>;

const byKind = new Map<string, ResourceType>(Object.values(resources).map((type) => [type.kind, type]));

export function typeOfKind(kind: string): ResourceType | undefined {
  return byKind.get(kind);
}
