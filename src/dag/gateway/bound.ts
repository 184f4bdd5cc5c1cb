/* The hosts of the Gateway that shares the default fleet. */
import type { Settings } from "../../config/index.ts";
import type { Graph, Table } from "../../incremental/index.ts";
import { ANY_HOST, DEFAULT_FLEET, type Host } from "../../model/index.ts";

export interface BoundHosts {
  /** Those of every Gateway. */
  readonly hosts: Table<Host>;
  /** The names that the bound one keeps from Ingresses. */
  readonly names: Table<true>;
}

export function defineBoundHosts(graph: Graph, all: Table<Host>, settings: Settings): BoundHosts {
  const hosts =
    settings.gateway.bound === undefined
      ? all
      : // Without a catch-all that has no routes, a request gets the same 404, and an Ingress may have the name.
        graph.map(all, (_read, host) =>
          host.fleet === DEFAULT_FLEET && isPlainCatchAll(host) && host.routes.length === 0
            ? undefined
            : host,
        );
  const names = graph.distinct(hosts, (host) =>
    host.fleet === DEFAULT_FLEET && (host.name !== ANY_HOST || isPlainCatchAll(host))
      ? [[host.name, true as const]]
      : [],
  );
  return { hosts, names };
}

function isPlainCatchAll({ name, http }: Host): boolean {
  return name === ANY_HOST && http !== undefined && !http.termination;
}
