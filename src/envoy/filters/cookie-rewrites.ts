import type { CookieRewrite } from "../../model/index.ts";
import type { EnvoyRoute, Filter } from "./filter.ts";
import { perRoute } from "./filter.ts";
import { luaFilter, luaSource, luaString } from "./lua.ts";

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

export const cookieRewrites: Filter<"cookieRewrites"> = {
  policy: "cookieRewrites",
  httpFilters: () => [luaFilter(NAME)],
  routeFields(policy, { route }) {
    // Only a route can enable a filter. Its weighted clusters may then configure it.
    const isNeededByBackend = route?.backends.some((backend) => backend.cookieRewrites);
    return cookieFields(policy.cookieRewrites ?? (isNeededByBackend ? [] : undefined));
  },
};

export function cookieFields(edits: readonly CookieRewrite[] | undefined): EnvoyRoute | undefined {
  return edits && perRoute(NAME, luaSource(`local edits = { ${edits.map(entry).join(", ")} }${SCRIPT}`));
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
