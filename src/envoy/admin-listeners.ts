/* Envoy's admin interface is a Unix socket. These two listeners pass on its read-only pages, and nothing else. */
import type { Endpoint } from "../config/settings.ts";
import { any, encode, type Message, wrap } from "../proto/index.ts";
import { createResource, type Resource, resourceMessages } from "../proto/resource.ts";
import { ADMIN_CLUSTER } from "./bootstrap.ts";
import { type EnvoySettings, socketAddress } from "./common.ts";
import { MANAGER } from "./connection-manager.ts";
import { router } from "./filters/index.ts";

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
export function adminListeners({ stats, adminPort }: EnvoySettings): Resource[] {
  const local =
    adminPort > 0 ? [listener("envoy-admin", { address: "127.0.0.1", port: adminPort }, LOCAL_PAGES)] : [];
  return [listener("stats-health", stats, PUBLIC_PAGES), ...local];
}

function listener(name: string, { address, port }: Endpoint, pages: readonly string[]): Resource {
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
    filter_chains: [
      { filters: [{ name: "envoy.filters.network.http_connection_manager", typed_config: manager }] },
    ],
  });
  return createResource("listener", name, body);
}

function pageRoute(path: string): Message<"envoy.config.route.v3.Route"> {
  return {
    match: { path, headers: [{ name: ":method", string_match: { exact: "GET" } }] },
    route: { cluster: ADMIN_CLUSTER },
  };
}
