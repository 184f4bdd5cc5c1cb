/*
 * A name that the bound Gateway serves only over TLS has no host on plain HTTP, so another namespace's wildcard
 * HTTPProxy or Ingress, or its default backend, would get those requests. An empty host answers them with 404.
 */
import type { Settings } from "../../config/index.ts";
import type { Graph, Table } from "../../incremental/index.ts";
import {
  broaderNames,
  DEFAULT_FLEET,
  type Host,
  inFleet,
  isIngress,
  isWildcard,
  type Member,
  plainHttp,
} from "../../model/index.ts";
import { newHost } from "../hosts/constructors.ts";
import { HTTP_LISTENER, HTTPS_LISTENER } from "../hosts/listeners.ts";
import { namespaceOf } from "../hosts/members.ts";

/** Returns `hosts` with the empty ones added. */
export function withTlsOnlyNames(graph: Graph, hosts: Table<Host>, { gateway }: Settings): Table<Host> {
  if (gateway.bound === undefined) return hosts;
  const [gatewayNamespace] = gateway.bound.split("/");
  const onPlainHttp = graph.distinct(hosts, (host) =>
    listenerOf(host) === HTTP_LISTENER ? [[host.name, namespacesBehindWildcard(host)]] : [],
  );
  const onTls = graph.group(hosts, (host) =>
    listenerOf(host) === HTTPS_LISTENER && !host.reservedFor ? [[host.name, namespacesOf(host.members)]] : [],
  );
  const empty = graph.map(onTls, (read, namespaces, name) => {
    if (read(onPlainHttp, name)) return undefined;
    const owners = [gatewayNamespace, ...namespaces.flat()];
    const answering = broaderNames(name)
      .map((wildcard) => read(onPlainHttp, wildcard))
      .find(Boolean);
    if (!answering?.some((namespace) => !owners.includes(namespace))) return undefined;
    return newHost(DEFAULT_FLEET, name, { spansLabels: true, http: plainHttp(HTTP_LISTENER) });
  });
  return graph.merge(
    hosts,
    graph.distinct(empty, (host) => [[inFleet(DEFAULT_FLEET, `tls-only ${host.name}`), host]]),
  );
}

function listenerOf({ fleet, http, https, l4 }: Host): string | undefined {
  return fleet === DEFAULT_FLEET ? (http ?? https ?? l4)?.listener : undefined;
}

/** Gateway API has its own wildcard routes answer for such a name, as a shared redirect to HTTPS needs. */
function namespacesBehindWildcard({ name, members }: Host): string[] {
  if (!isWildcard(name)) return [];
  return namespacesOf(
    members.filter((member) => isIngress(member) || member.object.startsWith("HTTPProxy/")),
  );
}

function namespacesOf(members: readonly Member[]): string[] {
  return [...new Set(members.map(namespaceOf))];
}
