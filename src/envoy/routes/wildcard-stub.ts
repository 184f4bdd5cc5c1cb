/*
 * The names under a wildcard fall in every shard, so a copy of its routes in each makes an edit reload every host. Among
 * many hosts the shards get a stub instead, which has Envoy match the request again in the table of wildcards.
 *
 * A request's first match decides which filters run and whether it may be upgraded. So a stub enables every filter that
 * does nothing until a route configures it: it does not change with the policies, and the two tables may arrive in either
 * order. In all else that the first match decides, the host's routes must agree, or they are copied.
 */
import { dequal } from "dequal";
import type { TableSet } from "../../model/index.ts";
import { wrap } from "../../proto/index.ts";
import { type ChainContext, ENABLED, type EnvoyRoute, type RouteContext } from "../filters/filter.ts";
import { isIdle } from "../filters/idle.ts";
import { filters } from "../filters/index.ts";
import { toWildcardTable, wildcardTable } from "../filters/wildcard-table.ts";
import { isRedirectTarget } from "./metadata.ts";
import type { VirtualHost } from "./route-table.ts";

/** With fewer hosts, a reload of them all is quick, and saves each request the second match. */
export const MIN_HOSTS_FOR_STUBS = 128;

/** Returns undefined if the shards need the routes themselves. */
export function wildcardStub(
  routes: readonly EnvoyRoute[],
  context: RouteContext & { readonly tables: TableSet },
): VirtualHost | undefined {
  const { host, tables, settings } = context;
  const disabled = disabledFilters(context);
  // Envoy accepts the target of an internal redirect by the name of its first match.
  if (!disabled || routes.some(isRedirectTarget)) return undefined;
  const forwarding = routes.filter(({ route }) => route);
  if (forwarding.some((route) => switchesByCluster(route, disabled))) return undefined;
  const [first = {}, ...others] = forwarding.map((route) => decidedAtFirstMatch(route, disabled));
  if (!others.every((other) => dequal(other, first))) return undefined;
  const stub: EnvoyRoute = {
    match: { prefix: "" },
    tracing: first.tracing,
    // No cluster has this name, so a request that is not matched again gets 503.
    route: { cluster: "none", ...first.route },
    typed_per_filter_config: {
      ...Object.fromEntries(disabled.idle.map((name) => [name, ENABLED])),
      ...first.typed_per_filter_config,
      ...toWildcardTable(tables, host.name),
    },
  };
  const request_body_buffer_limit = wrap(settings.connections.bodyBufferBytes);
  return { name: host.name, domains: [host.name], routes: [stub], request_body_buffer_limit };
}

/** The names of a chain's disabled filters. */
interface Disabled {
  /** These do nothing for a route that does not configure them. */
  readonly idle: readonly string[];
  readonly others: readonly string[];
}

/** Undefined if one enforces a policy and is not idle, as ext_authz, which would check every request. */
function disabledFilters(chain: ChainContext): Disabled | undefined {
  const entries = filters
    .filter((filter) => filter !== wildcardTable && filter.isAvailable?.(chain) !== false)
    .flatMap(({ policy, httpFilters }) => (httpFilters?.(chain) ?? []).map((entry) => ({ policy, entry })))
    .filter(({ entry }) => entry.disabled);
  if (entries.some(({ policy, entry }) => policy && !isIdle(entry))) return undefined;
  const namesOf = (areIdle: boolean): string[] =>
    entries.flatMap(({ entry }) => (isIdle(entry) === areIdle ? (entry.name ?? []) : []));
  return { idle: namesOf(true), others: namesOf(false) };
}

/** The entries that decide whether a filter runs, other than those that a stub always enables. */
function switchesIn(
  { typed_per_filter_config = {} }: Pick<EnvoyRoute, "typed_per_filter_config">,
  { others }: Disabled,
): [string, NonNullable<EnvoyRoute["typed_per_filter_config"]>[string]][] {
  return Object.entries(typed_per_filter_config).filter(
    ([name, config]) => others.includes(name) || Reflect.get(config, "type_url") === ENABLED.type_url,
  );
}

function switchesByCluster({ route }: EnvoyRoute, disabled: Disabled): boolean {
  return route?.weighted_clusters?.clusters?.some((one) => switchesIn(one, disabled).length > 0) ?? false;
}

function decidedAtFirstMatch(route: EnvoyRoute, disabled: Disabled): EnvoyRoute {
  return {
    tracing: route.tracing,
    route: { upgrade_configs: route.route?.upgrade_configs },
    typed_per_filter_config: Object.fromEntries(switchesIn(route, disabled)),
  };
}
