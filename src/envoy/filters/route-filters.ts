/*
 * Whole HTTP filters that a route carries, so that no listener changes with them. Every filter chain has a few disabled
 * Composite filters, its slots, and a route says what each of them runs.
 *
 * A Composite can run a list of filters, but once one of them pauses the request, it skips the rest. So a filter that can
 * pause is always the last of its slot.
 */
import { MAX_PAUSING_FILTERS } from "../../model/index.ts";
import { any, decode, type Message, typeUrl } from "../../proto/index.ts";
import type { AnyMessage } from "../../proto/values.ts";
import type { EnvoyRoute, Filter, HttpFilter } from "./filter.ts";

const SLOTS = Array.from({ length: MAX_PAUSING_FILTERS + 1 }, (_, index) => `bulkhead.slot_${index}`);

export const slots: Filter = { httpFilters: () => SLOTS.map(compositeFilter) };

/** It does nothing for a route that does not configure it. */
export const IDLE_COMPOSITE = any("envoy.extensions.common.matching.v3.ExtensionWithMatcher", {
  extension_config: {
    name: "composite",
    typed_config: any("envoy.extensions.filters.http.composite.v3.Composite", {}),
  },
});

export function compositeFilter(name: string): HttpFilter {
  return { name, disabled: true, typed_config: IDLE_COMPOSITE };
}

/** These answer a request or pass it on at once. */
const NEVER_PAUSE = [
  "api_key_auth.v3.ApiKeyAuth",
  "basic_auth.v3.BasicAuth",
  "header_mutation.v3.HeaderMutation",
  "rbac.v3.RBAC",
  "set_filter_state.v3.Config",
].map((type) => typeUrl(`envoy.extensions.filters.http.${type}`));

/** The fields that make a route run these filters, in this order. Throws if they do not fit, and the route is then held. */
export function inSlots(filters: readonly AnyMessage[]): EnvoyRoute {
  if (filters.some(clearsRouteCache)) throw new Error("a route's own filter must not clear the route cache");
  const configs: Record<string, AnyMessage> = {};
  let rest = filters;
  for (const slot of SLOTS) {
    if (rest.length === 0) break;
    const count = rest.findIndex(({ type_url }) => !NEVER_PAUSE.includes(type_url)) + 1 || rest.length;
    configs[slot] = compositeConfig({ on_no_match: execute(rest.slice(0, count)) });
    rest = rest.slice(count);
  }
  if (rest.length > 0) throw new Error("the route has more filters than the filter chain has slots");
  return { typed_per_filter_config: configs };
}

/** Such filters may have state, as a cache of keys. */
export function carriesFilters({ typed_per_filter_config: configs = {} }: EnvoyRoute): boolean {
  return SLOTS.some((slot) => (configs[slot] as AnyMessage | undefined)?.type_url === COMPOSITE_CONFIG_URL);
}

type Matcher = Message<"xds.type.matcher.v3.Matcher">;

const COMPOSITE_CONFIG = "envoy.extensions.common.matching.v3.ExtensionWithMatcherPerRoute";
const COMPOSITE_CONFIG_URL = typeUrl(COMPOSITE_CONFIG);

export function compositeConfig(xds_matcher: Matcher): AnyMessage {
  return any(COMPOSITE_CONFIG, { xds_matcher });
}

/** Only the last may pause the request. */
export function execute(filters: readonly AnyMessage[]): NonNullable<Matcher["on_no_match"]> {
  const named = filters.map((typed_config, index) => ({ name: `filter_${index}`, typed_config }));
  const action = named.length === 1 ? { typed_config: named[0] } : { filter_chain: { typed_config: named } };
  return {
    action: {
      name: "execute",
      typed_config: any("envoy.extensions.filters.http.composite.v3.ExecuteFilterAction", action),
    },
  };
}

const EXT_AUTHZ = "envoy.extensions.filters.http.ext_authz.v3.ExtAuthz";
const LUA = "envoy.extensions.filters.http.lua.v3.Lua";

/** The later slots would then run the filters of another route, and its earlier ones would be skipped. */
function clearsRouteCache({ type_url, value }: AnyMessage): boolean {
  if (type_url === typeUrl(EXT_AUTHZ)) return decode(EXT_AUTHZ, value).clear_route_cache === true;
  if (type_url !== typeUrl(LUA)) return false;
  const { clear_route_cache } = decode(LUA, value);
  return !clear_route_cache || clear_route_cache.value === true;
}
