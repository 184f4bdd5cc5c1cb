/* The script that replaces a response's body with an error page. It calls a page's cluster itself, past all routes. */
import type { ErrorPage } from "../../model/index.ts";
import { clusterName } from "../clusters/cluster.ts";
import { luaString } from "./lua.ts";

/** The route sets it on each response to say who made that, and the script takes it out. */
export const ORIGIN_HEADER = "x-bulkhead-response-origin";

const FETCH_TIMEOUT = 3000;

const SCRIPT = `
function envoy_on_request(handle)
  local headers = handle:headers()
  handle:streamInfo():dynamicMetadata():set("bulkhead.error_pages", "request", {
    method = headers:get(":method"),
    host = headers:get(":authority"),
    path = headers:get(":path"),
    accept = headers:get("accept"),
    id = headers:get("x-request-id"),
  })
end

-- Only a request that passed every access control gets as far as these.
local function was_admitted(origin)
  return origin == "via_upstream" or origin == "no_healthy_upstream" or origin == "response_timeout"
    or origin:find("^upstream_") ~= nil
end

local function fetch(handle, page, status, request, is_refusal)
  local call = { [":method"] = "GET", [":authority"] = page.host, [":path"] = page.path, ["x-code"] = status }
  for name, value in pairs(page.headers or {}) do call[name] = value end
  if not is_refusal then call["x-format"] = request.accept end
  local takes_over = page.headers and not is_refusal
  if takes_over then
    call[":authority"], call[":path"] = request.host, page.path .. (request.path:match("%?.*") or "")
    call["x-original-uri"], call["x-request-id"] = request.path, request.id
  end
  local options = { timeout_ms = ${FETCH_TIMEOUT}, return_duplicate_headers = true }
  -- The call fails at once if the cluster has not arrived yet.
  local is_called, headers, body = pcall(handle.httpCall, handle, page.cluster, call, nil, options)
  -- Envoy's own answer to a call that failed has no such header.
  if not is_called or not headers["x-envoy-upstream-service-time"] then return nil end
  if takes_over then return body or "", headers end
  if not headers[":status"]:find("^2") and headers[":status"] ~= status then return nil end
  return body or "", { ["content-type"] = headers["content-type"], ["content-encoding"] = headers["content-encoding"] }
end

local OF_BODY = { "content-type", "content-encoding", "content-range", "content-disposition", "etag", "last-modified" }
local OF_CONNECTION = { connection = 1, ["keep-alive"] = 1, ["transfer-encoding"] = 1, ["content-length"] = 1, upgrade = 1 }

local function show(handle, body, added)
  local headers = handle:headers()
  for _, name in ipairs(OF_BODY) do headers:remove(name) end
  for name, value in pairs(added) do
    if not OF_CONNECTION[name] then
      local values = type(value) == "table" and value or { value }
      headers:replace(name, values[1])
      for index = 2, #values do headers:add(name, values[index]) end
    end
  end
  handle:body(true):setBytes(body)
  headers:replace("content-length", tostring(#body))
end

function envoy_on_response(handle)
  local origin, status = handle:headers():get("${ORIGIN_HEADER}") or "", handle:headers():get(":status")
  handle:headers():remove("${ORIGIN_HEADER}")
  local page = pages[status]
  if not page or page.envoy_only and origin == "via_upstream" then return end
  local request = (handle:streamInfo():dynamicMetadata():get("bulkhead.error_pages") or {}).request
  local is_refusal = page.on_refusal and not was_admitted(origin)
  if not request or request.method == "HEAD" or is_refusal and page.on_refusal == "none" then return end
  -- What arrives during a call could not be replaced later.
  handle:body(true)
  if page.body then return show(handle, page.body, { ["content-type"] = page.type }) end
  local body, headers = fetch(handle, page, status, request, is_refusal)
  if body then show(handle, body, headers) end
end
`;

export function pageScript(pages: readonly ErrorPage[]): string {
  const definitions = pages.map(({ statusCodes, source }) => {
    const uses = statusCodes.map((code) => `pages["${code}"] = page`);
    return `do local page = ${pageTable(source)} ${uses.join(" ")} end`;
  });
  return `local pages = {}\n${definitions.join("\n")}${SCRIPT}`;
}

function pageTable(source: ErrorPage["source"]): string {
  if (source.kind === "text")
    return `{ body = ${luaString(source.body)}, type = ${luaString(source.contentType)} }`;
  const { upstream, authority, path, takesOver, onlyForEnvoysErrors = false, onRefusal } = source;
  const headers = takesOver?.headers.map(([name, value]) => `[${luaString(name)}] = ${luaString(value)}`);
  const fields = [
    `cluster = ${luaString(clusterName(upstream))}`,
    `host = ${luaString(authority)}`,
    `path = ${luaString(path)}`,
    `headers = ${headers ? `{ ${headers.join(", ")} }` : "nil"}`,
    `envoy_only = ${onlyForEnvoysErrors}`,
    `on_refusal = ${onRefusal ? luaString(onRefusal) : "nil"}`,
  ];
  return `{ ${fields.join(", ")} }`;
}
