import { resources } from "../api/index.ts";
import type { Settings } from "../config/index.ts";
import {
  HAS_SHARED_ENVOYS,
  publishedAsData,
  RENEWALS_PER_LEASE,
  SETTINGS_LABEL,
  settingsName,
} from "../config/published.ts";
import { INSTALLATION, type Inputs } from "../dag/index.ts";
import type { Call } from "../kube/client.ts";
import {
  hasStatus,
  isWorthLogging,
  type KubeContext,
  pathOf,
  pause,
  resourceVersionOf,
} from "../kube/index.ts";
import { microTime, SHUTDOWN_TIMEOUT } from "../kube/lease.ts";
import { errorMessage } from "../telemetry/index.ts";

export interface PublisherOptions {
  readonly settings: Settings;
  readonly inputs: Pick<Inputs, "leftToOthers">;
  readonly identity: string;
  readonly namespace: string;
}

/** The ConfigMap is written again this often, in case it was deleted. The API server stores nothing if it is unchanged. */
const RENEWALS_PER_WRITE = 12;

/**
 * Publishes the leader's settings in a ConfigMap, and renews a Lease beside it, by which `bulkhead status` knows that status is fresh.
 * The election's Lease would not do: it may be switched off, or be in another namespace.
 */
export class SettingsPublisher {
  /** Resolves once the last term's Lease is given up. */
  released: Promise<void> = Promise.resolve();
  private hasSharedEnvoys = false;
  private wake = new AbortController();

  constructor(
    private readonly kube: KubeContext,
    private readonly options: PublisherOptions,
  ) {}

  /** Publishes until the signal aborts. */
  lead(signal: AbortSignal): void {
    signal.addEventListener("abort", () => this.wake.abort());
    this.released = this.released.then(() => this.run(signal));
  }

  noteSharedEnvoys(areConnected: boolean): void {
    if (areConnected === this.hasSharedEnvoys) return;
    this.hasSharedEnvoys = areConnected;
    this.wake.abort();
  }

  private get name(): string {
    return settingsName(this.options.settings.leaderElection.name);
  }

  private async run(signal: AbortSignal): Promise<void> {
    const period = this.options.settings.leaderElection.leaseDuration / RENEWALS_PER_LEASE;
    let resourceVersion: string | undefined;
    for (let renewals = 0, failures = 0; !signal.aborted; await pause(period, this.wake.signal)) {
      this.wake = new AbortController();
      try {
        // The Lease first, so that whoever finds the settings finds their leader too.
        resourceVersion = resourceVersionOf(await this.renew(signal));
        if (renewals % RENEWALS_PER_WRITE === 0) await this.writeSettings(signal);
        [renewals, failures] = [renewals + 1, 0];
      } catch (cause) {
        if (signal.aborted || !isWorthLogging(failures++)) continue;
        this.kube.logger.warn(
          { configMap: this.name, error: errorMessage(cause) },
          "cannot publish the settings that `bulkhead status` and `explain` read; trying again",
        );
      }
    }
    if (resourceVersion) await this.release(resourceVersion);
  }

  private renew(signal: AbortSignal): Promise<unknown> {
    const { settings, identity } = this.options;
    const body = {
      metadata: { name: this.name, annotations: { [HAS_SHARED_ENVOYS]: String(this.hasSharedEnvoys) } },
      spec: {
        holderIdentity: identity,
        leaseDurationSeconds: Math.ceil(settings.leaderElection.leaseDuration / 1000),
        renewTime: microTime(),
      },
    };
    return this.writeOrCreate("lease", { method: "PATCH", body, signal });
  }

  private async writeSettings(signal: AbortSignal): Promise<void> {
    const { settings, inputs } = this.options;
    if (!settings.published) return;
    const body = {
      metadata: { name: this.name, labels: { [SETTINGS_LABEL]: "true" } },
      data: publishedAsData({ ...settings.published, leftToOthers: inputs.leftToOthers.get(INSTALLATION) }),
    };
    await this.writeOrCreate("configMap", { method: "PUT", body, signal });
  }

  private async writeOrCreate(type: "lease" | "configMap", call: Omit<Call, "path">): Promise<unknown> {
    const [{ client }, { namespace }] = [this.kube, this.options];
    try {
      return await client.call({ ...call, path: pathOf(resources[type], namespace, this.name) });
    } catch (cause) {
      if (!hasStatus(cause, 404)) throw cause;
      return client.call({ ...call, method: "POST", path: pathOf(resources[type], namespace) });
    }
  }

  /** The resource version spares a Lease that the next leader has renewed. If this fails, the Lease expires. */
  private async release(resourceVersion: string): Promise<void> {
    const path = pathOf(resources.lease, this.options.namespace, this.name);
    const body = { metadata: { resourceVersion }, spec: { holderIdentity: null } };
    await this.kube.client
      .call({ method: "PATCH", path, body, timeout: SHUTDOWN_TIMEOUT })
      .catch(() => undefined);
  }
}
