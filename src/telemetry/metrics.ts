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

  #measureSilence(): void {
    const longest = new Map<string, number>();
    for (const watch of this.watches) {
      longest.set(watch.kind, Math.max(watch.silenceSeconds(), longest.get(watch.kind) ?? 0));
    }
    this.watchSilence.reset();
    for (const [kind, seconds] of longest) this.watchSilence.set({ kind }, seconds);
  }
}
