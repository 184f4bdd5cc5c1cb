import { any } from "../../proto/index.ts";
import type { HttpFilter } from "./index.ts";

export function grpcWeb(): HttpFilter {
  return {
    name: "envoy.filters.http.grpc_web",
    typed_config: any("envoy.extensions.filters.http.grpc_web.v3.GrpcWeb", {}),
  };
}

export function grpcStats(): HttpFilter {
  return {
    name: "envoy.filters.http.grpc_stats",
    typed_config: any("envoy.extensions.filters.http.grpc_stats.v3.FilterConfig", {
      emit_filter_state: true,
      enable_upstream_stats: true,
    }),
  };
}
