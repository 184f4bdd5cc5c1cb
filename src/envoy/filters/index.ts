import { any, type Message } from "../../proto/index.ts";
import { compression } from "./compression.ts";
import { cors } from "./cors.ts";
import { grpcStats, grpcWeb } from "./grpc.ts";

export type HttpFilter = Message<"envoy.extensions.filters.network.http_connection_manager.v3.HttpFilter">;

/** What switches filters on for one route, by their names. */
export type PerRoute = Record<string, ReturnType<typeof any>>;

/** In the order that a request meets them. No object changes this list, since that would drain connections. */
export function httpFilters(): HttpFilter[] {
  return [compression(), grpcWeb(), grpcStats(), cors(), router()];
}

export function router(): HttpFilter {
  return {
    name: "envoy.filters.http.router",
    typed_config: any("envoy.extensions.filters.http.router.v3.Router", {}),
  };
}
