import type { LuaScripts } from "../../model/index.ts";
import { deniedBy } from "../limits.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { clientRequirement } from "./layer.ts";

export const lua: PolicyDescriptor<LuaScripts> = {
  name: "a Lua script",
  fields: ["luaPolicy"],
  // A script may be what refuses unwanted clients, so its route never serves without it.
  controlsAccess: true,
  read({ luaPolicy }, { limits }, findings, level) {
    if (limits.features.lua) return luaPolicy && { [level]: luaPolicy.script };
    return findings.at("luaPolicy").error("LimitError/FeatureDenied", deniedBy("lua"));
  },
  combine: (outer, inner) => ({ ...outer, ...inner }),
  // The host's script runs on every route.
  requirements: ({ route }) => (route === undefined ? [] : [clientRequirement(lua.name, route)]),
  isWaived: "ifDelegated",
  copiedToRoutes: ({ luaPolicy }) => luaPolicy,
  describe: () => "a Lua script",
};
