import type { MetricsEndpoint } from "../../config/index.ts";
import { DEFAULT_FLEET, OWN_PORTS } from "../../model/index.ts";
import { any, encode, type Message, wrap } from "../../proto/index.ts";
import { createResource, type Resource, resourceMessages } from "../../proto/resource.ts";
import { ADMIN_CLUSTER } from "../bootstrap.ts";
import { REFUSE_FEW_HOPS } from "../clusters/hop-limit.ts";
import { type EnvoySettings, socketAddress } from "../common.ts";
import { routerFilter } from "../filters/router.ts";
import { shardedRouting } from "../routes/shards.ts";
import { tlsFromFiles } from "../tls.ts";
import { MANAGER, MANAGER_FILTER } from "./connection-manager.ts";

type FilterChain = Message<"envoy.config.listener.v3.FilterChain">;

const [PROBE, STATS] = [["/ready"], ["/stats", "/stats/prometheus"]];
const PUBLIC_PAGES = [...PROBE, ...STATS];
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

/** These listeners come over xDS, so `/ready` cannot answer before Envoy has its configuration. */
export function adminListeners(fleet: string, settings: EnvoySettings): Resource[] {
  const local = (port: number): Resource[] =>
    settings.adminPort > 0 ? [listener("envoy-admin", { address: "127.0.0.1", port }, LOCAL_PAGES)] : [];
  if (fleet !== DEFAULT_FLEET) {
    return [
      listener("stats-health", { ...settings.stats, port: OWN_PORTS.stats }, PUBLIC_PAGES, {
        more: [scopeKeeper()],
      }),
      ...local(OWN_PORTS.admin),
    ];
  }
  const { stats, metrics, overloadProbe } = settings;
  const hasOwnPort = metrics && metrics.port !== stats.port;
  return [
    ...(hasOwnPort
      ? [listener("health", stats, PROBE), listener("stats", metrics, STATS)]
      : [listener("stats-health", stats, PUBLIC_PAGES)]),
    ...(overloadProbe
      ? [listener("health-om-enforced", overloadProbe, PROBE, { isOverloadEnforced: true })]
      : []),
    ...local(settings.adminPort),
  ];
}

/**
 * A filter chain that no connection matches. Envoy forgets its route scopes when the last connection manager that
 * uses them goes, and does not request them again. This one stays while a Gateway's HTTP listeners come and go.
 */
function scopeKeeper(): FilterChain {
  const manager = any(MANAGER, {
    ...shardedRouting("none"),
    stat_prefix: "scope-keeper",
    http_filters: [routerFilter()],
  });
  return {
    filter_chain_match: { transport_protocol: "none" },
    filters: [{ name: MANAGER_FILTER, typed_config: manager }],
  };
}

function listener(
  name: string,
  { address, port, tls }: MetricsEndpoint,
  pages: readonly string[],
  { more = [], isOverloadEnforced = false }: { more?: FilterChain[]; isOverloadEnforced?: boolean } = {},
): Resource {
  const manager = any(MANAGER, {
    stat_prefix: name,
    route_config: { virtual_hosts: [{ name, domains: ["*"], routes: pages.map(pageRoute) }] },
    http_filters: [routerFilter()],
    normalize_path: wrap(true),
  });
  const body = encode(resourceMessages.listener, {
    name,
    stat_prefix: name,
    address: socketAddress(address, port),
    socket_options: pages === LOCAL_PAGES ? [REFUSE_FEW_HOPS] : [],
    // Probes and scrapes must still reach an Envoy that is at its connection limit, or sheds load.
    ignore_global_conn_limit: !isOverloadEnforced,
    bypass_overload_manager: !isOverloadEnforced,
    filter_chains: [
      {
        transport_socket: tls && tlsFromFiles(tls),
        filters: [{ name: MANAGER_FILTER, typed_config: manager }],
      },
      ...more,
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
