import type { Steps } from "../../incremental/index.ts";
import type { TableSet } from "../../model/index.ts";
import { embedEach, encode, fieldNumber, wrap } from "../../proto/index.ts";
import type { VirtualHostContext } from "../filters/filter.ts";
import { virtualHostHeaders } from "../filters/forwarded-headers.ts";
import { policyFields } from "../filters/index.ts";
import { defaultRetryPolicy } from "../filters/retry.ts";
import { encodedRoutes } from "./encoded-routes.ts";
import { type EncodedRoute, matcherTree } from "./matcher-tree.ts";
import type { VirtualHost } from "./route-table.ts";
import { wildcardDomain } from "./shards.ts";
import { wildcardStub } from "./wildcard-stub.ts";

const VIRTUAL_HOST = "envoy.config.route.v3.VirtualHost";

/** A host on one listener, encoded. `redirecting` are the namespaces whose routes an internal redirect may reach there. */
export function* virtualHost(context: VirtualHostContext, redirecting: ReadonlySet<string>): Steps<Buffer> {
  return virtualHostOf(yield* encodedRoutes(context, redirecting), context.host.name, context);
}

/** A wildcard host, for the table of wildcards and for each shard. */
export function* wildcardHosts(
  context: VirtualHostContext & { readonly tables: TableSet },
  redirecting: ReadonlySet<string>,
  wantsStub: boolean,
): Steps<{ readonly inOwnTable: Buffer; readonly inShards: VirtualHost | Buffer }> {
  const { name } = context.host;
  const routes = yield* encodedRoutes(context, redirecting);
  const stub = wantsStub
    ? wildcardStub(
        routes.flatMap(({ message }) => message ?? []),
        context,
      )
    : undefined;
  return {
    // It is there even while no stub leads to it, so that one can take the place of the copies at any moment.
    inOwnTable: virtualHostOf(routes, wildcardDomain(name), context),
    inShards: stub ?? virtualHostOf(routes, name, context),
  };
}

function virtualHostOf(routes: readonly EncodedRoute[], domain: string, context: VirtualHostContext): Buffer {
  const { host, settings } = context;
  const matcher = matcherTree(routes);
  return Buffer.concat([
    encode(VIRTUAL_HOST, { name: host.name, domains: [domain] }),
    embedEach(fieldNumber(VIRTUAL_HOST, "routes"), matcher ? [] : routes.map(({ bytes }) => bytes)),
    encode(VIRTUAL_HOST, {
      matcher,
      // Otherwise the connection's small buffer would be the limit for retries and filters too.
      request_body_buffer_limit: wrap(settings.connections.bodyBufferBytes),
      ...virtualHostHeaders(context),
      retry_policy: host.routes.every(({ policy }) => policy.retry)
        ? undefined
        : defaultRetryPolicy(settings),
      typed_per_filter_config: host.policy && policyFields(host.policy, context).typed_per_filter_config,
    }),
  ]);
}
