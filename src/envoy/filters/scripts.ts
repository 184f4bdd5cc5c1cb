import type { Checks } from "../../model/index.ts";
import type { HttpFilter, PerRoute } from "./index.ts";
import { luaFilter, luaPerRoute } from "./lua.ts";

const OF_HOST = "bulkhead.host_script";
const OF_ROUTE = "bulkhead.route_script";

export function scriptFilters(): HttpFilter[] {
  return [luaFilter(OF_HOST), luaFilter(OF_ROUTE)];
}

export function scriptsPerRoute({ hostScript, routeScript }: Checks): PerRoute {
  return { ...luaPerRoute(OF_HOST, hostScript), ...luaPerRoute(OF_ROUTE, routeScript) };
}
