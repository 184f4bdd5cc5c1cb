/* The objects that a Gateway gets. They are a function of its plan, so a restart changes none of them. */
import { type Fields, GATEWAY_GROUP, type ResourceType, resources } from "../api/index.ts";
import type { DataPlane } from "../model/index.ts";
import type { Identity } from "../pki/identity.ts";
import { envoyPod, identityFiles, type PodSettings } from "./envoy-pod.ts";
import { CONTROLLER_LABEL, controllerHash, inBase64, workloadName } from "./names.ts";

export type { PodSettings };

export interface Manifest {
  readonly type: ResourceType;
  readonly body: Fields;
}

const MAX_LABEL_LENGTH = 63;
const DEFAULT_REPLICAS = 2;

/** In the order in which they are applied. Without an identity, xDS has no TLS. */
export function manifestsOf(
  plan: DataPlane,
  podSettings: PodSettings,
  identity: Identity | undefined,
): Manifest[] {
  const { name: gateway, namespace, uid } = plan.owner;
  const name = workloadName(gateway);
  const selector = { "bulkhead.dev/gateway": name };
  const labels = {
    "app.kubernetes.io/name": "bulkhead",
    "app.kubernetes.io/component": "gateway",
    ...plan.labels,
    ...selector,
    [CONTROLLER_LABEL]: controllerHash(podSettings.controllerName),
    [`${GATEWAY_GROUP}/gateway-name`]: gateway.length <= MAX_LABEL_LENGTH ? gateway : name,
  };
  const marks = { labels, annotations: plan.annotations };
  // The Pods do without this label, so that moving a Gateway to another class rolls none.
  const ofClass = plan.className.length <= MAX_LABEL_LENGTH && {
    [`${GATEWAY_GROUP}/gateway-class-name`]: plan.className,
  };
  const ownerReferences = [
    { apiVersion: `${GATEWAY_GROUP}/v1`, kind: "Gateway", name: gateway, uid, controller: true },
  ];
  const manifest = (type: ResourceType, fields: Fields): Manifest => ({
    type,
    body: {
      apiVersion: type.group ? `${type.group}/${type.version}` : type.version,
      kind: type.kind,
      metadata: { name, namespace, ...marks, labels: { ...labels, ...ofClass }, ownerReferences },
      ...fields,
    },
  });
  const deployment = {
    replicas: plan.parameters.replicas ?? DEFAULT_REPLICAS,
    strategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: "25%", maxUnavailable: 0 } },
    selector: { matchLabels: selector },
    template: {
      metadata: marks,
      spec: envoyPod(plan, podSettings, { name, selector, hasIdentity: identity !== undefined }),
    },
  };
  const data = identity && inBase64(identityFiles(identity, podSettings));
  return [
    manifest(resources.serviceAccount, { automountServiceAccountToken: false }),
    ...(data ? [manifest(resources.secret, { type: "kubernetes.io/tls", data })] : []),
    manifest(resources.service, { spec: { ...serviceSpec(plan), selector } }),
    manifest(resources.deployment, { spec: deployment }),
  ];
}

/** An address is asked of the load balancer. `externalIPs` would let a Gateway's author take any address's traffic. */
function serviceSpec({ parameters, addresses, ports }: DataPlane): Fields {
  const { serviceType: type = "LoadBalancer", externalTrafficPolicy = "Local" } = parameters;
  return {
    type,
    ...(type !== "ClusterIP" && { externalTrafficPolicy }),
    ...(type === "LoadBalancer" && { loadBalancerIP: addresses[0] }),
    ports: ports.map((port) => ({ name: `${port.protocol.toLowerCase()}-${port.port}`, ...port })),
  };
}
