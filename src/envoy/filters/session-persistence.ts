/*
 * Envoy's own stateful_session filter cannot keep a session on one of several weighted backends, nor end a session whose
 * cookie has no Max-Age. So the token names the backend, which a route matches, and the endpoint, which a script asks for.
 * Envoy takes that endpoint only if the route's cluster has it, so a forged token reaches nothing else.
 */
import { createHash } from "node:crypto";
import { RE2JS } from "re2js";
import type { Backend, Policy, Route, Scheme, SessionCookie, SessionPersistence } from "../../model/index.ts";
import { backendsOf, MOST_PINNED_BACKENDS, matchingRegex } from "../../model/index.ts";
import { any, textStruct } from "../../proto/index.ts";
import { statName } from "../clusters/cluster.ts";
import { type Filter, perRoute } from "./filter.ts";
import { luaFilter } from "./lua.ts";

const NAME = "bulkhead.session";
/** Tells the script which endpoint answered. It does not leave Envoy. */
const ANSWERED_BY = "x-bulkhead-upstream";

/**
 * A token is entries joined by `_`, each `backend-endpoint-started-used`. Routes with other backends may share its name, so
 * their entries are kept. An entry that has ended is dropped first, so that the next request is weighted afresh.
 */
const SCRIPT = `
local function sessionOf(handle)
  local session = {}
  for key, value in pairs(handle:filterContext()) do session[key] = value end
  session.absolute, session.idle = tonumber(session.absolute) or math.huge, tonumber(session.idle) or math.huge
  return session
end

local function token(session, headers)
  if not session.attributes then return headers:get(session.name) or "" end
  local found = ""
  for name, value in (headers:get("cookie") or ""):gmatch("%s*([^=;]*)=?([^;]*)") do
    if name == session.name and #found < 1024 then found = found .. "_" .. value end
  end
  return found
end

local function parse(session, text)
  local own, others = nil, {}
  for part in text:sub(1, 1024):gmatch("[^_]+") do
    local id, endpoint, started, used = part:match("^(%x+)%-(%x+)%-(%d+)%-(%d+)$")
    local rank = id and tonumber(session["rank of " .. id])
    if rank and (not own or rank < own.rank) then
      own = { rank = rank, id = id, endpoint = endpoint, started = tonumber(started), used = tonumber(used), text = part }
    elseif id and not rank and #others < 7 then others[#others + 1] = part end
  end
  return own, others
end

local function hasEnded(session, entry, now)
  return now - entry.started >= session.absolute or now - entry.used >= session.idle
end

function envoy_on_request(handle)
  local session = sessionOf(handle)
  local text, now = token(session, handle:headers()), handle:timestamp()
  local own, metadata = parse(session, text), handle:streamInfo():dynamicMetadata()
  metadata:set("${NAME}", "token", text:sub(1, 1024):gsub("[^%x_-]", "x") .. "")
  metadata:set("${NAME}", "now", now)
  if not own or hasEnded(session, own, now) then return end
  local address = own.endpoint:gsub("..", function(byte) return string.char(tonumber(byte, 16)) end)
  if address:match("^[%x.:%[%]]+:%d+$") then pcall(handle.setUpstreamOverrideHost, handle, address, false) end
end

local function nextEntry(session, own, answeredBy, now)
  local cluster, address = answeredBy:match("^(%S+) (%S+:%d+)$")
  local id = cluster and session["id of " .. cluster]
  local ended = own and hasEnded(session, own, now)
  if not id or (ended and session.weighted) then return nil end
  local endpoint = address:gsub(".", function(letter) return ("%02x"):format(letter:byte()) end)
  local continues = own and not ended and own.id == id and own.endpoint == endpoint
  if continues and session.idle == math.huge then return own.text, true end
  return ("%s-%s-%.0f-%.0f"):format(id, endpoint, continues and own.started or now, now), false, continues and own.started
end

function envoy_on_response(handle)
  local headers = handle:headers()
  local answeredBy = headers:get("${ANSWERED_BY}") or ""
  headers:remove("${ANSWERED_BY}")
  local request = handle:streamInfo():dynamicMetadata():get("${NAME}")
  if not request then return end
  local session = sessionOf(handle)
  local own, entries = parse(session, request.token)
  local entry, isUnchanged, started = nextEntry(session, own, answeredBy, request.now)
  if not own and not entry then return end
  table.insert(entries, 1, entry or "0")
  local value = table.concat(entries, "_")
  if not session.attributes then return headers:replace(session.name, value) end
  if isUnchanged then return end
  local age, cookie = math.floor((request.now - (started or request.now)) / 1000), session.name .. "=" .. value
  if session.expires then cookie = cookie .. os.date("!; Expires=%a, %d-%b-%y %H:%M:%S GMT", os.time() + session.expires - age) end
  if session.maxAge then cookie = cookie .. "; Max-Age=" .. (session.maxAge - age) end
  headers:add("set-cookie", cookie .. session.attributes)
end
`;

