import { objectKey, type ResourceType, resources } from "../api/index.ts";
import type { Table } from "../incremental/index.ts";
import { hasStatus, isWorthLogging, type KubeContext, pathOf, retryDelay, Workers } from "../kube/index.ts";
import type { DataPlane, DataPlaneState, Plan } from "../model/index.ts";
import type { Identity } from "../pki/identity.ts";
import { errorMessage } from "../telemetry/index.ts";
import { type Blueprint, type Manifest, manifestsOf } from "./manifests.ts";
import { workloadName } from "./names.ts";
import { contentOf, hashOf, WORKLOAD_TYPES, type Workload, type Workloads } from "./workloads.ts";

/** Gives a fleet's identity: the one in these entries of its Secret, or a new one. */
export type Issuer = (current: Workload["entries"] | undefined, fleet: string) => Promise<Identity>;

/** Gateways go by `namespace/name`. */
export interface ProvisionerTerms {
  readonly plans: Table<Plan>;
  readonly workloads: Workloads;
  readonly blueprint: Blueprint;
  /** Absent where xDS has no TLS. */
  readonly issue: Issuer | undefined;
  /** Of a certificate, in milliseconds. */
  readonly lifetime: number;
  /** A Gateway's state may have changed. */
  onChange(gateway: string): void;
  /** Every Gateway's state is known now. */
  onInformed(): void;
}

interface Memory {
  /** By kind: what was sent, and what the API server made of it. While both stand, nothing is sent again. */
  readonly applied: Map<string, string>;
  fault?: string | undefined;
  failures: number;
}

const LONGEST_REST = 300_000;
const CHECKS_PER_LIFETIME = 20;

/** Keeps each Gateway's objects as its plan has them, for one term of leadership. Kubernetes removes them with the Gateway. */
export class Provisioner {
  private readonly workers = new Workers((gateway) => this.reconcile(gateway));
  private readonly memories = new Map<string, Memory>();
  private isInformed = false;

  constructor(
    private readonly context: KubeContext,
    private readonly terms: ProvisionerTerms,
  ) {
    void terms.workloads.listed.then(() => {
      this.isInformed = true;
      this.workers.touchLater([...terms.plans.entries()].map(([gateway]) => gateway));
      terms.onInformed();
    });
  }

  touch(gateway: string): void {
    if (this.isInformed) this.workers.touch(gateway);
  }

  /** Nothing until we know what is there, or a new leader would unsay a Gateway's address. */
  stateOf(gateway: string): DataPlaneState | undefined {
    if (!this.isInformed) return undefined;
    return {
      addresses: this.known(resources.service, gateway)?.addresses ?? [],
      isAvailable: this.known(resources.deployment, gateway)?.isAvailable ?? false,
      fault: this.memories.get(gateway)?.fault,
    };
  }

  stop(): void {
    this.workers.stop();
  }

  private async reconcile(gateway: string): Promise<void> {
    const { plans, lifetime, onChange } = this.terms;
    const plan = plans.get(gateway);
    const memory = this.memories.get(gateway) ?? { applied: new Map(), failures: 0 };
    if (plan) this.memories.set(gateway, memory);
    else this.memories.delete(gateway);
    try {
      if (plan === "none") await this.remove(gateway);
      else if (plan) await this.provide(gateway, plan, memory);
      Object.assign(memory, { fault: undefined, failures: 0 });
      if (plan && plan !== "none")
        this.workers.touchAfter(gateway, Math.min(LONGEST_REST, lifetime / CHECKS_PER_LIFETIME));
    } catch (cause) {
      this.noteFailure(gateway, memory, cause);
    }
    onChange(gateway);
  }

  private async provide(gateway: string, plan: DataPlane, memory: Memory): Promise<void> {
    const { issue, blueprint } = this.terms;
    // All are looked at first, so that a name which is taken leaves nothing half made.
    for (const type of WORKLOAD_TYPES)
      if (issue || type !== resources.secret) await this.lookUp(type, gateway);
    const identity = await issue?.(this.known(resources.secret, gateway)?.entries, plan.fleet);
    for (const manifest of manifestsOf(plan, blueprint, identity))
      await this.apply(gateway, manifest, memory);
  }

  private async lookUp(type: ResourceType, gateway: string): Promise<void> {
    if (this.known(type, gateway)) return;
    const { key, path } = locate(type, gateway);
    const raw = await this.context.client.get(path);
    if (raw && !this.terms.workloads.isOurs(raw, gateway))
      throw new Error(`${type.kind} ${key} exists, and is not this Gateway's`);
    this.terms.workloads.note(type, key, raw);
  }

  private async apply(gateway: string, { type, body }: Manifest, { applied }: Memory): Promise<void> {
    const { client, signal } = this.context;
    const outcome = (): string => hashOf([body, this.known(type, gateway)?.content]);
    if (applied.get(type.kind) === outcome()) return;
    const { key, path } = locate(type, gateway);
    const before = this.known(type, gateway);
    const raw = await client.apply(path, body, signal);
    // If the watch has spoken meanwhile, what it said may be the newer, and it brings us back.
    if (this.known(type, gateway) === before) this.terms.workloads.note(type, key, raw);
    applied.set(type.kind, hashOf([body, contentOf(raw)]));
  }

  private async remove(gateway: string): Promise<void> {
    const { client, signal } = this.context;
    for (const type of WORKLOAD_TYPES.filter((one) => this.known(one, gateway))) {
      await client.call({ method: "DELETE", path: locate(type, gateway).path, signal }).catch((cause) => {
        if (!hasStatus(cause, 404)) throw cause;
      });
    }
  }

  private known(type: ResourceType, gateway: string): Workload | undefined {
    const workload = this.terms.workloads.get(type, locate(type, gateway).key);
    return workload?.gateway === gateway ? workload : undefined;
  }

  private noteFailure(gateway: string, memory: Memory, cause: unknown): void {
    if (this.context.signal.aborted) return;
    // Two Gateways that start together both try to make the authority, and one finds it made.
    memory.fault = hasStatus(cause, 409) ? memory.fault : errorMessage(cause);
    if (memory.fault && isWorthLogging(memory.failures))
      this.context.logger.warn({ gateway, error: memory.fault }, "cannot provision a Gateway; trying again");
    this.workers.touchAfter(gateway, retryDelay(memory.failures++));
  }
}

function locate(type: ResourceType, gateway: string): { key: string; path: string } {
  const [namespace = "", name = ""] = gateway.split("/");
  return { key: objectKey(namespace, workloadName(name)), path: pathOf(type, namespace, workloadName(name)) };
}
