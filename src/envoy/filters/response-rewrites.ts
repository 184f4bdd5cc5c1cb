import type { ResponseRewrites } from "../../model/index.ts";
import { type Filter, perRoute } from "./filter.ts";
import { luaFilter, luaSource, luaString } from "./lua.ts";

const NAME = "bulkhead.response_rewrites";

/** `location`, `cookieDomain` and `cookiePath` are each nil, or have `from` and `to`. */
const SCRIPT = `
local function with_prefix_replaced(text, rule)
  return rule and text:sub(1, #rule.from) == rule.from and rule.to .. text:sub(#rule.from + 1) or text
end

local function bare(domain)
  return (domain:lower():gsub("^%.", ""))
end

local function attribute(start, name, value)
  if name:lower() == "path" then value = with_prefix_replaced(value, cookiePath) end
  if name:lower() == "domain" and cookieDomain and bare(value) == bare(cookieDomain.from) then
    value = cookieDomain.to
  end
  return start .. name .. "=" .. value
end

local function edit(headers, name, edited)
  local values = {}
  for index = 1, headers:getNumValues(name) do values[index] = edited(headers:getAtIndex(name, index - 1)) end
  headers:remove(name)
  for _, value in ipairs(values) do headers:add(name, value) end
end

function envoy_on_response(handle)
  local headers = handle:headers()
  edit(headers, "location", function(url) return with_prefix_replaced(url, location) end)
  edit(headers, "refresh", function(value)
    local _, last = value:lower():find("url=", 1, true)
    return last and value:sub(1, last) .. with_prefix_replaced(value:sub(last + 1), location) or value
  end)
  edit(headers, "set-cookie", function(cookie) return (cookie:gsub("(;%s*)(%a+)=([^;]*)", attribute)) end)
end
`;

export const responseRewrites: Filter<"responseRewrites"> = {
  policy: "responseRewrites",
  httpFilters: () => [luaFilter(NAME)],
  routeFields: ({ responseRewrites: rewrites }) =>
    rewrites && perRoute(NAME, luaSource(declarations(rewrites) + SCRIPT)),
};

function declarations(rewrites: ResponseRewrites): string {
  return Object.entries(rewrites)
    .flatMap(([name, rule]) =>
      rule ? `local ${name} = { from = ${luaString(rule.from)}, to = ${luaString(rule.to)} }` : [],
    )
    .join("\n");
}
