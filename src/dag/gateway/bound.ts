/* The hosts of the Gateway that shares the default fleet. */
import type { Settings } from "../../config/index.ts";
import type { Graph, Reader, Table } from "../../incremental/index.ts";
import { ANY_HOST, DEFAULT_FLEET, type Host } from "../../model/index.ts";
import type { HostPolicy } from "../httpproxy/host-policy.ts";
import { protect } from "../policy/merge.ts";

export interface BoundHosts {
  /** Those of every Gateway, with the bound one's under the administrator's guards. */
  readonly hosts: Table<Host>;
  /** The names that the bound one keeps from Ingresses. */
  readonly names: Table<true>;
}

export function defineBoundHosts(
  graph: Graph,
  all: Table<Host>,
  settings: Settings,
  policyOf: (read: Reader) => HostPolicy,
): BoundHosts {
  const hosts =
    settings.gateway.bound === undefined
      ? all
      : graph.map(all, (read, host) => {
          if (host.fleet !== DEFAULT_FLEET) return host;
          // Without it a request gets the same 404, and an Ingress may have the name.
          if (isPlainCatchAll(host) && host.routes.length === 0) return undefined;
          const policy = policyOf(read);
          return policy.globalAuthorizer
            ? { ...host, routes: host.routes.map((route) => protect(route, {}, policy)) }
            : host;
        });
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
