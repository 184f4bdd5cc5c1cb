/* Redirects that Envoy follows itself. */

import { type InternalRedirect, SHARD_HEADER, type TableSet } from "../../model/index.ts";
import { any, type Message, wrap } from "../../proto/index.ts";
import { asUint32 } from "../common.ts";
import { characterSets, shardName } from "../routes/shards.ts";
import type { HttpFilter, PerRoute } from "./index.ts";
import { luaFilter, luaPerRoute, luaString } from "./lua.ts";

const NAME = "bulkhead.shard_of_location";

/** The name of the routes that a redirect may lead to, in a table that also has a host which answers 421. */
export const REACHABLE = "reachable";

/** Envoy does not work out the shard again for the new request, so the redirect must carry it. */
function shardScript(tables: TableSet): string {
  return `
local sets = { ${characterSets.map(luaString).join(", ")} }
function envoy_on_response(handle)
  local host = (handle:headers():get("location") or ""):lower():match("^%a+://([^/:?#]*)") or ""
  local shard = 0
  for place, set in ipairs(sets) do
    local _, count = host:gsub("[" .. set .. "]", "")
    shard = shard + count % 2 * 2 ^ (place - 1)
  end
  handle:headers():replace("${SHARD_HEADER}", ${luaString(shardName(tables.name, ""))} .. shard)
end
`;
}

export function shardKeepers(): HttpFilter[] {
  const codec = any("envoy.extensions.filters.http.upstream_codec.v3.UpstreamCodec", {});
  return [luaFilter(NAME), { name: "envoy.filters.http.upstream_codec", typed_config: codec }];
}

export function followingPerRoute(
  following: InternalRedirect | undefined,
  tables: TableSet | undefined,
): PerRoute {
  return luaPerRoute(NAME, following && tables?.isSharded ? shardScript(tables) : undefined);
}

/** `tables` are absent in a TLS host's own table. */
export function redirectPolicy(
  { most, statuses, acrossSchemes, stopsAtRepeat }: InternalRedirect,
  tables: TableSet | undefined,
): Message<"envoy.config.route.v3.InternalRedirectPolicy"> {
  const predicates = {
    safe_cross_scheme:
      acrossSchemes === "SafeOnly" &&
      any("envoy.extensions.internal_redirect.safe_cross_scheme.v3.SafeCrossSchemeConfig", {}),
    previous_routes:
      stopsAtRepeat && any("envoy.extensions.internal_redirect.previous_routes.v3.PreviousRoutesConfig", {}),
    allow_listed_routes:
      !tables &&
      any("envoy.extensions.internal_redirect.allow_listed_routes.v3.AllowListedRoutesConfig", {
        allowed_route_names: [REACHABLE],
      }),
  };
  return {
    max_internal_redirects: most === undefined ? undefined : wrap(asUint32(most)),
    redirect_response_codes: [...statuses],
    allow_cross_scheme_redirect: acrossSchemes !== "Never",
    response_headers_to_copy: tables?.isSharded ? [SHARD_HEADER] : [],
    predicates: Object.entries(predicates).flatMap(([name, typed_config]) =>
      typed_config ? { name: `envoy.internal_redirect_predicates.${name}`, typed_config } : [],
    ),
  };
}
