import type { CookieRewrite } from "../../model/index.ts";
import type { HttpFilter, PerRoute } from "./index.ts";
import { luaFilter, luaPerRoute, luaString } from "./lua.ts";

const NAME = "bulkhead.cookies";

/** `edits` has, by cookie, the attributes to drop (in lower case) and the text to append. */
const SCRIPT = `
local function edited(cookie)
  local edit = edits[cookie:match("^%s*([^=;%s]*)")]
  if not edit then return cookie end
  local pair, attributes = cookie:match("^([^;]*)(.*)$")
  local kept = { pair }
  for attribute in attributes:gmatch(";%s*([^;]+)") do
    if not edit.dropped[attribute:match("^[^=%s]*"):lower()] then kept[#kept + 1] = attribute end
  end
  return table.concat(kept, "; ") .. edit.appended
end

function envoy_on_response(handle)
  local headers, cookies = handle:headers(), {}
  for index = 1, headers:getNumValues("set-cookie") do
    cookies[index] = edited(headers:getAtIndex("set-cookie", index - 1))
  end
  headers:remove("set-cookie")
  for _, cookie in ipairs(cookies) do headers:add("set-cookie", cookie) end
end
`;

export function cookieFilter(): HttpFilter {
  return luaFilter(NAME);
}

export function cookiesPerRoute(edits: readonly CookieRewrite[] | undefined): PerRoute {
  return luaPerRoute(NAME, edits && `local edits = { ${edits.map(entry).join(", ")} }${SCRIPT}`);
}

function entry({ name, path, domain, sameSite, secure }: CookieRewrite): string {
  const changes = Object.entries({ Path: path, Domain: domain, SameSite: sameSite, Secure: secure }).filter(
    ([, value]) => value !== undefined,
  );
  const dropped = changes.map(([attribute]) => `${attribute.toLowerCase()} = true`);
  const appended = changes.map(([attribute, value]) =>
    typeof value === "string" ? `; ${attribute}=${value}` : value ? `; ${attribute}` : "",
  );
  return `[${luaString(name)}] = { dropped = { ${dropped.join(", ")} }, appended = ${luaString(appended.join(""))} }`;
}
