import { any } from "../../proto/index.ts";
import type { Filter } from "./filter.ts";

export const grpcWeb: Filter = {
  httpFilters: () => [
    {
      name: "envoy.filters.http.grpc_web",
      typed_config: any("envoy.extensions.filters.http.grpc_web.v3.GrpcWeb", {}),
    },
  ],
};

export const grpcStats: Filter = {
  httpFilters() {
    const typed_config = any("envoy.extensions.filters.http.grpc_stats.v3.FilterConfig", {
      emit_filter_state: true,
      enable_upstream_stats: true,
    });
    return [{ name: "envoy.filters.http.grpc_stats", typed_config }];
  },
};
