/*
 * A connection keeps the filters that it began with while it drains, and yet gets the newest routes.
 * So a chain marks its connections with the guards that it has, and a guarded host's routes ask for those marks.
 */
import type { Termination } from "../../model/index.ts";
import { any, type Message } from "../../proto/index.ts";

const MARK = "on";

function sealsOf({ authorizer, issuers, clientValidation: clients }: Termination): string[] {
  const guards = {
    authorization: authorizer,
    jwt: issuers,
    certificate: clients && !clients.isOptional && !clients.isAdvisory,
  };
  return Object.entries(guards).flatMap(([name, guard]) => (guard ? `bulkhead.guard.${name}` : []));
}

export function sealFilters(termination: Termination): Message<"envoy.config.listener.v3.Filter">[] {
  const on_new_connection = sealsOf(termination).map((object_key) => ({
    object_key,
    factory_key: "envoy.string",
    format_string: { text_format_source: { inline_string: MARK } },
  }));
  if (on_new_connection.length === 0) return [];
  return [
    {
      name: "envoy.filters.network.set_filter_state",
      typed_config: any("envoy.extensions.filters.network.set_filter_state.v3.Config", { on_new_connection }),
    },
  ];
}

type EnvoyRoute = Message<"envoy.config.route.v3.Route">;

/** An older connection gets 421, which tells a client to open a new one. */
export function sealed(routes: EnvoyRoute[], termination: Termination | undefined): EnvoyRoute[] {
  const filter_state = (termination ? sealsOf(termination) : []).map((key) => ({
    key,
    string_match: { exact: MARK },
  }));
  if (filter_state.length === 0) return routes;
  const answering = (status: number): EnvoyRoute => ({ match: { prefix: "/" }, direct_response: { status } });
  return [
    ...[...routes, answering(404)].map((route) => ({ ...route, match: { ...route.match, filter_state } })),
    answering(421),
  ];
}
