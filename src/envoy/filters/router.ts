import { any } from "../../proto/index.ts";
import type { Filter, HttpFilter } from "./filter.ts";
import { redirectShardFilters } from "./internal-redirect.ts";

export const router: Filter = {
  httpFilters: ({ tables }) => [routerFilter(tables?.isSharded ? redirectShardFilters() : [])],
};

export function routerFilter(upstream_http_filters: HttpFilter[] = []): HttpFilter {
  return {
    name: "envoy.filters.http.router",
    typed_config: any("envoy.extensions.filters.http.router.v3.Router", { upstream_http_filters }),
  };
}
