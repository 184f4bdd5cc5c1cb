/*
 * A draining connection keeps its old filters, and yet uses the newest routes. So a filter chain marks its
 * connections, in filter state, with the access controls that it has, and a protected host's routes match on those
 * markers.
 */
import type { ChainPolicy, Https, Termination } from "../../model/index.ts";
import { any, type Message } from "../../proto/index.ts";
import type { EnvoyRoute } from "../filters/filter.ts";

const MARKER = "on";

function markersOf({ clientValidation: clients }: Termination, chain: ChainPolicy): string[] {
  const accessControls = {
    authorization: chain.extAuthServer,
    jwt: chain.jwtProviders,
    certificate: clients && !clients.isOptional && !clients.acceptsUntrusted,
  };
  return Object.entries(accessControls).flatMap(([name, isSet]) => (isSet ? `bulkhead.guard.${name}` : []));
}

export function markerFilters(
  termination: Termination,
  chain: ChainPolicy,
): Message<"envoy.config.listener.v3.Filter">[] {
  const on_new_connection = markersOf(termination, chain).map((object_key) => ({
    object_key,
    factory_key: "envoy.string",
    format_string: { text_format_source: { inline_string: MARKER } },
  }));
  if (on_new_connection.length === 0) return [];
  return [
    {
      name: "envoy.filters.network.set_filter_state",
      typed_config: any("envoy.extensions.filters.network.set_filter_state.v3.Config", { on_new_connection }),
    },
  ];
}

/** An older connection gets 421, which tells a client to open a new one. */
export function requireMarkers(routes: EnvoyRoute[], https: Https | undefined): EnvoyRoute[] {
  const filter_state = (https?.termination ? markersOf(https.termination, https.chainPolicy ?? {}) : []).map(
    (key) => ({
      key,
      string_match: { exact: MARKER },
    }),
  );
  if (filter_state.length === 0) return routes;
  const answering = (status: number): EnvoyRoute => ({ match: { prefix: "/" }, direct_response: { status } });
  return [
    ...[...routes, answering(404)].map((route) => ({ ...route, match: { ...route.match, filter_state } })),
    answering(421),
  ];
}
