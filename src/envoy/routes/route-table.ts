import {
  ANY_HOST,
  emittedRoutes,
  type Host,
  type Route,
  redirectsToHttps,
  SHARD_HEADER,
  type TableSet,
} from "../../model/index.ts";
import { embed, encode, fieldNumber, type Message } from "../../proto/index.ts";
import { createResource, type Resource } from "../../proto/resource.ts";
import { hostFilters } from "../filters/index.ts";
import { REACHABLE } from "../filters/internal-redirect.ts";
import { sealed } from "../listeners/markers.ts";
import type { Venue } from "./route.ts";
import { envoyRoutes, redirectToHttps } from "./route.ts";

const TABLE = "envoy.config.route.v3.RouteConfiguration";
type VirtualHost = Message<"envoy.config.route.v3.VirtualHost">;

export function httpsTableName(hostName: string): string {
  return `https/${hostName}`;
}

/** The host that a table belongs to, if it is one host's alone. */
export function httpsTableHost(tableName: string): string | undefined {
  const prefix = httpsTableName("");
  return tableName.startsWith(prefix) ? tableName.slice(prefix.length) : undefined;
}

/** A table without hosts. Appending a `tablePiece` to these bytes adds one. */
export function tableHead(name: string): Buffer {
  return encode(TABLE, {
    name,
    ignore_port_in_host_matching: true,
    request_headers_to_add: [{ header: { key: "x-request-start", value: "t=%START_TIME(%s.%3f)%" } }],
    request_headers_to_remove: [SHARD_HEADER],
  });
}

export function tablePiece(virtualHost: VirtualHost): Buffer {
  return embed(fieldNumber(TABLE, "virtual_hosts"), encode("envoy.config.route.v3.VirtualHost", virtualHost));
}

export function plainVirtualHost(host: Host): VirtualHost {
  const venue = { host, side: "plain", tables: host.http?.tables } as const;
  return virtualHost(
    host,
    routesOn(venue).flatMap((route) =>
      redirectsToHttps(route, host) ? [redirectToHttps(route, host)] : envoyRoutes(route, venue),
    ),
  );
}

/** Without `tables`, for the host's own. */
export function secureVirtualHost(host: Host, tables?: TableSet): VirtualHost {
  const venue = { host, side: "secure", tables } as const;
  const routes = routesOn(venue).flatMap((route) => envoyRoutes(route, venue));
  const followsRedirects = routes.some(({ route }) => route?.internal_redirect_policy);
  return virtualHost(
    host,
    sealed(
      followsRedirects ? routes.map((route) => ({ ...route, name: REACHABLE })) : routes,
      host.https?.termination,
    ),
  );
}

function routesOn({ host, side }: Venue): Route[] {
  return emittedRoutes(host.routes).filter(({ only = side }) => only === side);
}

function virtualHost(host: Host, routes: VirtualHost["routes"]): VirtualHost {
  return { name: host.name, domains: [host.name], routes, typed_per_filter_config: hostFilters(host) };
}

/**
 * The table of one TLS host's filter chain. `narrower` are the names under a wildcard that have
 * chains of their own: reached through the wildcard's chain, they would escape their own TLS settings.
 */
export function httpsTable(host: Host, narrower: readonly string[]): Resource {
  const name = httpsTableName(host.name);
  const pieces = [tableHead(name), tablePiece(secureVirtualHost(host)), misdirected([ANY_HOST, ...narrower])];
  return createResource("routes", name, Buffer.concat(pieces));
}

/** For a table that is gone but still in use: open connections on a removed chain are sent elsewhere. */
export function closedTable(name: string): Resource {
  return createResource("routes", name, Buffer.concat([tableHead(name), misdirected([ANY_HOST])]));
}

export function misdirected(names: readonly string[]): Buffer {
  return tablePiece({
    name: "misdirected",
    domains: [...names],
    routes: [{ match: { prefix: "/" }, direct_response: { status: 421 } }],
  });
}
