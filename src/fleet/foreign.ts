import {
  type Fields,
  fieldsOf,
  type ResourceType,
  readLabels,
  readMeta,
  resources,
  selects,
} from "../api/index.ts";
import { labelSelector } from "../api/label-selector.ts";
import { hasStatus, type KubeContext, list, pathOf } from "../kube/index.ts";
import { appliedFieldsOf } from "./managed-fields.ts";

/**
 * The name of a HorizontalPodAutoscaler or a PodDisruptionBudget that someone else has made for a Gateway's Pods.
 * `workload` is any of the Gateway's objects, which all have the same name and labels. Without the right to look, none is found.
 */
export async function findForeign(
  { client, signal }: KubeContext,
  type: ResourceType,
  workload: unknown,
): Promise<string | undefined> {
  const appliesTo = type === resources.autoscaler ? scales : protects;
  let found: string | undefined;
  try {
    await list(client, { path: pathOf(type, readMeta(workload).namespace), signal }, (raw) => {
      const isOurs = appliedFieldsOf(raw).length > 0;
      if (!isOurs && appliesTo(fieldsOf(fieldsOf(raw).spec), workload)) found ??= readMeta(raw).name;
    });
  } catch (cause) {
    if (!hasStatus(cause, 403)) throw cause;
  }
  return found;
}

function scales({ scaleTargetRef }: Fields, workload: unknown): boolean {
  const { kind, name } = fieldsOf(scaleTargetRef);
  return kind === resources.deployment.kind && name === readMeta(workload).name;
}

function protects({ selector }: Fields, workload: unknown): boolean {
  const { data } = labelSelector.safeParse(selector);
  return data !== undefined && selects(data, readLabels(workload));
}