export const sessionPersistence: Filter<"sessionPersistence"> = {
  policy: "sessionPersistence",
  httpFilters: () => [luaFilter(NAME)],
  routeFields({ sessionPersistence: session }, { route, scheme }) {
    if (!session || !route?.backends.length) return undefined;
    const header = { key: ANSWERED_BY, value: "%UPSTREAM_CLUSTER% %UPSTREAM_HOST%" };
    const config = any("envoy.extensions.filters.http.lua.v3.LuaPerRoute", {
      source_code: { inline_string: SCRIPT },
      filter_context: textStruct(filterContextOf(session, route.backends, scheme)),
      // Starting a VM takes as long as loading several routes, and every edit in the route table would pay for it.
      shared_vm_id: session.hasOwnVm ? undefined : NAME,
    });
    return {
      ...perRoute(NAME, config),
      response_headers_to_add: [{ header, append_action: "OVERWRITE_IF_EXISTS_OR_ADD" }],
    };
  },
  unsupported: (session, { minor }) => (minor < 40 ? { instead: { ...session, hasOwnVm: true } } : undefined),
};

function filterContextOf(
  session: SessionPersistence,
  own: readonly Pick<Backend, "upstream">[],
  scheme: Scheme,
): [string, string][] {
  const { name, cookie, absoluteTimeout, idleTimeout, backends = own } = session;
  const fields = {
    name,
    weighted: backends.length > 1 || undefined,
    absolute: absoluteTimeout,
    idle: idleTimeout,
    attributes: cookie && attributesOf(cookie, scheme),
    maxAge: cookie?.maxAge,
    expires: cookie?.expires,
    ...Object.fromEntries(backends.map((backend) => [`id of ${statName(backend.upstream)}`, idOf(backend)])),
    ...Object.fromEntries(backends.map((backend, index) => [`rank of ${idOf(backend)}`, index])),
  };
  return Object.entries(fields).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, String(value)]],
  );
}

function attributesOf({ path, domain, sameSite, secure }: SessionCookie, scheme: Scheme): string {
  const attributes = [
    domain && `Domain=${domain}`,
    `Path=${path}`,
    (secure ?? scheme === "https") && "Secure",
    "HttpOnly",
    sameSite && `SameSite=${sameSite}`,
  ];
  return attributes.map((attribute) => (attribute ? `; ${attribute}` : "")).join("");
}

/** It stays the same whatever happens to the weights, or to the cluster's settings. */
function idOf({ upstream }: Pick<Backend, "upstream">): string {
  return createHash("sha256").update(statName(upstream)).digest("hex").slice(0, 8);
}

/** The route, after one more for each of its backends that takes the requests of that backend's sessions. */
export function withSessionRoutes(route: Route): Route[] {
  const { action, match, policy } = route;
  const backends = backendsOf(action);
  const isWeighted = backends.length > 1 || action.kind === "weighted";
  if (!policy.sessionPersistence || !isWeighted || backends.length > MOST_PINNED_BACKENDS) return [route];
  const session = { ...policy.sessionPersistence, backends };
  const inSession = (own: Policy): Policy => ({ ...own, sessionPersistence: session });
  const actions =
    action.kind === "weighted"
      ? action.actions.map((part) => ({ ...part, policy: inSession(part.policy) }))
      : undefined;
  const shared: Route = {
    ...route,
    policy: inSession(policy),
    action: actions ? { kind: "weighted", actions } : action,
  };
  const parts = actions ?? [{ action, policy: undefined }];
  const pinned = parts.flatMap((part) =>
    backendsOf(part.action)
      .filter(({ keepsNoSessions }) => !keepsNoSessions)
      .map((backend): Route => {
        const only = { kind: "forward", backends: [{ ...backend, weight: 1 }], weights: "given" } as const;
        const entry = `(?:[^;]*_)?${idOf(backend)}-[0-9a-f]+-[0-9]+-[0-9]+(?:[_;].*)?`;
        const [name, value] = session.cookie
          ? ["cookie", `(?:.*; *)?${RE2JS.quote(session.name)}=${entry}`]
          : [session.name, entry];
        return {
          ...shared,
          match: { ...match, headers: [...match.headers, matchingRegex(name, value)] },
          action: part.policy
            ? { kind: "weighted", actions: [{ weight: 1, action: only, policy: part.policy }] }
            : only,
        };
      }),
  );
  return [...pinned, shared];
}
