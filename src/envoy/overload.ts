/* The bootstrap's overload manager: how Envoy sheds load before it runs out of memory. */
import type { BootstrapOptions } from "../config/bootstrap-options.ts";
import { type Json, typed } from "./json.ts";

const HEAP = "envoy.resource_monitors.fixed_heap";

/** The rest of the limit is for Envoy's code, the kernel's socket buffers, and growth between two readings. */
const HEAP_SHARE_OF_LIMIT = 0.8;

export function overloadManager(options: BootstrapOptions): Json | undefined {
  const { memoryLimitBytes: limit, maxDownstreamConnections: connections } = options;
  const heap = options.maxHeapBytes || (limit && Math.ceil(limit * HEAP_SHARE_OF_LIMIT));
  if (!heap && !connections) return undefined;
  return {
    refresh_interval: limit ? "0.1s" : "0.25s",
    resource_monitors: [heap && heapMonitor(heap), connections && connectionMonitor(connections)].filter(
      Boolean,
    ),
    actions: [
      ...(heap ? [action("shrink_heap", at(0.95)), action("stop_accepting_requests", at(0.98))] : []),
      ...(limit ? reclaimingActions() : []),
    ],
    // For L4 proxies. The action `stop_accepting_connections` would also pause a probe's listener that is added meanwhile.
    loadshed_points: limit
      ? [{ name: "envoy.load_shed_points.tcp_listener_accept", triggers: [{ name: HEAP, ...at(1) }] }]
      : undefined,
    // Streams are sorted by what they buffer into eight classes, from 4 KiB to 512 KiB and more. The largest are reset first.
    buffer_factory_config: limit ? { minimum_account_to_track_power_of_two: 12 } : undefined,
  };
}

/** These free the memory of clients that do not read, before Envoy has to refuse everyone's requests. */
function reclaimingActions(): Json[] {
  const shortest = {
    HTTP_DOWNSTREAM_CONNECTION_IDLE: "2s",
    HTTP_DOWNSTREAM_STREAM_IDLE: "2s",
    TRANSPORT_SOCKET_CONNECT: "2s",
  };
  const timers = typed("envoy.config.overload.v3.ScaleTimersOverloadActionConfig", {
    timer_scale_factors: Object.entries(shortest).map(([timer, min_timeout]) => ({ timer, min_timeout })),
  });
  return [
    action("reset_high_memory_stream", between(0.8, 1)),
    // Envoy can reset only HTTP/2 streams. An unread HTTP/1 response ends by its idle timeout.
    { ...action("reduce_timeouts", between(0.85, 0.95)), typed_config: timers },
  ];
}

function action(name: string, trigger: Json): Json {
  return { name: `envoy.overload_actions.${name}`, triggers: [{ name: HEAP, ...trigger }] };
}

function at(value: number): Json {
  return { threshold: { value } };
}

function between(scaling_threshold: number, saturation_threshold: number): Json {
  return { scaled: { scaling_threshold, saturation_threshold } };
}

function heapMonitor(max_heap_size_bytes: number): Json {
  return {
    name: HEAP,
    typed_config: typed("envoy.extensions.resource_monitors.fixed_heap.v3.FixedHeapConfig", {
      max_heap_size_bytes,
    }),
  };
}

function connectionMonitor(max_active_downstream_connections: number): Json {
  return {
    name: "envoy.resource_monitors.global_downstream_max_connections",
    typed_config: typed(
      "envoy.extensions.resource_monitors.downstream_connections.v3.DownstreamConnectionsConfig",
      {
        max_active_downstream_connections,
      },
    ),
  };
}
