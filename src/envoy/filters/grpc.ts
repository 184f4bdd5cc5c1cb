/* gRPC needs HTTP/2. An HTTP/1.1 backend that is sent gRPC-Web speaks that itself, so it gets the request as it came. */
import type { Backend, Upstream } from "../../model/index.ts";
import { any } from "../../proto/index.ts";
import type { AnyMessage } from "../../proto/values.ts";
import { DISABLED, ENABLED, type EnvoyRoute, type Filter, perRoute } from "./filter.ts";

const GRPC_WEB = "envoy.filters.http.grpc_web";

export const grpcWeb = forHttp2Backends(
  GRPC_WEB,
  any("envoy.extensions.filters.http.grpc_web.v3.GrpcWeb", {}),
);

export const grpcStats = forHttp2Backends(
  "envoy.filters.http.grpc_stats",
  any("envoy.extensions.filters.http.grpc_stats.v3.FilterConfig", {
    emit_filter_state: true,
    enable_upstream_stats: true,
  }),
);

function forHttp2Backends(name: string, typed_config: AnyMessage): Filter {
  return {
    httpFilters: () => [{ name, disabled: true, typed_config }],
    routeFields: (_, { route }) => (route?.backends.some(speaksHttp2) ? perRoute(name, ENABLED) : undefined),
  };
}

function speaksHttp2({ upstream }: Backend): boolean {
  return upstream.http2;
}

/** Returns the fields for each weighted cluster of a split, which may have backends of both protocols. */
export function grpcWebFieldsIn(split: readonly Backend[]): (upstream: Upstream) => EnvoyRoute | undefined {
  const isEnabled = split.some(speaksHttp2);
  return ({ http2 }) => (isEnabled && !http2 ? perRoute(GRPC_WEB, DISABLED) : undefined);
}
