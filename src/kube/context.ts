import type { Logger, Metrics } from "../telemetry/index.ts";
import type { KubeClient } from "./client.ts";
import type { RefusalProbe } from "./refusals.ts";

/** What everything that talks to the API server needs. */
export interface KubeContext {
  readonly client: KubeClient;
  readonly probe: RefusalProbe;
  readonly logger: Logger;
  readonly metrics: Metrics;
  /** Aborted when the process is stopping. */
  readonly signal: AbortSignal;
}
