/* A script after the oauth2 filter. That filter leaves its cookies in the request, with their tokens decrypted. */
import type { OidcSession } from "../../model/index.ts";
import type { Message } from "../../proto/index.ts";
import type { Filter, RouteContext } from "./filter.ts";
import { perRoute } from "./filter.ts";
import { LUA_KEEPING_ROUTE, luaSource, luaString } from "./lua.ts";

export type CookieNames = NonNullable<
  Message<"envoy.extensions.filters.http.oauth2.v3.OAuth2Credentials">["cookie_names"]
>;

const NAME = "bulkhead.oidc_cookies";
const PREFIX = "BulkheadSession";

/** It takes the ID token to jwt_authn, which removes it. */
export const ID_TOKEN_HEADER = "x-bulkhead-id-token";

/** Removes the cookies of every session, since one host may have several, of several teams. */
const HIDES_COOKIES = `
function envoy_on_request(handle)
  local headers, kept, has_session = handle:headers(), {}, false
  headers:remove("${ID_TOKEN_HEADER}")
  for index = 0, headers:getNumValues("cookie") - 1 do
    for cookie in headers:getAtIndex("cookie", index):gmatch("[^; ][^;]*") do
      local name, value = cookie:match("^([^=]*)=?(.*)$")
      if name == id_token_cookie then headers:replace("${ID_TOKEN_HEADER}", value) end
      if name:find("${PREFIX}-", 1, true) then has_session = true else kept[#kept + 1] = cookie end
    end
  end
  if not has_session then return end
  headers:remove("cookie")
  if #kept > 0 then headers:add("cookie", table.concat(kept, "; ")) end
end
`;

/** Envoy goes on to the URL in the callback's `state`, which is not signed. Only its path is kept. */
const STAYS_ON_HOST = `
  local location = headers:get("location")
  if location then
    headers:replace("location", "/" .. location:gsub("^[^/]*//[^/]*", ""):gsub("^[/\\\\%s%c]+", ""))
  end
`;

/** Envoy marks each cookie as secure, and a browser would not keep it. */
const FOR_PLAIN_HTTP = `
  local cookies = {}
  for index = 1, headers:getNumValues("set-cookie") do
    local cookie = headers:getAtIndex("set-cookie", index - 1)
    cookies[index] = cookie:find("^${PREFIX}%-") and cookie:gsub(";secure;", ";") or cookie
  end
  headers:remove("set-cookie")
  for _, cookie in ipairs(cookies) do headers:add("set-cookie", cookie) end
`;

export const oidcSession: Filter<"oidcSession"> = {
  policy: "oidcSession",
  httpFilters: () => [{ name: NAME, disabled: true, typed_config: LUA_KEEPING_ROUTE }],
  routeFields({ oidc: [settings] = [], oidcSession: session }, context) {
    if (!session) return undefined;
    const idTokenCookie = settings?.idToken && cookieNames(session, context).id_token;
    const isCallback =
      context.route?.path.kind === "exact" && context.route.path.value === session.callbackPath;
    const onResponse = (isCallback ? STAYS_ON_HOST : "") + (isPlainHttp(context) ? FOR_PLAIN_HTTP : "");
    const parts = [
      idTokenCookie && `local id_token_cookie = ${luaString(idTokenCookie)}`,
      HIDES_COOKIES,
      onResponse && `function envoy_on_response(handle)\n  local headers = handle:headers()${onResponse}end`,
    ];
    return perRoute(NAME, luaSource(parts.filter(Boolean).join("")));
  },
};

/** On a virtual host, for the routes that need no sign-in. */
export const hidesSessionCookies: Filter<"hidesSessionCookies"> = {
  policy: "hidesSessionCookies",
  routeFields: (policy) => policy.hidesSessionCookies && perRoute(NAME, luaSource(HIDES_COOKIES)),
};

/** A trusted proxy in front is taken to terminate TLS. */
function isPlainHttp({ scheme, settings }: RouteContext): boolean {
  return scheme === "http" && settings.trustedHops === 0;
}

export function cookieNames({ id }: OidcSession, context: RouteContext): CookieNames {
  const named = (part: string): string =>
    `${isPlainHttp(context) ? "" : "__Secure-"}${PREFIX}-${id.slice(0, 8)}-${part}`;
  return {
    bearer_token: named("access"),
    id_token: named("id"),
    refresh_token: named("refresh"),
    oauth_hmac: named("hmac"),
    oauth_expires: named("expires"),
    oauth_nonce: named("nonce"),
    code_verifier: named("verifier"),
  };
}
