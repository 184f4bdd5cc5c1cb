import { extensionCluster } from "../../model/index.ts";
import { any, type Message, wrap } from "../../proto/index.ts";
import { type EnvoySettings, grpcService } from "../common.ts";

type Tracing =
  Message<"envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager">["tracing"];

const POD_TAGS = [
  { tag: "podName", environment: { name: "HOSTNAME" } },
  { tag: "podNamespace", environment: { name: "CONTOUR_NAMESPACE" } },
];

export function tracing({ extensionServices: { tracing: configured } }: EnvoySettings): Tracing {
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

export function routeTracing(
  sampling: number | undefined,
): Message<"envoy.config.route.v3.Tracing"> | undefined {
  return sampling === undefined
    ? undefined
    : { overall_sampling: { numerator: Math.round(sampling * 100), denominator: "TEN_THOUSAND" } };
}
