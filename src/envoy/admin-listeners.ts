/* Envoy's admin interface is a Unix socket. These two listeners pass on its read-only pages, and nothing else. */
import type { Endpoint } from "../config/settings.ts";
import { DEFAULT_FLEET, OWN_PORTS } from "../model/index.ts";
import { any, encode, type Message, wrap } from "../proto/index.ts";
import { createResource, type Resource, resourceMessages } from "../proto/resource.ts";
import { ADMIN_CLUSTER } from "./bootstrap.ts";
import { type EnvoySettings, socketAddress } from "./common.ts";
import { MANAGER, MANAGER_FILTER } from "./connection-manager.ts";
import { router } from "./filters/index.ts";
import { shardedRouting } from "./shards.ts";

type FilterChain = Message<"envoy.config.listener.v3.FilterChain">;

const PUBLIC_PAGES = ["/ready", "/stats", "/stats/prometheus"];
const LOCAL_PAGES = [
  ...PUBLIC_PAGES,
  "/certs",
  "/clusters",
  "/config_dump",
  "/listeners",
  "/memory",
  "/runtime",
  "/server_info",
];

/** They come over xDS, so `/ready` cannot answer before Envoy has its configuration. */
export function adminListeners(fleet: string, settings: EnvoySettings): Resource[] {
  const isDefault = fleet === DEFAULT_FLEET;
  const stats = isDefault ? settings.stats : { ...settings.stats, port: OWN_PORTS.stats };
  const local = { address: "127.0.0.1", port: isDefault ? settings.adminPort : OWN_PORTS.admin };
  return [
    listener("stats-health", stats, PUBLIC_PAGES, isDefault ? [] : [scopeKeeper()]),
    ...(settings.adminPort > 0 ? [listener("envoy-admin", local, LOCAL_PAGES, [])] : []),
  ];
}

/**
 * A chain that no connection matches. Envoy forgets its scopes with their last user, and does not
 * ask again for the next one, so a fleet whose plain listeners come and go needs a user that stays.
 */
function scopeKeeper(): FilterChain {
  const manager = any(MANAGER, {
    ...shardedRouting("none"),
    stat_prefix: "scope-keeper",
    http_filters: [router()],
  });
  return {
    filter_chain_match: { transport_protocol: "none" },
    filters: [{ name: MANAGER_FILTER, typed_config: manager }],
  };
}

function listener(
  name: string,
  { address, port }: Endpoint,
  pages: readonly string[],
  more: FilterChain[],
): Resource {
  const manager = any(MANAGER, {
    stat_prefix: name,
    route_config: { virtual_hosts: [{ name, domains: ["*"], routes: pages.map(pageRoute) }] },
    http_filters: [router()],
    normalize_path: wrap(true),
  });
  const body = encode(resourceMessages.listener, {
    name,
    stat_prefix: name,
    address: socketAddress(address, port),
    // An Envoy at its connection limit must still be seen and scraped.
    ignore_global_conn_limit: true,
    filter_chains: [{ filters: [{ name: MANAGER_FILTER, typed_config: manager }] }, ...more],
  });
  return createResource("listener", name, body);
}

function pageRoute(path: string): Message<"envoy.config.route.v3.Route"> {
  return {
    match: { path, headers: [{ name: ":method", string_match: { exact: "GET" } }] },
    route: { cluster: ADMIN_CLUSTER },
  };
}
