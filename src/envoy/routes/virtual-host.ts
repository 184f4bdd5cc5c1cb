import { emittedRoutes, redirectsToHttps } from "../../model/index.ts";
import { wrap } from "../../proto/index.ts";
import type { RouteContext } from "../filters/filter.ts";
import { policyFields } from "../filters/index.ts";
import { markersNeeded, requireMarkers } from "../listeners/markers.ts";
import { nameAsTarget, withoutAmbiguousRedirects } from "./redirect-targets.ts";
import { envoyRoutes, redirectToHttps } from "./route.ts";
import type { VirtualHost } from "./route-table.ts";

/** A host on one listener. `redirecting` are the namespaces whose routes an internal redirect may reach there. */
export function virtualHost(context: RouteContext, redirecting: ReadonlySet<string>): VirtualHost {
  const { host, scheme, settings } = context;
  const routes = emittedRoutes(host.routes)
    .filter((route) => (route.scheme ?? scheme) === scheme)
    .flatMap((route) =>
      scheme === "http" && redirectsToHttps(route, host)
        ? [redirectToHttps(route, host)]
        : envoyRoutes(route, nameAsTarget(route, redirecting, context), context),
    );
  return {
    name: host.name,
    domains: [host.name],
    // Otherwise the connection's small buffer would be the limit for retries and filters too.
    request_body_buffer_limit: wrap(settings.connections.bodyBufferBytes),
    routes: withoutAmbiguousRedirects(requireMarkers(routes, markersNeeded(context))),
    typed_per_filter_config: host.policy && policyFields(host.policy, context).typed_per_filter_config,
  };
}
