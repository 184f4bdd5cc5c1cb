import { type ResourceType, resources } from "../api/index.ts";
import type { Table } from "../incremental/index.ts";
import {
  hasStatus,
  isWorthLogging,
  type KubeContext,
  namespaceOfKey,
  pathOf,
  resourceVersionOf,
  retryDelay,
  Workers,
} from "../kube/index.ts";
import type { DataPlane, DataPlaneState, Plan } from "../model/index.ts";
import type { Identity } from "../pki/identity.ts";
import { errorMessage } from "../telemetry/index.ts";
import { findForeign } from "./foreign.ts";
import { type Manifest, manifestsOf, type PodSettings } from "./manifests.ts";
import { workloadKey } from "./names.ts";
import type { PodFailures } from "./pod-failures.ts";
import { applyDeployment } from "./replicas.ts";
import { observedState } from "./state.ts";
import {
  contentOf,
  hashOf,
  OPTIONAL_TYPES,
  REQUIRED_TYPES,
  WORKLOAD_TYPES,
  type Workload,
  type Workloads,
} from "./workloads.ts";

/** Returns a fleet's identity: the one in its Secret's current entries, or a new one. */
export type Issuer = (current: Workload["entries"] | undefined, fleet: string) => Promise<Identity>;

/** Gateways are keyed by `namespace/name`. */
export interface ProvisionerOptions {
  readonly plans: Table<Plan>;
  readonly workloads: Workloads;
  readonly pods: PodFailures;
  readonly podSettings: PodSettings;
  /** Absent where xDS has no TLS. */
  readonly issue: Issuer | undefined;
  /** Of a certificate, in milliseconds. */
  readonly lifetime: number;
  /** A Gateway's state may have changed. */
  onChange(gateway: string): void;
  /** Every Gateway's state is known now. */
  onSynced(): void;
}

interface GatewayState {
  /** By kind: a hash of what we applied and what the API server stored. While neither changes, nothing is applied again. */
  readonly applied: Map<string, string>;
  fault?: string | undefined;
  failures: number;
  /** By kind: why an object that it can serve without is not as its plan has it. */
  readonly warnings: Map<string, string>;
}

const MAX_RESYNC_PERIOD = 300_000;
const RETRY_PERIOD_OF_OPTIONAL = 30_000;
const CHECKS_PER_LIFETIME = 20;

/** Keeps each Gateway's objects as its plan has them, for one term of leadership. Kubernetes removes them with the Gateway. */
export class Provisioner {
  private readonly workers = new Workers((gateway) => this.reconcile(gateway), namespaceOfKey);
  private readonly states = new Map<string, GatewayState>();
  private isSynced = false;

  constructor(
    private readonly context: KubeContext,
    private readonly options: ProvisionerOptions,
  ) {
    void options.workloads.listed.then(() => {
      this.isSynced = true;
      this.workers.enqueueLater([...options.plans.entries()].map(([gateway]) => gateway));
      options.onSynced();
    });
  }

  enqueue(gateway: string): void {
    if (this.isSynced) this.workers.enqueue(gateway);
  }

  /** Returns undefined until the workloads are listed, or a new leader would remove a Gateway's address from its status. */
  stateOf(gateway: string): DataPlaneState | undefined {
    if (!this.isSynced) return undefined;
    const [plan, state] = [this.options.plans.get(gateway), this.states.get(gateway)];
    const observed = observedState({
      key: workloadKey(gateway),
      plan: plan === "none" ? undefined : plan,
      pods: this.options.pods,
      known: (type) => this.known(type, gateway),
    });
    const warnings = OPTIONAL_TYPES.flatMap(({ kind }) => state?.warnings.get(kind) ?? []);
    return { ...observed, warnings: [...warnings, ...observed.warnings], fault: state?.fault };
  }

  stop(): void {
    this.workers.stop();
  }

  private async reconcile(gateway: string): Promise<void> {
    const { plans, lifetime, onChange } = this.options;
    const plan = plans.get(gateway);
    const state = this.states.get(gateway) ?? { applied: new Map(), failures: 0, warnings: new Map() };
    if (plan) this.states.set(gateway, state);
    else this.states.delete(gateway);
    try {
      if (plan === "none") for (const type of WORKLOAD_TYPES) await this.remove(type, gateway);
      else if (plan) await this.provide(gateway, plan, state);
      Object.assign(state, { fault: undefined, failures: 0 });
      const period = state.warnings.size > 0 ? RETRY_PERIOD_OF_OPTIONAL : MAX_RESYNC_PERIOD;
      if (plan && plan !== "none")
        this.workers.enqueueAfter(gateway, Math.min(period, lifetime / CHECKS_PER_LIFETIME));
    } catch (cause) {
      this.noteFailure(gateway, state, cause);
    }
    onChange(gateway);
  }

