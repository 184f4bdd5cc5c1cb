/* Builders for Kubernetes objects. A key is `namespace/name`. */
import type { KeyPair } from "../../src/pki/issue.ts";
import type { KubeObject } from "./api.ts";

export function object(
  apiVersion: string,
  kind: string,
  key: string,
  fields: object,
  metadata: object = {},
): KubeObject {
  const [namespace, name] = key.split("/");
  return { apiVersion, kind, metadata: { namespace, name, ...metadata }, ...fields };
}

export function httpProxy(key: string, spec: object = {}, metadata: object = {}): KubeObject {
  return object("projectcontour.io/v1", "HTTPProxy", key, { spec }, metadata);
}

/** A root for `fqdn`. `tls` goes into its virtualhost. */
export function root(
  key: string,
  fqdn: string,
  { tls, ...spec }: Record<string, unknown> = {},
  metadata?: object,
): KubeObject {
  return httpProxy(key, { virtualhost: { fqdn, tls }, ...spec }, metadata);
}

/** A child that attaches itself to these parents. */
export function child(
  key: string,
  parents: readonly string[],
  spec: object = {},
  metadata?: object,
): KubeObject {
  const from = parents.map((parent) => parent.split("/")).map(([namespace, name]) => ({ namespace, name }));
  return httpProxy(key, { virtualhost: { from }, ...spec }, metadata);
}

/** Each target is `Kind/name` or `Kind/name/sectionName`. */
export function routePolicy(key: string, targets: readonly string[], spec: object = {}): KubeObject {
  const [namespace = "", name = ""] = key.split("/");
  const targetRefs = targets.map((target) => {
    const [kind, name, sectionName] = target.split("/");
    return { kind, name, ...(sectionName && { sectionName }) };
  });
  return {
    apiVersion: "bulkhead.dev/v1alpha1",
    kind: "RoutePolicy",
    metadata: { namespace, name },
    spec: { targetRefs, ...spec },
  };
}

export function hostGrant(
  name: string,
  hostnames: readonly string[],
  namespaces?: readonly string[],
  spec: object = {},
): KubeObject {
  return {
    apiVersion: "bulkhead.dev/v1alpha1",
    kind: "HostGrant",
    metadata: { name },
    spec: { hostnames, namespaces, ...spec },
  };
}

export function labelledNamespace(name: string, labels: Record<string, string>): KubeObject {
  return { apiVersion: "v1", kind: "Namespace", metadata: { name, labels } };
}

/** A route from a prefix to port 80 of a Service. */
export function route(prefix: string, serviceName: string, fields: object = {}) {
  return { conditions: [{ prefix }], services: [{ name: serviceName, port: 80 }], ...fields };
}

export function include(prefix: string, key: string) {
  const [namespace, name] = key.split("/");
  return { name, namespace, conditions: [{ prefix }] };
}

export function service(key: string, port = 80, metadata: object = {}): KubeObject {
  return object(
    "v1",
    "Service",
    key,
    { spec: { clusterIP: "None", ports: [{ name: "main", port }] } },
    metadata,
  );
}

export function endpointSlice(
  key: string,
  addresses: readonly string[],
  port: number,
  portName = "main",
): KubeObject {
  const fields = {
    addressType: "IPv4",
    ports: [{ name: portName, port }],
    endpoints: addresses.map((address) => ({ addresses: [address], conditions: { ready: true } })),
  };
  const labels = { "kubernetes.io/service-name": key.split("/")[1] };
  return object("discovery.k8s.io/v1", "EndpointSlice", key, fields, { labels });
}

export function tlsSecret(key: string, pair: KeyPair): KubeObject {
  const data = { "tls.crt": btoa(pair.certificate), "tls.key": btoa(pair.key) };
  return object("v1", "Secret", key, { type: "kubernetes.io/tls", data });
}

export function caSecret(key: string, ca: Pick<KeyPair, "certificate">): KubeObject {
  return object("v1", "Secret", key, { type: "Opaque", data: { "ca.crt": btoa(ca.certificate) } });
}

/** Delegates the Secret of the same key. */
export function delegation(secretKey: string, targetNamespaces: readonly string[]): KubeObject {
  const spec = { delegations: [{ secretName: secretKey.split("/")[1], targetNamespaces }] };
  return object("projectcontour.io/v1", "TLSCertificateDelegation", secretKey, { spec });
}

/** A root with these fields in its virtualhost. */
export function site(
  key: string,
  fqdn: string,
  virtualhost: object,
  routes: readonly object[],
  more: object = {},
): KubeObject {
  return httpProxy(key, { virtualhost: { fqdn, ...virtualhost }, routes, ...more });
}

/** It leads to port 80 of the Service with the same key. */
export function extensionService(key: string, spec: object = {}): KubeObject {
  const services = [{ name: key.split("/")[1], port: 80 }];
  return object("projectcontour.io/v1alpha1", "ExtensionService", key, {
    spec: { protocol: "h2c", services, ...spec },
  });
}

export function ingressPath(path: string, name: string, pathType = "Prefix") {
  return { path, pathType, backend: { service: { name, port: { number: 80 } } } };
}

export function ingress(
  key: string,
  host: string | undefined,
  paths: readonly object[],
  { annotations, ...spec }: Record<string, unknown> = {},
): KubeObject {
  return object(
    "networking.k8s.io/v1",
    "Ingress",
    key,
    { spec: { rules: [{ host, http: { paths } }], ...spec } },
    { annotations },
  );
}

export function ingressClass(name: string, controller: string, annotations?: object): KubeObject {
  return {
    apiVersion: "networking.k8s.io/v1",
    kind: "IngressClass",
    metadata: { name, annotations },
    spec: { controller },
  };
}
