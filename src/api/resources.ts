/** Where the API server keeps one kind of object. The core group is "". */
export interface ResourceType {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly plural: string;
}

export const resources = {
  httpProxy: { group: "projectcontour.io", version: "v1", kind: "HTTPProxy", plural: "httpproxies" },
  delegation: {
    group: "projectcontour.io",
    version: "v1",
    kind: "TLSCertificateDelegation",
    plural: "tlscertificatedelegations",
  },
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
} as const satisfies Record<string, ResourceType>;
