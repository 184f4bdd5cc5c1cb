/* Each script is a virtual machine on each of Envoy's threads, so no filter has one: only the routes that need it do. */
import { any } from "../../proto/index.ts";
import type { HttpFilter, PerRoute } from "./index.ts";

export function luaFilter(name: string): HttpFilter {
  return { name, disabled: true, typed_config: any("envoy.extensions.filters.http.lua.v3.Lua", {}) };
}

export function luaPerRoute(name: string, script: string | undefined): PerRoute {
  return script === undefined
    ? {}
    : {
        [name]: any("envoy.extensions.filters.http.lua.v3.LuaPerRoute", {
          source_code: { inline_string: script },
        }),
      };
}

/** Every byte goes by its number, so no text can end the string. */
export function luaString(text: string): string {
  return `"${[...Buffer.from(text)].map((byte) => `\\${byte}`).join("")}"`;
}
