import type { Settings } from "../config/index.ts";
import type { Translation } from "../envoy/index.ts";
import type { Model } from "../model/index.ts";
import type { Logger, Metrics } from "../telemetry/index.ts";
import type { Snapshot } from "./snapshot.ts";

/** What the parts of delivery share. They read the tables only between rebuilds. */
export interface DeliveryContext {
  readonly model: Model;
  readonly translation: Translation;
  readonly snapshot: Snapshot;
  readonly settings: Settings;
  readonly ownNamespace: string;
  readonly logger: Logger;
  readonly metrics: Metrics;
}
