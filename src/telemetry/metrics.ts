import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry, Summary } from "prom-client";

/** A watch, as the metrics see it. */
export interface WatchProbe {
  readonly kind: string;
  silenceSeconds(): number;
}

/** Every metric of the process. Where Contour has one, its name and labels are kept, so that dashboards survive. */
export class Metrics {
  readonly registry = new Registry();
  /** Each runs before a scrape, to set the gauges that are too costly to keep current. */
  readonly collectors = new Set<() => void>([() => this.#measureSilence()]);
  readonly watches = new Set<WatchProbe>();

  readonly buildInfo = this.#gauge(
    "contour_build_info",
    "Always 1. Its labels name the version of Bulkhead.",
    "branch",
    "revision",
    "version",
  );
  readonly leader = this.#gauge(
    "bulkhead_leader",
    "1 on the replica that leads and writes status, and 0 on the others.",
  );
  readonly internalErrors = this.#counter(
    "bulkhead_internal_errors_total",
    "Exceptions in Bulkhead's own code. The log has each one.",
  );
  readonly certificateExpiry = this.#gauge(
    "bulkhead_xds_certificate_expiry_timestamp_seconds",
    "When this replica's xDS certificate expires. 0 without TLS.",
  );

  readonly watchEvents = this.#counter(
    "contour_eventhandler_operation_total",
    "Additions, updates and deletions of objects that the watches have seen.",
    "op",
    "kind",
  );
  readonly watchErrors = this.#counter(
    "bulkhead_watch_errors_total",
    "Lists, watches and reads of the API server that failed.",
    "kind",
  );
  readonly watchSilence = this.#gauge(
    "bulkhead_watch_silence_seconds",
    "Time since a watch last heard from the API server. Under 45 while all is well.",
    "kind",
  );

  readonly objects = {
    all: this.#gauge(
      "bulkhead_objects",
      "Objects that Bulkhead serves or applies, of every kind that has status. A route whose parent does not exist counts too.",
      "kind",
      "namespace",
    ),
    broken: this.#gauge(
      "bulkhead_broken_objects",
      "Objects with an error, or that lose some of their requests. Each counts once, under the reason of its first fault.",
      "kind",
      "namespace",
      "reason",
    ),
    withoutEndpoints: this.#gauge(
      "bulkhead_objects_without_endpoints",
      "Objects that need a Service which has no ready endpoint. Those whose bulkhead.dev/ready is not Full are left out.",
      "kind",
      "namespace",
    ),
    proxies: this.#gauge("contour_httpproxy", "HTTPProxies of our class.", "namespace"),
    roots: this.#gauge("contour_httpproxy_root", "HTTPProxies that are roots.", "namespace"),
    orphans: this.#gauge("contour_httpproxy_orphaned", "HTTPProxies that no root reaches.", "namespace"),
    valid: this.#gauge(
      "contour_httpproxy_valid",
      "HTTPProxies without an error, orphans aside. The vhost of a child is empty.",
      "namespace",
      "vhost",
    ),
    invalid: this.#gauge(
      "contour_httpproxy_invalid",
      "HTTPProxies with an error, orphans aside.",
      "namespace",
      "vhost",
    ),
    fallingBack: this.#gauge(
      "bulkhead_falling_back",
      "HTTPProxies and Gateway API routes whose last valid spec serves in place of the present one.",
      "namespace",
    ),
    droppedRoutes: this.#gauge(
      "bulkhead_dropped_routes",
      "Routes and includes of HTTPProxies, paths of Ingresses and rules of Gateway API routes that answer 5xx or get no requests because of a fault. Only the leader counts those that Envoy rejected.",
      "namespace",
      "reason",
    ),
    cached: this.#gauge(
      "contour_dag_cache_object",
      "Objects in the controller's memory. Of Secrets, it keeps only those in use.",
      "kind",
    ),
  };

  readonly rebuilds = {
    total: this.#counter(
      "contour_dagrebuild_total",
      "Rebuilds of the configuration. Each recomputes only what one change affects.",
    ),
    last: this.#gauge("contour_dagrebuild_timestamp", "When the last rebuild ended."),
    building: this.#summary("contour_dagrebuild_seconds", "How long a rebuild took to compute."),
    publishing: this.#summary(
      "contour_cachehandler_onupdate_duration_seconds",
      "How long a rebuild took to publish to the Envoys.",
    ),
  };

  readonly webhookReviews = this.#counter(
    "bulkhead_webhook_reviews_total",
    "Writes that the admission webhook was asked about. The result is allowed, warned, refused, or unchecked if it had no time.",
    "result",
  );

  readonly envoys = this.#gauge("bulkhead_connected_envoys", "Envoys with a stream to this replica.");
  readonly nacks = this.#counter(
    "bulkhead_envoy_refusals_total",
    "Resources that an Envoy rejected. Each is a check that Bulkhead lacks.",
    "type",
  );
  readonly rejectedSettings = this.#gauge(
    "bulkhead_refused_setting",
    "1 while Envoys run without a setting that they rejected.",
    "setting",
    "envoy_version",
  );

  readonly statusUpdates = {
    total: this.#counter("contour_status_update_total", "Statuses that were computed.", "kind"),
    noop: this.#counter(
      "contour_status_update_noop_total",
      "Statuses that were already up to date, and needed no write.",
      "kind",
    ),
    success: this.#counter("contour_status_update_success_total", "Statuses that were written.", "kind"),
    conflict: this.#counter(
      "contour_status_update_conflict_total",
      "Status writes that are tried again because someone else wrote to the object first.",
      "kind",
    ),
    failed: this.#counter(
      "contour_status_update_failed_total",
      "Status writes that failed for any other cause than a conflict.",
      "kind",
    ),
  };
  readonly statusDuration = this.#summary(
    "contour_status_update_duration_seconds",
    "How long a status write took.",
    "kind",
    "error",
  );
  readonly statusBacklog = this.#gauge(
    "bulkhead_status_backlog",
    "Objects whose status waits to be reconciled.",
  );
  readonly timeToReady = new Histogram({
    name: "bulkhead_time_to_ready_seconds",
    help: "From when the leader sees a change until every Envoy has acknowledged it.",
    buckets: [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30],
    registers: [this.registry],
  });

  /** Adds CPU, memory and the event loop. It starts a timer, so only `serve` asks for it. */
  watchProcess(): void {
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 200 });
  }

  scrape(): Promise<string> {
    for (const collect of this.collectors) collect();
    return this.registry.metrics();
  }

  #gauge<Label extends string>(name: string, help: string, ...labelNames: Label[]): Gauge<Label> {
    return new Gauge({ name, help, labelNames, registers: [this.registry] });
  }

  #counter<Label extends string>(name: string, help: string, ...labelNames: Label[]): Counter<Label> {
    return new Counter({ name, help, labelNames, registers: [this.registry] });
  }

  #summary<Label extends string>(name: string, help: string, ...labelNames: Label[]): Summary<Label> {
    const window = { percentiles: [0.5, 0.9, 0.99], maxAgeSeconds: 600, ageBuckets: 2 };
    return new Summary({ name, help, labelNames, ...window, registers: [this.registry] });
  }

  #measureSilence(): void {
    const longest = new Map<string, number>();
    for (const watch of this.watches) {
      longest.set(watch.kind, Math.max(watch.silenceSeconds(), longest.get(watch.kind) ?? 0));
    }
    for (const [kind, seconds] of longest) this.watchSilence.set({ kind }, seconds);
  }
}
