/*
 * Only an authorization server's answer says which headers it sets. This script reads the answer, and adds their other
 * spellings to the headers that the server asks Envoy to remove. It runs in the server's cluster, because in the
 * filter chains it would take a Lua VM for each TLS host.
 */
import type { Upstream } from "../../model/index.ts";
import type { HttpFilter } from "../filters/filter.ts";
import { asUpstreamFilters, GRPC_ANSWERS, SPELLINGS } from "./ext-auth-lua.ts";

/** The field numbers are those of CheckResponse and OkHttpResponse. */
const SCRIPT = `${SPELLINGS}${GRPC_ANSWERS}
local function addition_to(message)
  local ok = fields(message, 3)[1] or ""
  local names = fields(ok, 5)
  for _, option in ipairs(fields(ok, 2)) do
    names[#names + 1] = name_of(option)
  end
  local removals = spellings_of(names)
  for index, name in ipairs(removals) do removals[index] = field(5, name) end
  return #removals > 0 and field(3, table.concat(removals)) or ""
end

local function over_http(headers)
  local names = {}
  for name in pairs(headers) do names[#names + 1] = name end
  headers:add("x-envoy-auth-headers-to-remove", table.concat(spellings_of(names), ","))
end

-- The request says which kind of call it is, since a server could answer with any type.
function envoy_on_request(handle)
  local is_grpc = (handle:headers():get("content-type") or ""):find("^application/grpc")
  local is_check = handle:headers():get(":path") == "/envoy.service.auth.v3.Authorization/Check"
  handle:streamInfo():dynamicMetadata():set("bulkhead", "call", is_grpc and (is_check and "grpc" or "other") or "http")
end

function envoy_on_response(handle)
  if handle:headers():get(":status") ~= "200" then return end
  local call = handle:streamInfo():dynamicMetadata():get("bulkhead").call
  if call == "grpc" then edit_answer(handle, addition_to) end
  if call == "http" then over_http(handle:headers()) end
end
`;

/** The upstream HTTP filters of a cluster. Undefined unless an authorization server may be behind it. */
export function extAuthSpellingFilters({ extension }: Upstream): HttpFilter[] | undefined {
  if (!extension || extension.cluster.split("/")[3] === "ratelimit") return undefined;
  return asUpstreamFilters("bulkhead.ext_authz_spellings", SCRIPT);
}
