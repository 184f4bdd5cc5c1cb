/* Selects a list of routes in a virtual host's matcher tree, as Envoy does. */
import type { EnvoyRoute } from "../../envoy/filters/filter.ts";
import { HEADER_INPUT, ROUTE_LIST } from "../../envoy/routes/matcher-tree.ts";
import type { VirtualHost } from "../../envoy/routes/route-table.ts";
import { assertNoOthers } from "./match.ts";
import { type HttpRequest, headerOf } from "./request.ts";
import { unpack } from "./resources.ts";

/** The routes that Envoy tries for a request, in order. */
export function routesTried(virtualHost: VirtualHost | undefined, request: HttpRequest): EnvoyRoute[] {
  if (!virtualHost?.matcher) return virtualHost?.routes ?? [];
  const { matcher_tree, on_no_match, ...others } = virtualHost.matcher;
  const { input, prefix_match_map, ...otherMaps } = matcher_tree ?? {};
  assertNoOthers({ ...others, ...otherMaps });
  const value = headerOf(unpack(HEADER_INPUT, [input])?.header_name ?? "", request) ?? "";
  const [longest] = Object.entries(prefix_match_map?.map ?? {})
    .filter(([key]) => value.startsWith(key))
    .sort(([a], [b]) => b.length - a.length);
  return unpack(ROUTE_LIST, [(longest?.[1] ?? on_no_match)?.action])?.routes ?? [];
}
