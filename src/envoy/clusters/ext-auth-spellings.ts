/*
 * Only an authorization server's answer says which headers it sets. This script reads the answer, and adds their other
 * spellings to the headers that the server asks Envoy to remove. It runs in the server's cluster, because in the
 * filter chains it would take a Lua VM for each TLS host.
 */
import { SPELLING_LIMITS, type Upstream } from "../../model/index.ts";
import { any } from "../../proto/index.ts";
import type { HttpFilter } from "../filters/filter.ts";
import { upstreamCodec } from "../filters/lua.ts";

export const SPELLINGS = `
local function spellings_of(names)
  local is_set, found = {}, {}
  for _, name in ipairs(names) do is_set[name:lower()] = true end
  for _, written in ipairs(names) do
    if #found > ${SPELLING_LIMITS.spellings} then break end
    local name = written:lower()
    local _, separators = name:gsub("[-_]", "")
    if separators <= ${SPELLING_LIMITS.separators} and #name <= ${SPELLING_LIMITS.nameLength} then
      for bits = 1, 2 ^ separators - 1 do
        local rest = bits * 2
        local spelling = name:gsub("[-_]", function()
          rest = math.floor(rest / 2)
          return rest % 2 == 1 and "_" or "-"
        end)
        if not is_set[spelling] then found[#found + 1] = spelling end
      end
    end
  end
  return found
end
`;

export const PROTOBUF = `
local function read_varint(bytes, at)
  local value = 0
  for place = 0, 9 do
    local byte = bytes:byte(at + place) or 0
    value = value + byte % 128 * 128 ^ place
    if byte < 128 then return value, at + place + 1 end
  end
  return value, #bytes + 1
end

local function varint(value)
  if value < 128 then return string.char(value) end
  return string.char(value % 128 + 128) .. varint(math.floor(value / 128))
end

-- The length-delimited fields with this number. These messages have only those and varints, and the second result says so.
local function fields(bytes, number)
  local found, at, is_plain = {}, 1, true
  while at <= #bytes do
    local tag, size
    tag, at = read_varint(bytes, at)
    size, at = read_varint(bytes, at)
    if tag == number * 8 + 2 then found[#found + 1] = bytes:sub(at, at + size - 1) end
    if tag % 8 == 2 then at = at + size end
    is_plain = is_plain and tag < 2 ^ 28 and (tag % 8 == 0 or tag % 8 == 2)
  end
  return found, is_plain and at == #bytes + 1
end

local function field(number, bytes)
  return varint(number * 8 + 2) .. varint(#bytes) .. bytes
end

-- The name in a HeaderValueOption.
local function name_of(option)
  return fields(fields(option, 1)[1] or "", 1)[1]
end

-- What gRPC puts before a message of this size.
local function frame_of(size)
  local function byte(place) return math.floor(size / 256 ^ place) % 256 end
  return string.char(0, byte(3), byte(2), byte(1), byte(0))
end

local function framed(message) return frame_of(#message) .. message end
`;

/** The field numbers are those of CheckResponse and OkHttpResponse. */
const SCRIPT = `${SPELLINGS}${PROTOBUF}
local function over_grpc(body)
  local message = body:getBytes(0, body:length()):sub(6)
  local ok = fields(message, 3)[1]
  if not ok then return end
  local names = fields(ok, 5)
  for _, option in ipairs(fields(ok, 2)) do
    names[#names + 1] = name_of(option)
  end
  local removals = spellings_of(names)
  if #removals == 0 then return end
  for index, name in ipairs(removals) do removals[index] = field(5, name) end
  -- Protobuf merges a second ok_response into the first.
  body:setBytes(framed(message .. field(3, table.concat(removals))))
end

local function over_http(headers)
  local names = {}
  for name in pairs(headers) do names[#names + 1] = name end
  headers:add("x-envoy-auth-headers-to-remove", table.concat(spellings_of(names), ","))
end

function envoy_on_response(handle)
  if handle:headers():get(":status") ~= "200" then return end
  if not (handle:headers():get("content-type") or ""):find("^application/grpc") then
    return over_http(handle:headers())
  end
  local body = handle:body()
  if body and body:length() > 5 then
    handle:headers():remove("content-length")
    over_grpc(body)
  end
end
`;

/** The upstream HTTP filters of a cluster. Undefined unless an authorization server may be behind it. */
export function extAuthSpellingFilters({ extension }: Upstream): HttpFilter[] | undefined {
  if (!extension || extension.cluster.split("/")[3] === "ratelimit") return undefined;
  return asUpstreamFilters("bulkhead.ext_authz_spellings", SCRIPT);
}

export function asUpstreamFilters(name: string, script: string): HttpFilter[] {
  const typed_config = any("envoy.extensions.filters.http.lua.v3.Lua", {
    default_source_code: { inline_string: script },
  });
  return [{ name, typed_config }, upstreamCodec()];
}
