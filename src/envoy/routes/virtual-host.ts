import type { Host, Scheme, TableSet } from "../../model/index.ts";
import { emittedRoutes, redirectsToHttps } from "../../model/index.ts";
import { wrap } from "../../proto/index.ts";
import type { EnvoySettings } from "../common.ts";
import type { EnvoyRoute, RouteContext } from "../filters/filter.ts";
import { policyFields } from "../filters/index.ts";
import { REACHABLE } from "../filters/internal-redirect.ts";
import { markersNeeded, requireMarkers } from "../listeners/markers.ts";
import { envoyRoutes, redirectToHttps } from "./route.ts";
import type { VirtualHost } from "./route-table.ts";

/** A host on one listener. `scheme` is the listener's, and `tables` is undefined for a TLS host's own route table. */
export function virtualHost(
  host: Host,
  scheme: Scheme,
  tables: TableSet | undefined,
  settings: EnvoySettings,
): VirtualHost {
  // Only the host's own filter chain has its JWT providers and authorization server.
  const context: RouteContext = { host, scheme, tables, settings, ...(!tables && host.https?.chainPolicy) };
  const routes = emittedRoutes(host.routes)
    .filter((route) => (route.scheme ?? scheme) === scheme)
    .flatMap((route) =>
      scheme === "http" && redirectsToHttps(route, host)
        ? [redirectToHttps(route, host)]
        : envoyRoutes(route, context),
    );
  return {
    name: host.name,
    domains: [host.name],
    // Otherwise the connection's small buffer would be the limit for retries and filters too.
    request_body_buffer_limit: wrap(settings.connections.bodyBufferBytes),
    routes: requireMarkers(
      scheme === "https" ? reachableByRedirects(routes) : routes,
      markersNeeded(context),
    ),
    typed_per_filter_config: host.policy && policyFields(host.policy, context).typed_per_filter_config,
  };
}

function reachableByRedirects(routes: EnvoyRoute[]): EnvoyRoute[] {
  const followsRedirects = routes.some(({ route }) => route?.internal_redirect_policy);
  return followsRedirects ? routes.map((route) => ({ ...route, name: REACHABLE })) : routes;
}
