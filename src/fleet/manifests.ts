/* The objects that a Gateway gets. They are a function of its plan, so a restart changes none of them. */
import { type Fields, GATEWAY_GROUP, type ResourceType, resources } from "../api/index.ts";
import type { DataPlane } from "../model/index.ts";
import type { Identity } from "../pki/identity.ts";
import { autoscalerSpec, disruptionBudgetSpec } from "./availability.ts";
import { envoyPod, identityFiles, type PodSettings } from "./envoy-pod.ts";
import { CONTROLLER_LABEL, controllerHash, GATEWAY_LABEL, inBase64, workloadName } from "./names.ts";
import { initialReplicas, replicasAnnotation } from "./replicas.ts";
import { serviceAnnotations, serviceSpec } from "./service.ts";
import type { Workload } from "./workloads.ts";

export type { PodSettings };

export interface Manifest {
  readonly type: ResourceType;
  readonly body: Fields;
}

const MAX_LABEL_LENGTH = 63;

/** In the order in which they are applied. Without an identity, xDS has no TLS. */
export function manifestsOf(
  plan: DataPlane,
  podSettings: PodSettings,
  identity: Identity | undefined,
  storedService?: Workload,
): Manifest[] {
  const { name: gateway, namespace, uid } = plan.owner;
  const name = workloadName(gateway);
  const selector = { [GATEWAY_LABEL]: name };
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
  const manifest = (
    type: ResourceType,
    fields: Fields,
    annotations: Fields = plan.annotations,
  ): Manifest => ({
    type,
    body: {
      apiVersion: type.group ? `${type.group}/${type.version}` : type.version,
      kind: type.kind,
      metadata: { name, namespace, annotations, labels: { ...labels, ...ofClass }, ownerReferences },
      ...fields,
    },
  });
  const deployment = {
    replicas: initialReplicas(plan.parameters),
    strategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: "25%", maxUnavailable: 0 } },
    selector: { matchLabels: selector },
    template: {
      metadata: marks,
      spec: envoyPod(plan, podSettings, { name, selector, hasIdentity: identity !== undefined }),
    },
  };
  const data = identity && inBase64(identityFiles(identity, podSettings));
  const [budget, autoscaler] = [
    disruptionBudgetSpec(plan.parameters, selector),
    autoscalerSpec(plan.parameters, name),
  ];
  return [
    manifest(resources.serviceAccount, { automountServiceAccountToken: false }),
    ...(data ? [manifest(resources.secret, { type: "kubernetes.io/tls", data })] : []),
    manifest(
      resources.service,
      { spec: { ...serviceSpec(plan, storedService), selector } },
      serviceAnnotations(plan),
    ),
    manifest(
      resources.deployment,
      { spec: deployment },
      { ...plan.annotations, ...replicasAnnotation(plan.parameters) },
    ),
    ...(budget ? [manifest(resources.disruptionBudget, { spec: budget })] : []),
    ...(autoscaler ? [manifest(resources.autoscaler, { spec: autoscaler })] : []),
  ];
}
