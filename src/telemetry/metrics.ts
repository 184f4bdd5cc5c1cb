import { Counter, Gauge, Registry } from "prom-client";

/** A watch, as the metrics see it. */
export interface WatchProbe {
  readonly kind: string;
  silenceSeconds(): number;
}

/** Every metric of the process. */
export class Metrics {
  readonly registry = new Registry();

  readonly internalErrors = new Counter({
    name: "bulkhead_internal_errors_total",
    help: "Exceptions in Bulkhead's own code. Each costs one object and has a line in the log.",
    registers: [this.registry],
  });

  readonly watchErrors = new Counter({
    name: "bulkhead_watch_errors_total",
    help: "Failed attempts to list, watch or read a kind of object.",
    labelNames: ["kind"] as const,
    registers: [this.registry],
  });

  /** The running watches, which `watchSilence` asks at each scrape. */
  readonly watches = new Set<WatchProbe>();

  readonly watchSilence: Gauge<"kind"> = new Gauge({
    name: "bulkhead_watch_silence_seconds",
    help: "Seconds since a kind's watch last heard from the API server. It stays under 45 while all is well.",
    labelNames: ["kind"] as const,
    registers: [this.registry],
    collect: () => this.#measureSilence(),
  });

  readonly leader = new Gauge({
    name: "bulkhead_leader",
    help: "1 on the replica that writes status, else 0.",
    registers: [this.registry],
  });

  readonly statusWrites = new Counter({
    name: "bulkhead_status_writes_total",
    help: "Attempts to write an object's status, by result: written, conflict or failed.",
    labelNames: ["kind", "result"] as const,
    registers: [this.registry],
  });

  readonly envoys = new Gauge({
    name: "bulkhead_connected_envoys",
    help: "Envoys with a stream to this replica.",
    registers: [this.registry],
  });

  readonly refusals = new Counter({
    name: "bulkhead_envoy_refusals_total",
    help: "Resources that an Envoy refused, by type. The trials that find the cause are not counted.",
    labelNames: ["type"] as const,
    registers: [this.registry],
  });

  readonly refusedSettings = new Gauge({
    name: "bulkhead_refused_setting",
    help: "1 for each setting that Envoys of a version refused, and now run without.",
    labelNames: ["setting", "envoy_version"] as const,
    registers: [this.registry],
  });

  #measureSilence(): void {
    const longest = new Map<string, number>();
    for (const watch of this.watches) {
      longest.set(watch.kind, Math.max(watch.silenceSeconds(), longest.get(watch.kind) ?? 0));
    }
    this.watchSilence.reset();
    for (const [kind, seconds] of longest) this.watchSilence.set({ kind }, seconds);
  }
}
