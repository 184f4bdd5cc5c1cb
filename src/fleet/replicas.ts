/* Who sets the `replicas` of a Gateway's Deployment: its parameters, our HorizontalPodAutoscaler, or someone else. */
import { autoscalingOf, type GatewayParametersSpec, readMeta, resources } from "../api/index.ts";
import { type Fields, fieldsOf, integerOf } from "../api/lenient.ts";
import { type KubeContext, resourceVersionOf } from "../kube/index.ts";
import { findForeign } from "./foreign.ts";
import { appliedFieldsOf, managersOf, specFieldsOf } from "./managed-fields.ts";

/** On the Deployment: what its parameters last asked for. */
const REPLICAS_ANNOTATION = "bulkhead.dev/replicas";
const AUTOSCALED = "autoscaled";
const DEFAULT_REPLICAS = 2;
/** Holds `replicas` from when we let go of it until an autoscaler first sets it. */
const HANDOVER_MANAGER = "bulkhead-handover";

export function initialReplicas(parameters: GatewayParametersSpec): number {
  return autoscalingOf(parameters)?.minReplicas ?? parameters.replicas ?? DEFAULT_REPLICAS;
}

export function replicasAnnotation(parameters: GatewayParametersSpec): Record<string, string> {
  return {
    [REPLICAS_ANNOTATION]: autoscalingOf(parameters) ? AUTOSCALED : String(initialReplicas(parameters)),
  };
}

/** Applies the Deployment, without `replicas` where an autoscaler sets those. A conflict means that it changed meanwhile. */
export async function applyDeployment(
  context: KubeContext,
  path: string,
  body: Fields,
  parameters: GatewayParametersSpec,
): Promise<unknown> {
  const { client, signal } = context;
  const found = await client.get(path);
  if (!found) return client.apply(path, body, signal);
  const isScaled = await isScaledByAnother(context, found, parameters);
  const stored =
    isScaled && appliedFieldsOf(found).includes("replicas") ? await handOver(context, path, found) : found;
  const metadata = { ...fieldsOf(body.metadata), resourceVersion: resourceVersionOf(stored) };
  const spec = { ...fieldsOf(body.spec), ...(isScaled && { replicas: undefined }) };
  return client.apply(path, { ...body, metadata, spec }, signal);
}

async function isScaledByAnother(
  context: KubeContext,
  stored: unknown,
  parameters: GatewayParametersSpec,
): Promise<boolean> {
  // A HorizontalPodAutoscaler does not scale up from zero, and may not even exist.
  if (autoscalingOf(parameters)) return replicasOf(stored) >= initialReplicas(parameters);
  const wasScaled = managersOf(stored).some(
    (entry) => entry.subresource === "scale" && specFieldsOf(entry).includes("replicas"),
  );
  const isAsBefore =
    readMeta(stored).annotations[REPLICAS_ANNOTATION] === String(initialReplicas(parameters));
  if (wasScaled && isAsBefore) return true;
  return replicasOf(stored) > 0 && (await findForeign(context, resources.autoscaler, stored)) !== undefined;
}

/** Server-side apply resets a field that its last owner leaves out, which would leave one Pod. So it gets a second owner first. */
function handOver({ client, signal }: KubeContext, path: string, stored: unknown): Promise<unknown> {
  const { apiVersion, kind } = fieldsOf(stored);
  const metadata = { name: readMeta(stored).name, resourceVersion: resourceVersionOf(stored) };
  const body = { apiVersion, kind, metadata, spec: { replicas: replicasOf(stored) } };
  return client.apply(path, body, signal, HANDOVER_MANAGER);
}

function replicasOf(deployment: unknown): number {
  return integerOf(fieldsOf(fieldsOf(deployment).spec).replicas) ?? 0;
}
