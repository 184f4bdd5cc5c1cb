/* The hosts of the Gateway that shares the default fleet. */
import type { Settings } from "../../config/index.ts";
import type { Graph, Table } from "../../incremental/index.ts";
import { ANY_HOST, DEFAULT_FLEET, type Host } from "../../model/index.ts";

export interface BoundHosts {
  /** The hosts of every Gateway. */
  readonly hosts: Table<Host>;
  /** The hostnames that the bound Gateway has, which Ingresses cannot use. */
  readonly names: Table<true>;
}

export function defineBoundHosts(graph: Graph, all: Table<Host>, settings: Settings): BoundHosts {
  const hosts =
    settings.gateway.bound === undefined
      ? all
      : // A catch-all with no routes is left out: requests get the same 404, and an Ingress can use the name.
        graph.map(all, (_read, host) =>
          host.fleet === DEFAULT_FLEET && isHttpCatchAll(host) && host.routes.length === 0 ? undefined : host,
        );
  const names = graph.distinct(hosts, (host) =>
    host.fleet === DEFAULT_FLEET && (host.name !== ANY_HOST || isHttpCatchAll(host))
      ? [[host.name, true as const]]
      : [],
  );
  return { hosts, names };
}

function isHttpCatchAll({ name, http }: Host): boolean {
  return name === ANY_HOST && http !== undefined && !http.termination;
}
