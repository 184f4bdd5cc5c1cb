import { type InternalRedirect, SHARD_HEADER, type TableSet } from "../../model/index.ts";
import { any, type Message, wrap } from "../../proto/index.ts";
import { asUint32 } from "../common.ts";
import { allowedTargets } from "../routes/redirect-targets.ts";
import { characterSets, shardName } from "../routes/shards.ts";
import type { Filter, HttpFilter } from "./filter.ts";
import { perRoute } from "./filter.ts";
import { luaFilter, luaSource, luaString, upstreamCodec } from "./lua.ts";

const NAME = "bulkhead.shard_of_location";

export const internalRedirect: Filter<"internalRedirect"> = {
  policy: "internalRedirect",
  routeFields: ({ internalRedirect: policy }, { tables, route, scheme }) =>
    policy &&
    route && {
      route: {
        internal_redirect_policy: redirectPolicy(policy, allowedTargets(route, policy, scheme), tables),
      },
      response_headers_to_remove: [SHARD_HEADER],
      ...(tables?.isSharded && perRoute(NAME, luaSource(shardScript(tables)))),
    },
};

/**
 * Envoy does not compute the shard header again for the new request, so the redirect must carry it. A host with a
 * trailing dot gets no shard: Envoy would accept it as the catch-all host, and may then strip the dot.
 */
function shardScript(tables: TableSet): string {
  return `
local sets = { ${characterSets.map(luaString).join(", ")} }
function envoy_on_response(handle)
  local host = (handle:headers():get("location") or ""):lower():match("^%a+://([^/?#]*)") or ""
  host = host:gsub("^.*@", ""):match("^[^:]*")
  local shard = 0
  for place, set in ipairs(sets) do
    local _, count = host:gsub("[" .. set .. "]", "")
    shard = shard + count % 2 * 2 ^ (place - 1)
  end
  if host:sub(-1) == "." then shard = "none" end
  handle:headers():replace("${SHARD_HEADER}", ${luaString(shardName(tables.name, ""))} .. shard)
end
`;
}

/** The upstream HTTP filters that run `shardScript`. */
export function redirectShardFilters(): HttpFilter[] {
  return [luaFilter(NAME), upstreamCodec()];
}

/** `tables` are absent in a TLS host's own table. */
function redirectPolicy(
  { maxRedirects, statusCodes, crossScheme, denyRepeatedRoute }: InternalRedirect,
  allowed_route_names: string[],
  tables: TableSet | undefined,
): Message<"envoy.config.route.v3.InternalRedirectPolicy"> {
  const predicates = {
    safe_cross_scheme:
      crossScheme === "SafeOnly" &&
      any("envoy.extensions.internal_redirect.safe_cross_scheme.v3.SafeCrossSchemeConfig", {}),
    previous_routes:
      denyRepeatedRoute &&
      any("envoy.extensions.internal_redirect.previous_routes.v3.PreviousRoutesConfig", {}),
    allow_listed_routes: any(
      "envoy.extensions.internal_redirect.allow_listed_routes.v3.AllowListedRoutesConfig",
      {
        allowed_route_names,
      },
    ),
  };
  return {
    max_internal_redirects: maxRedirects === undefined ? undefined : wrap(asUint32(maxRedirects)),
    redirect_response_codes: [...statusCodes],
    allow_cross_scheme_redirect: crossScheme !== "Never",
    response_headers_to_copy: tables?.isSharded ? [SHARD_HEADER] : [],
    predicates: Object.entries(predicates).flatMap(([name, typed_config]) =>
      typed_config ? { name: `envoy.internal_redirect_predicates.${name}`, typed_config } : [],
    ),
  };
}
