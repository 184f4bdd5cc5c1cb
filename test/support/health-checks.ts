/* The Helm hook and the health checks of docs/app-teams/ready.md, and how Argo CD and Flux evaluate those. */
import { readFileSync } from "node:fs";
import { evaluate } from "@marcbachmann/cel-js";
import { lauxlib, lua, lualib, to_luastring } from "fengari";
import { parse } from "yaml";

const PAGE = readFileSync(new URL("../../docs/app-teams/ready.md", import.meta.url), "utf8");

export function recipe(heading: string): string {
  return /^```yaml\n(.*?)^```/ms.exec(PAGE.split(`\n## ${heading}\n`)[1])[1];
}

function asLua(value: unknown): string {
  if (value === null || typeof value !== "object") return value === null ? "nil" : JSON.stringify(value);
  const entries = Array.isArray(value)
    ? value.map(asLua)
    : Object.entries(value).map(([key, member]) => `[${JSON.stringify(key)}] = ${asLua(member)}`);
  return `{${entries.join()}}`;
}

/** Like Argo CD, it gives the script no string library. */
export function argoHealth(object): string {
  const key = `resource.customizations.health.${object.apiVersion.split("/")[0]}_${object.kind}`;
  const script = `obj = ${asLua(object)}\nreturn (function()\n${parse(recipe("Argo CD")).data[key]}\nend)().status`;
  const state = lauxlib.luaL_newstate();
  lauxlib.luaL_requiref(state, to_luastring("_G"), lualib.luaopen_base, 1);
  const failed = lauxlib.luaL_dostring(state, to_luastring(script));
  if (failed) throw new Error(lua.lua_tojsstring(state, -1));
  return lua.lua_tojsstring(state, -1);
}

/** Flux goes on waiting while an expression names a field that is not there, which only `status` may be. */
export function isCurrentForFlux(object): boolean {
  if (!object.status) return false;
  const { current } = parse(recipe("Flux")).spec.healthCheckExprs.find(({ kind }) => kind === object.kind);
  const withIntegers = (_key, value) => (Number.isInteger(value) ? BigInt(value) : value);
  return evaluate(current, JSON.parse(JSON.stringify(object), withIntegers));
}
