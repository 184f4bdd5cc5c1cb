import { extensionCluster } from "../../model/index.ts";
import { any, type Message, wrap } from "../../proto/index.ts";
import { type EnvoySettings, grpcService } from "../common.ts";
import type { Filter } from "./filter.ts";
import { formatString } from "./headers.ts";

type Tracing =
  Message<"envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager">["tracing"];

const POD_TAGS = [
  { tag: "podName", environment: { name: "HOSTNAME" } },
  { tag: "podNamespace", environment: { name: "CONTOUR_NAMESPACE" } },
];

export const tracing: Filter<"tracing"> = {
  policy: "tracing",
  routeFields({ tracing: set }, { settings }) {
    const configured = settings.extensionServices.tracing;
    if (!set || !configured) return undefined;
    // A route that sets anything of tracing would otherwise trace every request.
    const { samplingPercent = configured.sampling, operation } = set;
    return {
      tracing: {
        overall_sampling: { numerator: Math.round(samplingPercent * 100), denominator: "TEN_THOUSAND" },
        operation: operation && formatString(operation),
      },
    };
  },
};

/** The connection manager's part. */
export function tracingConfig({ extensionServices: { tracing: configured } }: EnvoySettings): Tracing {
  if (!configured) return undefined;
  const { service, serviceName, includePodDetail, sampling, maxPathTagLength, tags } = configured;
  const typed_config = any("envoy.config.trace.v3.OpenTelemetryConfig", {
    grpc_service: grpcService(extensionCluster(service)),
    service_name: serviceName,
  });
  return {
    provider: { name: "envoy.tracers.opentelemetry", typed_config },
    overall_sampling: { value: sampling },
    max_path_tag_length: wrap(maxPathTagLength),
    spawn_upstream_span: wrap(true),
    custom_tags: [
      ...(includePodDetail ? POD_TAGS : []),
      ...tags.map(({ tagName: tag, literal: value, requestHeaderName: name }) =>
        value ? { tag, literal: { value } } : { tag, request_header: { name } },
      ),
    ],
  };
}
