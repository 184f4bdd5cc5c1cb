/* Builders for Gateway API objects. A key is `namespace/name`. */
import type { KubeObject } from "./api.ts";
import { object } from "./objects.ts";

export const GROUP = "gateway.networking.k8s.io";
export const CONTROLLER = "bulkhead.dev/gateway-controller";

export function gatewayObject(kind: string, key: string, spec: object, metadata?: object): KubeObject {
  return object(`${GROUP}/v1`, kind, key, { spec }, metadata);
}

export function parameters(key: string, spec: object): KubeObject {
  return object("bulkhead.dev/v1alpha1", "GatewayParameters", key, { spec });
}

export function parametersRef(name: string) {
  return { group: "bulkhead.dev", kind: "GatewayParameters", name };
}

export function gatewayClass(name: string, target?: KubeObject, controllerName = CONTROLLER): KubeObject {
  const reference = target && {
    ...parametersRef(target.metadata.name),
    namespace: target.metadata.namespace,
  };
  return {
    apiVersion: `${GROUP}/v1`,
    kind: "GatewayClass",
    metadata: { name },
    spec: { controllerName, parametersRef: reference },
  };
}

/** It is named after its protocol and port, and takes routes from any namespace. */
export function listener(protocol: string, port: number, fields: object = {}) {
  return {
    name: `${protocol.toLowerCase()}-${port}`,
    protocol,
    port,
    allowedRoutes: { namespaces: { from: "All" } },
    ...fields,
  };
}

export function httpsListener(hostname: string | undefined, secret: string, fields: object = {}) {
  const name = hostname?.replace("*", "any") ?? "https";
  return listener("HTTPS", 443, { name, hostname, tls: { certificateRefs: [{ name: secret }] }, ...fields });
}

export function gateway(key: string, spec: object = {}, metadata?: object): KubeObject {
  return gatewayObject(
    "Gateway",
    key,
    { gatewayClassName: "bulkhead", listeners: [listener("HTTP", 80)], ...spec },
    metadata,
  );
}

export function parent(key: string, fields: object = {}) {
  const [namespace, name] = key.split("/");
  return { namespace, name, ...fields };
}

export function gatewayRoute(
  kind: string,
  key: string,
  gatewayKey: string,
  spec: object,
  metadata?: object,
): KubeObject {
  return gatewayObject(kind, key, { parentRefs: [parent(gatewayKey)], ...spec }, metadata);
}

export function httpRoute(
  key: string,
  gatewayKey: string,
  hostname: string | undefined,
  rules: object[],
  metadata?: object,
): KubeObject {
  return gatewayRoute("HTTPRoute", key, gatewayKey, { hostnames: hostname && [hostname], rules }, metadata);
}

/** A rule from a prefix to port 80 of a Service. */
export function rule(prefix: string, serviceName: string, fields: object = {}) {
  return {
    matches: [{ path: { type: "PathPrefix", value: prefix } }],
    backendRefs: [{ name: serviceName, port: 80 }],
    ...fields,
  };
}

/** Lets one kind in `from` name any object of a core kind in the key's namespace. */
export function referenceGrant(key: string, fromKind: string, from: string, toKind: string): KubeObject {
  return gatewayObject("ReferenceGrant", key, {
    from: [{ group: GROUP, kind: fromKind, namespace: from }],
    to: [{ group: "", kind: toKind }],
  });
}

export function backendTlsPolicy(serviceKey: string, configMap: string, hostname: string): KubeObject {
  const targetRefs = [{ group: "", kind: "Service", name: serviceKey.split("/")[1] }];
  return gatewayObject("BackendTLSPolicy", serviceKey, {
    targetRefs,
    validation: { hostname, caCertificateRefs: [{ group: "", kind: "ConfigMap", name: configMap }] },
  });
}

export function caConfigMap(key: string, { certificate }: { certificate: string }): KubeObject {
  return object("v1", "ConfigMap", key, { data: { "ca.crt": certificate } });
}
