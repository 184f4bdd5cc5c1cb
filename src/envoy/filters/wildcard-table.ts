/* The two filters with which a wildcard's stub sends a request on to the table of wildcards. routes/wildcard-stub.ts says why. */
import { SHARD_HEADER, type TableSet } from "../../model/index.ts";
import { any } from "../../proto/index.ts";
import { WILDCARD_HEADER, wildcardDomain, wildcardTableName } from "../routes/shards.ts";
import { ENABLED, type EnvoyRoute, type Filter } from "./filter.ts";

const SET_HEADERS = "bulkhead.wildcard_table";
const MATCH_AGAIN = "bulkhead.clear_route_cache";

export const wildcardTable: Filter = {
  isAvailable: ({ tables }) => tables?.isSharded === true,
  httpFilters: () => [
    {
      name: SET_HEADERS,
      disabled: true,
      typed_config: any("envoy.extensions.filters.http.header_mutation.v3.HeaderMutation", {}),
    },
    // Of the filters that can do this, it is the cheapest.
    {
      name: MATCH_AGAIN,
      disabled: true,
      typed_config: any("envoy.extensions.filters.http.set_filter_state.v3.Config", {
        clear_route_cache: true,
      }),
    },
  ],
};

export function toWildcardTable(tables: TableSet, hostName: string): EnvoyRoute["typed_per_filter_config"] {
  const headers = [
    { key: SHARD_HEADER, value: wildcardTableName(tables) },
    { key: WILDCARD_HEADER, value: wildcardDomain(hostName) },
  ];
  const request_mutations = headers.map((header) => ({
    append: { header, append_action: "OVERWRITE_IF_EXISTS_OR_ADD" as const },
  }));
  return {
    [SET_HEADERS]: any("envoy.extensions.filters.http.header_mutation.v3.HeaderMutationPerRoute", {
      mutations: { request_mutations },
    }),
    [MATCH_AGAIN]: ENABLED,
  };
}
