import { objectKey, readLabels, readMeta, resources } from "../api/index.ts";
import { type Fields, fieldsOf, itemsOf, textOf } from "../api/lenient.ts";
import { type Access, informIn, type KubeContext } from "../kube/index.ts";
import { compareText } from "../model/index.ts";
import { GATEWAY_LABEL } from "./names.ts";

export interface PodFailure {
  readonly message: string;
  readonly isImagePull: boolean;
}

/** Why the Pods of Gateways do not start. Deployments are keyed by `namespace/name`. */
export class PodFailures {
  onChange: (deployment: string) => void = () => undefined;
  onAccess: () => void = () => undefined;
  isForbidden = false;
  /** Only failing Pods are kept. */
  private readonly deploymentOfPod = new Map<string, string>();
  private readonly byDeployment = new Map<string, Map<string, PodFailure>>();

  /** The right for this watch is optional. */
  watch(context: KubeContext, namespaces: readonly string[], labelSelector: string): void {
    const onAccess = (access: Access): void => {
      if (this.isForbidden === (access === "forbidden")) return;
      this.isForbidden = access === "forbidden";
      this.onAccess();
    };
    const selection = { type: resources.pod, labelSelector, onAccess };
    void informIn(context, namespaces, selection, (key, raw) => this.note(key, raw));
  }

  /** The failure of its first Pod by name, so that the message does not depend on the order of events. */
  of(deployment: string): PodFailure | undefined {
    return [...(this.byDeployment.get(deployment) ?? [])].sort(([a], [b]) => compareText(a, b))[0]?.[1];
  }

  private note(pod: string, raw: unknown): void {
    this.forget(pod);
    const failure = raw === undefined ? undefined : failureOf(raw);
    if (!failure) return;
    const deployment = objectKey(readMeta(raw).namespace, readLabels(raw).get(GATEWAY_LABEL) ?? "");
    this.deploymentOfPod.set(pod, deployment);
    this.byDeployment.set(deployment, (this.byDeployment.get(deployment) ?? new Map()).set(pod, failure));
    this.onChange(deployment);
  }

  private forget(pod: string): void {
    const deployment = this.deploymentOfPod.get(pod);
    if (deployment === undefined) return;
    this.deploymentOfPod.delete(pod);
    const failures = this.byDeployment.get(deployment);
    failures?.delete(pod);
    if (failures?.size === 0) this.byDeployment.delete(deployment);
    this.onChange(deployment);
  }
}

/** Every container waits for these at its start. */
const USUAL_WAITS = ["ContainerCreating", "PodInitializing"];

/** A Pod that has ended or is terminating is being replaced, so what counts is how its successor does. */
export function failureOf(pod: unknown): PodFailure | undefined {
  const status = fieldsOf(fieldsOf(pod).status);
  if (fieldsOf(fieldsOf(pod).metadata).deletionTimestamp || status.phase === "Failed") return undefined;
  const containers = [status.initContainerStatuses, status.containerStatuses].flatMap(itemsOf).map(fieldsOf);
  const cause = [quoteCondition(status, "PodScheduled", "False"), ...containers.map(failureOfContainer)].find(
    Boolean,
  );
  if (!cause) return undefined;
  return {
    message: `Pod ${readMeta(pod).name}: ${cause}`,
    isImagePull: /ErrImagePull|ImagePullBackOff/.test(cause),
  };
}

function failureOfContainer({ name, state, lastState }: Fields): string | undefined {
  const waiting = fieldsOf(fieldsOf(state).waiting);
  const reason = textOf(waiting.reason);
  if (!reason || USUAL_WAITS.includes(reason)) return undefined;
  if (reason !== "CrashLoopBackOff") return `container ${name}: ${quoteReason(waiting)}`;
  // The kubelet's own message only counts the seconds.
  const ended = fieldsOf(fieldsOf(lastState).terminated);
  return `container ${name}: ${reason}: it last ended with ${ended.reason ?? "an error"}, exit code ${ended.exitCode ?? "unknown"}`;
}

/** The reason and the message of a condition in an object's status, if it has this value. */
export function quoteCondition(status: unknown, type: string, value: "True" | "False"): string | undefined {
  const conditions = itemsOf(fieldsOf(status).conditions).map(fieldsOf);
  const found = conditions.find((one) => one.type === type && one.status === value);
  return found && quoteReason(found);
}

function quoteReason({ reason, message }: Fields): string {
  return [reason, message].flatMap((part) => textOf(part) || []).join(": ");
}
