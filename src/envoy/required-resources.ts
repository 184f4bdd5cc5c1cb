import { ANY_HOST, type Host, type Route, type Upstream, upstreamsOfRoute } from "../model/index.ts";
import type { ResourceName } from "../proto/resource.ts";
import { clusterName, companionsOf } from "./clusters/cluster.ts";
import type { EnvoySettings } from "./common.ts";
import { hasOwnTable } from "./host.ts";
import { listenerWithChain } from "./listeners/tls-shard-names.ts";
import { udpClusterName } from "./listeners/udp-proxy.ts";
import { followsRedirects } from "./routes/redirect-targets.ts";
import { httpsTableName } from "./routes/route-table.ts";
import { allTablesFor, tablesFor } from "./routes/shards.ts";
import { secretsOfRoute, secretsOfTermination } from "./secret.ts";

/* The resources that Envoy must acknowledge before a part of a host works. */

export function httpNeeds({ name, http, routes }: Host): ResourceName[] {
  if (!http) return [];
  // The targets of an internal redirect may be in any table.
  const tables = allTablesFor(http.tables, routes.some(followsRedirects) ? ANY_HOST : name);
  return [
    { type: "listener", name: http.listener },
    ...(http.tables.isSharded ? tables : []).map((table): ResourceName => ({ type: "scope", name: table })),
    ...tables.map((table): ResourceName => ({ type: "routes", name: table })),
    ...secretsOfTermination(http.termination),
  ];
}

export function httpsNeeds(host: Host): ResourceName[] {
  const { name, https } = host;
  if (!https?.termination) return [];
  const table: ResourceName[] = hasOwnTable(host) ? [{ type: "routes", name: httpsTableName(name) }] : [];
  return [{ type: "listener", name: https.listener }, ...table, ...secretsOfTermination(https.termination)];
}

export function l4Needs({ l4 }: Host): ResourceName[] {
  if (!l4) return [];
  const udp = udpClusterName(l4.listener);
  const targets: ResourceName[] =
    l4.transport === "udp"
      ? [
          { type: "cluster", name: udp },
          { type: "endpoints", name: udp },
        ]
      : l4.backends.flatMap(({ upstream }) => upstreamNeeds(upstream));
  return [{ type: "listener", name: l4.listener }, ...targets];
}

/** The internal listeners that a connection for the host passes through, if TLS listeners are sharded. */
export function tlsShardNeeds(
  { name, http, https, l4, fallback }: Host,
  settings: EnvoySettings,
): ResourceName[] {
  const node = https ?? (l4?.transport === "tls" ? l4 : undefined) ?? (http?.termination && http) ?? fallback;
  if (!node || settings.tlsShards === 0) return [];
  const chains = [name, http?.serverName ?? name, fallback ? ANY_HOST : name];
  const listeners = new Set(chains.map((chain) => listenerWithChain(node.listener, chain, settings)));
  return [...listeners].map((listener) => ({ type: "listener", name: listener }));
}

export function fallbackNeeds({ name, fallback }: Host): ResourceName[] {
  if (!fallback) return [];
  const tables = tablesFor(fallback.tables, name);
  return [
    ...(fallback.termination ? [{ type: "listener", name: fallback.listener } as const] : []),
    ...(fallback.tables.isSharded ? tables : []).map(
      (table): ResourceName => ({ type: "scope", name: table }),
    ),
    ...tables.map((table): ResourceName => ({ type: "routes", name: table })),
    ...secretsOfTermination(fallback.termination),
  ];
}

/** In addition to those of its host. */
export function routeNeeds(route: Route): ResourceName[] {
  return [...upstreamsOfRoute(route).flatMap(upstreamNeeds), ...secretsOfRoute(route)];
}

function upstreamNeeds(upstream: Upstream): ResourceName[] {
  return [{ type: "cluster", name: clusterName(upstream) }, ...companionsOf(upstream)];
}
