/* A cluster outlives the route tables that use it, so the cluster of a JWKS keeps its answer, on each of Envoy's threads. */
import type { Upstream } from "../../model/index.ts";
import { any } from "../../proto/index.ts";
import type { HttpFilter } from "../filters/filter.ts";
import { upstreamCodec } from "../filters/lua.ts";

const LARGEST_JWKS = 256 * 1024;

const SCRIPT = `
local keys, expiry = nil, 0

function envoy_on_request(handle)
  if os.time() < expiry then handle:respond({ [":status"] = "200" }, keys) end
end

function envoy_on_response(handle)
  local body = handle:headers():get(":status") == "200" and handle:body()
  local text = body and body:length() < ${LARGEST_JWKS} and body:getBytes(0, body:length())
  if text and text:find('"kty"', 1, true) then keys, expiry = text, os.time() + seconds end
end
`;

/** The upstream HTTP filters of a cluster. Undefined for any other cluster. */
export function jwksCacheFilters({ cachesJwksForSeconds: seconds }: Upstream): HttpFilter[] | undefined {
  if (!seconds) return undefined;
  const typed_config = any("envoy.extensions.filters.http.lua.v3.Lua", {
    default_source_code: { inline_string: `local seconds = ${seconds}${SCRIPT}` },
  });
  return [{ name: "bulkhead.jwks_cache", typed_config }, upstreamCodec()];
}
