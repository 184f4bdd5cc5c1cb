/* What the scripts in authorization servers' clusters have in common. */
import { SPELLING_LIMITS } from "../../model/index.ts";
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

const PROTOBUF = `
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

/** The field numbers are those of CheckResponse, DeniedHttpResponse, OkHttpResponse, HeaderValueOption and HeaderValue. */
export const GRPC_ANSWERS = `${PROTOBUF}
local function status_field(code) return field(1, varint(8) .. varint(code)) end

local REFUSAL = status_field(7) .. field(2, status_field(503))
local FRAMING = { ["content-length"] = true, ["transfer-encoding"] = true, connection = true, upgrade = true }

-- Follows these field numbers down to the names of headers. What we cannot read as Envoy would counts as framing.
local function has_framing(bytes, number, ...)
  if not number then return FRAMING[bytes:lower()] or bytes:find("^:") end
  local found, is_plain = fields(bytes, number)
  for _, part in ipairs(found) do
    if has_framing(part, ...) then return true end
  end
  return not is_plain
end

-- Envoy sends any number as the status, and a body even with a status that has none. Zero stands for its default.
local function has_false_status(denials)
  local denial = table.concat(denials)
  local statuses, is_plain = fields(denial, 1)
  for _, status in ipairs(statuses) do
    local code = read_varint(status, 2)
    local is_empty = code == 204 or code == 304
    local is_final = code == 0 or code >= 200 and code <= 599 and not (is_empty and table.concat((fields(denial, 3))) ~= "")
    if status ~= "" and (status ~= varint(8) .. varint(code) or not is_final) then return true end
  end
  return not is_plain
end

-- Protobuf merges what is appended into the message, as it does any repeated part.
local function edit_answer(handle, addition_to)
  local body = handle:body()
  if not body or body:length() < 5 then return end
  handle:headers():remove("content-length")
  local message = body:getBytes(0, body:length()):sub(6)
  -- A false length or status would let the response run into the next one, on a connection that hosts share.
  local is_unsafe = has_framing(message, 3, 6, 1, 1) or has_false_status((fields(message, 2))) or has_false_status((fields(message, 5)))
  body:setBytes(framed(is_unsafe and REFUSAL or message .. addition_to(message)))
end
`;

export function asUpstreamFilters(name: string, script: string): HttpFilter[] {
  const typed_config = any("envoy.extensions.filters.http.lua.v3.Lua", {
    default_source_code: { inline_string: script },
  });
  return [{ name, typed_config }, upstreamCodec()];
}
