/*
 * A request's first match decides which filters run, but each reads its configuration from the route that the request has
 * by then. So a route that may hand a request to another enables the idle filters: those that do nothing unconfigured.
 */
import { typeUrl } from "../../proto/index.ts";
import type { AnyMessage } from "../../proto/values.ts";
import type { HttpFilter } from "./filter.ts";
import { LUA_KEEPING_ROUTE } from "./lua.ts";
import { IDLE_COMPOSITE } from "./route-filters.ts";

const IDLE_WHEN_EMPTY = [
  "cors.v3.Cors",
  "header_mutation.v3.HeaderMutation",
  "header_to_metadata.v3.Config",
  "lua.v3.Lua",
  "oauth2.v3.OAuth2",
  "rbac.v3.RBAC",
].map((type) => typeUrl(`envoy.extensions.filters.http.${type}`));
/** It is enabled for no share of the requests unless its configuration says so. */
const LOCAL_RATE_LIMIT = typeUrl("envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit");

export function isIdle({ typed_config }: HttpFilter): boolean {
  if (typed_config === IDLE_COMPOSITE || typed_config === LUA_KEEPING_ROUTE) return true;
  const { type_url, value } = typed_config as AnyMessage;
  return type_url === LOCAL_RATE_LIMIT || (IDLE_WHEN_EMPTY.includes(type_url) && value.length === 0);
}
