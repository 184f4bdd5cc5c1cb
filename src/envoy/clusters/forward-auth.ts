/*
 * Envoy's ext_authz cannot choose the method or the Host of a check, admit by any 2xx, or encode a URL. This script does,
 * in the server's cluster: there it is one Lua VM for any number of routes, and it sees only that server's answers.
 * Each route sends its settings along with the check, as headers that the script takes out.
 */
import { RESERVED_HEADER_PREFIX, type Upstream } from "../../model/index.ts";
import type { HttpFilter } from "../filters/filter.ts";
import { asUpstreamFilters, GRPC_ANSWERS, SPELLINGS } from "./ext-auth-lua.ts";

/** A URL, or other long text, travels as one header for each part, numbered from 1, whose first letter says how to encode the rest. */
export type Setting =
  "call" | "method" | "host" | "path" | "sign-in" | "reserved" | "refusal-headers" | "context";
export const [ENCODED, AS_IS] = ["e", "r"];

const REQUEST = `
local function take(headers, name)
  local value = headers:get("${RESERVED_HEADER_PREFIX}" .. name)
  headers:remove("${RESERVED_HEADER_PREFIX}" .. name)
  return value
end

local function percent(character) return string.format("%%%02X", character:byte()) end

local function take_url(headers, name)
  local parts = {}
  while true do
    local part = take(headers, name .. "-" .. (#parts + 1))
    if not part then return #parts > 0 and table.concat(parts) or nil end
    local unsafe = part:sub(1, 1) == "${ENCODED}" and "[^%w._~-]" or "[^!-~]"
    parts[#parts + 1] = (part:sub(2):gsub(unsafe, percent))
  end
end

local function take_settings(handle, call)
  local headers = handle:headers()
  if call == "subrequest" then
    headers:replace(":method", take(headers, "method"))
    headers:replace(":authority", take(headers, "host"))
    headers:replace(":path", take_url(headers, "path"))
  end
  -- Envoy marks its own calls as internal, but this one speaks for a client.
  headers:remove("x-envoy-internal")
  handle:streamInfo():dynamicMetadata():set("bulkhead", "check", {
    call = call,
    sign_in = take_url(headers, "sign-in"),
    reserved = take(headers, "reserved") or "",
    refusal_headers = take(headers, "refusal-headers"),
    context = take_url(headers, "context"),
  })
end

local function check_of(handle) return handle:streamInfo():dynamicMetadata():get("bulkhead").check end

-- A CheckRequest has only its attributes, and the context goes first among those. Not every library would merge a second copy.
local function with_context(start, hex)
  local entries = hex:gsub("..", function(byte) return string.char(tonumber(byte, 16)) end)
  local size, at = read_varint(start, 7)
  local head = start:sub(6, 6) .. varint(size + #entries) .. entries
  return frame_of(#head + size) .. head .. start:sub(at)
end

function envoy_on_request(handle)
  -- A retry finds the headers as the first attempt left them.
  local call = take(handle:headers(), "call")
  if call then take_settings(handle, call) end
  local context = check_of(handle).context
  if not context then return end
  -- A check with a large body would not fit in this filter's buffer.
  for chunk in handle:bodyChunks() do
    if context then chunk:setBytes(with_context(chunk:getBytes(0, chunk:length()), context)) end
    context = nil
  end
end
`;

const REMOVALS = `
local function names_in(list)
  local names = {}
  for name in list:gmatch("[^,]+") do names[#names + 1] = name end
  return names
end

-- The reserved names come first, so that no number of other headers can crowd out their spellings.
local function removals(reserved, given)
  local is_given, names = {}, names_in(reserved)
  for _, name in ipairs(given) do is_given[name:lower()] = true end
  local absent = {}
  for _, name in ipairs(names) do
    if not is_given[name] then absent[#absent + 1] = name end
    is_given[name] = nil
  end
  for name in pairs(is_given) do names[#names + 1] = name end
  local found = spellings_of(names)
  for _, name in ipairs(absent) do found[#found + 1] = name end
  return found
end
`;

const OVER_HTTP = `
local function names_of(headers)
  local names = {}
  for name in pairs(headers) do names[#names + 1] = name end
  return names
end

local function admit(headers, check)
  headers:replace(":status", "200")
  for _, name in ipairs(names_in(check.reserved)) do
    -- Of several lines, Envoy would pass on only the last.
    local joined = headers:get(name)
    if joined == "" then headers:remove(name) elseif joined and name ~= "set-cookie" then headers:replace(name, joined) end
  end
  headers:add("x-envoy-auth-headers-to-remove", table.concat(removals(check.reserved, names_of(headers)), ","))
end

local function over_http(handle, check)
  local headers = handle:headers()
  local status = headers:get(":status")
  if status == "200" or check.call == "subrequest" and status:find("^2") then return admit(headers, check) end
  if check.refusal_headers and status ~= "401" and status ~= "403" then return headers:replace(":status", "500") end
  local redirects = check.sign_in and status == "401"
  if check.refusal_headers then
    local kept = "," .. check.refusal_headers .. (redirects and ",set-cookie," or ",") .. ":status,"
    for _, name in ipairs(names_of(headers)) do
      if not kept:find("," .. name .. ",", 1, true) then headers:remove(name) end
    end
  end
  if redirects then
    headers:replace(":status", "302")
    headers:replace("location", check.sign_in)
    headers:remove("www-authenticate")
  end
  if redirects or check.refusal_headers then
    for chunk in handle:bodyChunks() do chunk:setBytes("") end
  end
end
`;

/** The field numbers are those of CheckResponse, DeniedHttpResponse, HttpStatus, OkHttpResponse and HeaderValueOption. */
const OVER_GRPC = `
local function addition_to(message, check)
  local denied = fields(message, 2)[1]
  if denied then
    local is_401 = fields(denied, 1)[1] == varint(8) .. varint(401)
    local location = check.sign_in and field(2, field(1, field(1, "location") .. field(2, check.sign_in)))
    return is_401 and location and field(2, status_field(302) .. location) or ""
  end
  local ok, given = fields(message, 3)[1] or "", {}
  for _, option in ipairs(fields(ok, 2)) do given[#given + 1] = name_of(option) end
  local found = removals(check.reserved, given)
  for index, name in ipairs(found) do found[index] = field(5, name) end
  return field(3, table.concat(found))
end

local function over_grpc(handle, check)
  edit_answer(handle, function(message) return addition_to(message, check) end)
end
`;

const RESPONSE = `
function envoy_on_response(handle)
  local check = check_of(handle)
  if check.call == "grpc" then over_grpc(handle, check) else over_http(handle, check) end
end
`;

const SCRIPT = [SPELLINGS, GRPC_ANSWERS, REQUEST, REMOVALS, OVER_HTTP, OVER_GRPC, RESPONSE].join("");

/** The upstream HTTP filters of a cluster that only the checks of routes use. */
export function forwardAuthFilters({ forwardAuth }: Upstream): HttpFilter[] | undefined {
  return forwardAuth && asUpstreamFilters("bulkhead.forward_auth", SCRIPT);
}
