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

function resource(group: string, version: string, kind: string, plural: string): ResourceType {
  return { group, version, kind, plural };
}

const CONTOUR_GROUP = "projectcontour.io";

export const resources = {
  httpProxy: resource(CONTOUR_GROUP, "v1", "HTTPProxy", "httpproxies"),
  delegation: resource(CONTOUR_GROUP, "v1", "TLSCertificateDelegation", "tlscertificatedelegations"),
  extensionService: resource(CONTOUR_GROUP, "v1alpha1", "ExtensionService", "extensionservices"),
  contourConfiguration: resource(CONTOUR_GROUP, "v1alpha1", "ContourConfiguration", "contourconfigurations"),
  ingress: resource("networking.k8s.io", "v1", "Ingress", "ingresses"),
  ingressClass: resource("networking.k8s.io", "v1", "IngressClass", "ingressclasses"),
  service: resource("", "v1", "Service", "services"),
  endpointSlice: resource("discovery.k8s.io", "v1", "EndpointSlice", "endpointslices"),
  secret: resource("", "v1", "Secret", "secrets"),
  namespace: resource("", "v1", "Namespace", "namespaces"),
  configMap: resource("", "v1", "ConfigMap", "configmaps"),
  lease: resource("coordination.k8s.io", "v1", "Lease", "leases"),
  event: resource("", "v1", "Event", "events"),
  serviceAccount: resource("", "v1", "ServiceAccount", "serviceaccounts"),
  deployment: resource("apps", "v1", "Deployment", "deployments"),
  pod: resource("", "v1", "Pod", "pods"),
  autoscaler: resource("autoscaling", "v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers"),
  disruptionBudget: resource("policy", "v1", "PodDisruptionBudget", "poddisruptionbudgets"),
  crd: resource("apiextensions.k8s.io", "v1", "CustomResourceDefinition", "customresourcedefinitions"),
  gatewayParameters: resource("bulkhead.dev", "v1alpha1", "GatewayParameters", "gatewayparameters"),
  hostGrant: resource("bulkhead.dev", "v1alpha1", "HostGrant", "hostgrants"),
  routePolicy: resource("bulkhead.dev", "v1alpha1", "RoutePolicy", "routepolicies"),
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
