import { createHash } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { dequal } from "dequal";
import {
  objectKey,
  type ResourceType,
  readLoadBalancer,
  readMeta,
  readSecret,
  resources,
} from "../api/index.ts";
import { type Fields, fieldsOf, integerOf, itemsOf, textOf } from "../api/lenient.ts";
import { APPLY_MANAGER, informIn, type KubeContext } from "../kube/index.ts";
import { appliedFieldsOf, managersOf } from "./managed-fields.ts";
import { CONTROLLER_LABEL, controllerHash } from "./names.ts";
import { quoteCondition } from "./pod-failures.ts";

export const REQUIRED_TYPES: readonly ResourceType[] = [
  resources.deployment,
  resources.service,
  resources.secret,
  resources.serviceAccount,
];

/** A Gateway serves without these, and an install's rights may predate them. */
export const OPTIONAL_TYPES: readonly ResourceType[] = [resources.autoscaler, resources.disruptionBudget];

export const WORKLOAD_TYPES = [...OPTIONAL_TYPES, ...REQUIRED_TYPES];

/** What we keep of an object that was made for a Gateway. */
export interface Workload {
  /** The Gateway's `namespace/name`. */
  readonly gateway: string;
  /** A hash of all but its status. */
  readonly content: string;
  /** Only the fields of its spec that decide what we apply or report. */
  readonly spec: Fields;
  /** The fields of its spec that we own. */
  readonly appliedFields: readonly string[];
  /** Why a Deployment cannot create Pods, or why a HorizontalPodAutoscaler cannot scale. */
  readonly failure: string | undefined;
  /** That a Deployment's rollout has timed out. */
  readonly stall: string | undefined;
  /** A Service's. */
  readonly addresses: readonly string[];
  /** Since when it has had any, on the monotonic clock. */
  readonly addressSince: number | undefined;
  /** A Deployment's. */
  readonly isAvailable: boolean;
  /** It asks for Pods, and the Deployment controller has begun to make them. */
  readonly expectsPods: boolean;
  /** A Secret's. */
  readonly entries: Readonly<Record<string, string>>;
}

/** The objects that this installation has made for Gateways. */
export class Workloads {
  /** Called with the Gateway whose object has changed. */
  onChange: (gateway: string) => void = () => undefined;
  private readonly events = new EventEmitter();
  readonly listed: Promise<unknown> = once(this.events, "listed");
  private readonly known = new Map<string, Workload>();
  private readonly mark: string;

  constructor(controllerName: string) {
    this.mark = controllerHash(controllerName);
  }

  /** Matches these objects, their Pods and their EndpointSlices. */
  get labelSelector(): string {
    return `${CONTROLLER_LABEL}=${this.mark}`;
  }

  /** The rights for these watches are optional. */
  async watch(context: KubeContext, namespaces: readonly string[]): Promise<void> {
    const watch = (type: ResourceType): Promise<unknown> => {
      const selection = {
        type,
        labelSelector: this.labelSelector,
        onAccess: (): void => undefined,
      };
      return informIn(context, namespaces, selection, (key, raw) => {
        const [before, after] = [this.get(type, key), this.note(type, key, raw)];
        const gateway = (after ?? before)?.gateway;
        // An autoscaler's status changes every few seconds.
        if (gateway && !dequal(before, after)) this.onChange(gateway);
      });
    };
    for (const type of OPTIONAL_TYPES) void watch(type);
    await Promise.all(REQUIRED_TYPES.map(watch));
    this.events.emit("listed");
  }

  get(type: ResourceType, key: string): Workload | undefined {
    return this.known.get(`${type.kind} ${key}`);
  }

  /** Takes an object as the API server returned it, or undefined once it is deleted. */
  note(type: ResourceType, key: string, raw: unknown): Workload | undefined {
    const gateway = raw === undefined ? undefined : (ownerOf(raw) ?? this.get(type, key)?.gateway);
    if (gateway) this.known.set(`${type.kind} ${key}`, readWorkload(raw, gateway, this.get(type, key)));
    else this.known.delete(`${type.kind} ${key}`);
    return this.get(type, key);
  }

  /** Whether we may overwrite it. Without this check a Gateway could take over someone else's object of the same name. */
  isOurs(raw: unknown, gateway: string): boolean {
    const owner = ownerOf(raw);
    // A Gateway that changes class still owns what another implementation made for it.
    return owner ? owner === gateway && isMadeByBulkhead(raw) : markOf(raw) === this.mark;
  }

  /** Whether another installation of Bulkhead has taken it over. */
  isAnothers(raw: unknown): boolean {
    return (markOf(raw) ?? this.mark) !== this.mark;
  }
}

function markOf(raw: unknown): string | undefined {
  return textOf(fieldsOf(fieldsOf(fieldsOf(raw).metadata).labels)[CONTROLLER_LABEL]);
}

/** The field manager still shows it after someone has removed the labels. */
function isMadeByBulkhead(raw: unknown): boolean {
  return markOf(raw) !== undefined || managersOf(raw).some(({ manager }) => manager === APPLY_MANAGER);
}

export function hashOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("base64url");
}

export function contentOf(raw: unknown): string {
  const { metadata, spec, data, automountServiceAccountToken } = fieldsOf(raw);
  const { uid, labels, annotations, ownerReferences } = fieldsOf(metadata);
  return hashOf([uid, labels, annotations, ownerReferences, spec, data, automountServiceAccountToken]);
}

function ownerOf(raw: unknown): string | undefined {
  const owners = itemsOf(fieldsOf(fieldsOf(raw).metadata).ownerReferences).map(fieldsOf);
  const name = textOf(owners.find(({ kind }) => kind === "Gateway")?.name);
  return name && objectKey(readMeta(raw).namespace, name);
}

function readWorkload(raw: unknown, gateway: string, before: Workload | undefined): Workload {
  const { status, spec } = fieldsOf(raw);
  const { type, clusterIPs, replicas, loadBalancerClass, ipFamilies } = fieldsOf(spec);
  const addresses =
    type === "LoadBalancer"
      ? readLoadBalancer(raw).map(({ ip, hostname }) => ip ?? hostname)
      : itemsOf(clusterIPs);
  return {
    gateway,
    content: contentOf(raw),
    spec: { type, replicas, loadBalancerClass, ipFamilies },
    appliedFields: appliedFieldsOf(raw),
    failure:
      quoteCondition(status, "ReplicaFailure", "True") ?? quoteCondition(status, "ScalingActive", "False"),
    stall: quoteCondition(status, "Progressing", "False"),
    addresses: addresses.flatMap((address) => textOf(address) ?? []),
    addressSince: addresses.length > 0 ? (before?.addressSince ?? performance.now()) : undefined,
    expectsPods: replicas !== 0 && itemsOf(fieldsOf(status).conditions).length > 0,
    isAvailable: (integerOf(fieldsOf(status).availableReplicas) ?? 0) > 0,
    entries: readSecret(raw).data,
  };
}
