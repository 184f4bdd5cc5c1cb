/* What a Gateway's status says of its Pods and Service. */
import { isIP } from "node:net";
import { type ResourceType, resources } from "../api/index.ts";
import type { DataPlane, DataPlaneState } from "../model/index.ts";
import type { PodFailures } from "./pod-failures.ts";
import { addressAnnotationOf, describeImmutableChanges } from "./service.ts";
import type { Workload } from "./workloads.ts";

export interface StateSources {
  /** The `namespace/name` of the Gateway's objects. */
  readonly key: string;
  /** Absent while the Gateway is not accepted. */
  readonly plan: DataPlane | undefined;
  readonly pods: Pick<PodFailures, "of" | "isForbidden">;
  known(type: ResourceType): Workload | undefined;
}

export function observedState(
  sources: StateSources,
): DataPlaneState & { readonly warnings: readonly string[] } {
  const { key, plan, known } = sources;
  const [service, deployment] = [known(resources.service), known(resources.deployment)];
  const [addresses, autoscalerFailure] = [service?.addresses ?? [], known(resources.autoscaler)?.failure];
  const isAvailable = deployment?.isAvailable ?? false;
  const isAskedByAnnotation = plan !== undefined && addressAnnotationOf(plan) !== undefined;
  return {
    addresses,
    isAskedByAnnotation,
    hasOnlyHostnames: addresses.length > 0 && !addresses.some((address) => isIP(address)),
    isAvailable,
    fault: undefined,
    podFailure: deployment && whyPodsAreMissing(deployment, sources),
    warnings: [
      ...(plan ? describeImmutableChanges(plan, service, key) : []),
      ...(autoscalerFailure ? [`HorizontalPodAutoscaler ${key} cannot scale it: ${autoscalerFailure}`] : []),
    ],
  };
}

function whyPodsAreMissing(deployment: Workload, { key, plan, pods }: StateSources): string | undefined {
  if (deployment.spec.replicas === 0) return `Deployment ${key} is scaled to 0`;
  if (deployment.failure) return `Deployment ${key}: ${deployment.failure}`;
  const failure = pods.of(key);
  if (failure) return failure.message + (failure.isImagePull && plan ? pullSecretHint(plan) : "");
  if (deployment.stall) return `Deployment ${key}: ${deployment.stall}`;
  return pods.isForbidden && !deployment.isAvailable
    ? "Bulkhead has no right to list and watch Pods, so it cannot say why; describe them with kubectl"
    : undefined;
}

function pullSecretHint({ parameters: { imagePullSecrets = [] }, owner }: DataPlane): string {
  return imagePullSecrets.length > 0
    ? `; the pull secrets ${imagePullSecrets.join(", ")} must exist in namespace ${owner.namespace}`
    : `; for a private registry, name a Secret of namespace ${owner.namespace} in imagePullSecrets`;
}
