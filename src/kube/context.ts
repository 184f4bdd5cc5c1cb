import type { ResourceType } from "../api/index.ts";
import type { Logger, Metrics } from "../telemetry/index.ts";
import type { KubeClient } from "./client.ts";
import type { RefusalProbe } from "./refusals.ts";

export interface CrdEvents {
  /** Returns true when the kind's CRD changes. Otherwise it returns false after `limit` ms, or much later if there is no such CRD. */
  untilChanged(type: ResourceType, limit: number, signal: AbortSignal): Promise<boolean>;
}

/** What everything that talks to the API server needs. */
export interface KubeContext {
  readonly client: KubeClient;
  readonly probe: RefusalProbe;
  /** Without it, an absent kind is polled for. */
  readonly crds?: CrdEvents;
  readonly logger: Logger;
  readonly metrics: Metrics;
  /** Aborted when the process is stopping. */
  readonly signal: AbortSignal;
}
