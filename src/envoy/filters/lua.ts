/* Each script is a virtual machine on each of Envoy's threads, so scripts are set on the routes that need them. */
import { any } from "../../proto/index.ts";
import type { AnyMessage } from "../../proto/values.ts";
import type { Filter, HttpFilter } from "./filter.ts";

const LEVELS = ["host", "route"] as const;

export const lua: Filter<"lua"> = {
  policy: "lua",
  isAvailable: ({ settings }) => settings.allowsLua,
  httpFilters: () => LEVELS.map((level) => luaFilter(filterName(level))),
  routeFields: ({ lua: scripts }) =>
    scripts && {
      typed_per_filter_config: Object.fromEntries(
        Object.entries(scripts).map(([level, script]) => [filterName(level), luaSource(script)]),
      ),
    },
};

export const scripts: Filter<"scripts"> = {
  policy: "scripts",
  routeFilters: (policy) =>
    policy.scripts?.map((inline_string) =>
      any("envoy.extensions.filters.http.lua.v3.Lua", {
        default_source_code: { inline_string },
        clear_route_cache: { value: false },
      }),
    ),
};

function filterName(level: string): string {
  return `bulkhead.${level}_script`;
}

export function luaFilter(name: string): HttpFilter {
  return { name, disabled: true, typed_config: any("envoy.extensions.filters.http.lua.v3.Lua", {}) };
}

/** For a script among the access controls. By default, a script that edits a request's headers has it matched again. */
export const LUA_KEEPING_ROUTE = any("envoy.extensions.filters.http.lua.v3.Lua", {
  clear_route_cache: { value: false },
});

/** The last of any list of upstream HTTP filters. */
export function upstreamCodec(): HttpFilter {
  return {
    name: "envoy.filters.http.upstream_codec",
    typed_config: any("envoy.extensions.filters.http.upstream_codec.v3.UpstreamCodec", {}),
  };
}

export function luaSource(script: string): AnyMessage {
  return any("envoy.extensions.filters.http.lua.v3.LuaPerRoute", { source_code: { inline_string: script } });
}

/** Escapes every byte, so that no text can end the string. */
export function luaString(text: string): string {
  return `"${[...Buffer.from(text)].map((byte) => `\\${byte}`).join("")}"`;
}
