import type { LuaScripts } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { deniedBy } from "../limits.ts";
import type { PolicyDescriptor, PolicySpec } from "./descriptor.ts";
import { clientRequirement } from "./layer.ts";

export const lua: PolicyDescriptor<LuaScripts> = {
  name: "a Lua script",
  fields: ["luaPolicy"],
  // A script may be what refuses unwanted clients, so its route never serves without it.
  controlsAccess: true,
  read(spec, context, findings, level) {
    const script = readScript(spec, context, findings);
    return script === undefined ? undefined : { [level]: script };
  },
  // A RoutePolicy's is among `scripts`.
  readRoutePolicy: () => undefined,
  combine: (outer, inner) => ({ ...outer, ...inner }),
  // The host's script runs on every route.
  requirements: ({ route }) => (route === undefined ? [] : [clientRequirement(lua.name, route)]),
  isWaived: "ifDelegated",
  copiedToRoutes: ({ luaPolicy }) => luaPolicy,
  describe: () => "a Lua script",
};

export const scripts: PolicyDescriptor<readonly string[]> = {
  name: "a RoutePolicy's Lua script",
  fields: ["luaPolicy"],
  controlsAccess: true,
  readRoutePolicy(spec, context, findings) {
    const script = readScript(spec, context, findings);
    return script === undefined ? undefined : [script];
  },
  combine: (outer, inner) => [...outer, ...inner],
  requirements: (all) => all.map((script) => clientRequirement(lua.name, script)),
  isWaived: "ifDelegated",
  pausingFilters: ({ length }) => length,
  describe: ({ length }) => (length === 1 ? "a Lua script" : `${length} Lua scripts`),
};

function readScript({ luaPolicy }: PolicySpec, { limits }: Context, findings: Findings): string | undefined {
  if (limits.features.lua) return luaPolicy?.script;
  return findings.at("luaPolicy").error("LimitError/FeatureDenied", deniedBy("lua"));
}
