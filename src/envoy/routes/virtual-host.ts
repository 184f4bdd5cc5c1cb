import { embedEach, encode, fieldNumber, wrap } from "../../proto/index.ts";
import type { VirtualHostContext } from "../filters/filter.ts";
import { policyFields } from "../filters/index.ts";
import { encodedRoutes } from "./encoded-routes.ts";
import { matcherTree } from "./matcher-tree.ts";

const VIRTUAL_HOST = "envoy.config.route.v3.VirtualHost";

/** A host on one listener, encoded. `redirecting` are the namespaces whose routes an internal redirect may reach there. */
export function virtualHost(context: VirtualHostContext, redirecting: ReadonlySet<string>): Buffer {
  const { host, settings } = context;
  const routes = encodedRoutes(context, redirecting);
  const matcher = matcherTree(routes);
  return Buffer.concat([
    encode(VIRTUAL_HOST, { name: host.name, domains: [host.name] }),
    embedEach(fieldNumber(VIRTUAL_HOST, "routes"), matcher ? [] : routes.map(({ bytes }) => bytes)),
    encode(VIRTUAL_HOST, {
      matcher,
      // Otherwise the connection's small buffer would be the limit for retries and filters too.
      request_body_buffer_limit: wrap(settings.connections.bodyBufferBytes),
      typed_per_filter_config: host.policy && policyFields(host.policy, context).typed_per_filter_config,
    }),
  ]);
}