  private async provide(gateway: string, plan: DataPlane, state: GatewayState): Promise<void> {
    const { issue, podSettings } = this.options;
    // Checks every name first, so that a name which is taken leaves nothing half created.
    for (const type of REQUIRED_TYPES)
      if (issue || type !== resources.secret) await this.lookUp(type, gateway);
    const identity = await issue?.(this.known(resources.secret, gateway)?.entries, plan.fleet);
    const manifests = manifestsOf(plan, podSettings, identity, this.known(resources.service, gateway));
    // First, or an autoscaler that is no longer wanted could scale the Deployment once more.
    for (const type of OPTIONAL_TYPES.filter((one) => !manifests.some((manifest) => manifest.type === one)))
      await this.optionally(type, state, "removed", () => this.remove(type, gateway));
    for (const manifest of manifests) {
      const apply = (): Promise<void> => this.apply(gateway, manifest, plan, state);
      if (!OPTIONAL_TYPES.includes(manifest.type)) await apply();
      else
        await this.optionally(manifest.type, state, "applied", () =>
          this.checkIsFirst(gateway, manifest).then(apply),
        );
    }
  }

  /** A failure is only a warning, because the Gateway serves all the same. */
  private async optionally(
    { kind }: ResourceType,
    { warnings }: GatewayState,
    done: "applied" | "removed",
    step: () => Promise<void>,
  ): Promise<void> {
    try {
      await step();
      warnings.delete(kind);
    } catch (cause) {
      if (hasStatus(cause, 409)) throw cause;
      warnings.set(kind, `its ${kind} cannot be ${done}: ${errorMessage(cause)}`);
    }
  }

  /** Two autoscalers would stop each other, and Kubernetes evicts no Pod that has two budgets. */
  private async checkIsFirst(gateway: string, { type, body }: Manifest): Promise<void> {
    await this.lookUp(type, gateway);
    const foreign = this.known(type, gateway) ? undefined : await findForeign(this.context, type, body);
    if (foreign)
      throw new Error(
        `${type.kind} ${foreign} already applies to its Pods; delete that, or set enabled: false`,
      );
  }

  private async lookUp(type: ResourceType, gateway: string): Promise<void> {
    if (this.known(type, gateway)) return;
    const { key, path } = locate(type, gateway);
    const raw = await this.context.client.get(path);
    if (raw && !this.options.workloads.isOurs(raw, gateway))
      throw new Error(`${type.kind} ${key} exists, and is not this Gateway's`);
    this.options.workloads.note(type, key, raw);
  }

  private async apply(
    gateway: string,
    { type, body }: Manifest,
    { parameters }: DataPlane,
    { applied }: GatewayState,
  ): Promise<void> {
    const { client, signal } = this.context;
    const outcome = (): string => hashOf([body, this.known(type, gateway)?.content]);
    if (applied.get(type.kind) === outcome()) return;
    const { key, path } = locate(type, gateway);
    const before = this.known(type, gateway);
    const raw =
      type === resources.deployment
        ? await applyDeployment(this.context, path, body, parameters)
        : await client.apply(path, body, signal);
    // A watch event that arrived meanwhile may be newer than this response, and triggers another reconcile.
    if (this.known(type, gateway) === before) this.options.workloads.note(type, key, raw);
    applied.set(type.kind, hashOf([body, contentOf(raw)]));
  }

  /** A Gateway that moves to another installation's class keeps its objects' names, so that one may have taken them over already. */
  private async remove(type: ResourceType, gateway: string): Promise<void> {
    const { client, signal } = this.context;
    if (!this.known(type, gateway)) return;
    const { path } = locate(type, gateway);
    const raw = await client.get(path);
    if (!raw || this.options.workloads.isAnothers(raw)) return;
    const body = { preconditions: { resourceVersion: resourceVersionOf(raw) } };
    await client.call({ method: "DELETE", path, body, signal }).catch((cause) => {
      if (!hasStatus(cause, 404)) throw cause;
    });
  }

  private known(type: ResourceType, gateway: string): Workload | undefined {
    const workload = this.options.workloads.get(type, locate(type, gateway).key);
    return workload?.gateway === gateway ? workload : undefined;
  }

  private noteFailure(gateway: string, state: GatewayState, cause: unknown): void {
    if (this.context.signal.aborted) return;
    // A conflict passes: two Gateways both try to create the CA, or an autoscaler writes the Deployment as we do.
    state.fault = hasStatus(cause, 409) ? state.fault : errorMessage(cause);
    if (state.fault && isWorthLogging(state.failures))
      this.context.logger.warn({ gateway, error: state.fault }, "cannot provision a Gateway; trying again");
    this.workers.enqueueAfter(gateway, retryDelay(state.failures++));
  }
}

function locate(type: ResourceType, gateway: string): { key: string; path: string } {
  const key = workloadKey(gateway);
  const [namespace, name] = key.split("/");
  return { key, path: pathOf(type, namespace, name) };
}
