import { finish, type Graph, type Reader, type Steps, type Table } from "../../incremental/index.ts";
import {
  ANY_HOST,
  coveringNames,
  covers,
  type Host,
  type ObjectId,
  splitObjectId,
} from "../../model/index.ts";
import type { Ownership } from "../hosts/ownership.ts";
import type { WildcardBuilder, WildcardQuery } from "../hosts/placeholders.ts";
import type { HostPolicy } from "../policy/merge.ts";
import type { ActiveListener } from "./active-listeners.ts";
import { type AttachedRoute, hostKey, hostnamesOf, routesByHost } from "./attached-routes.ts";
import { refusalOnGateway } from "./host-grants.ts";
import { buildHttpHost, buildSniChain } from "./http-host.ts";
import { defineInheritance, type HostOnListener, type Inheritance } from "./inherited-routes.ts";
import { buildL4Host } from "./l4-host.ts";
import { activeListenerKey } from "./merged-gateway.ts";
import { defineMisdirected } from "./misdirected.ts";
import { isShared } from "./ports.ts";
import type { CompiledRoute } from "./route.ts";

export interface HostnameOwners {
  readonly activeListeners: Table<ActiveListener>;
  readonly ownership: Ownership;
  /** The HTTPProxy that has a host, if one does. */
  proxyOwning(read: Reader, name: string): string | undefined;
}

export function defineHosts(
  graph: Graph,
  routes: Table<CompiledRoute>,
  owners: HostnameOwners,
  policyOf: (read: Reader, listener: ActiveListener) => HostPolicy,
): { hosts: Table<Host>; buildWildcard: WildcardBuilder } {
  const { activeListeners } = owners;
  const keyed = ({ listener, name }: HostOnListener): [string, HostOnListener] => [
    hostKey({ listener, name }),
    { listener, name },
  ];
  // A listener gets a host even with no route, or a broader listener would answer for its hostname.
  const hostnames = graph.merge(
    graph.distinct(activeListeners, ({ key, hostname }) => [keyed({ listener: key, name: hostname })]),
    graph.distinct(routes, (route) => hostnamesOf(route).map(keyed)),
  );
  const attachedRoutes = graph.group(routes, routesByHost);
  const inheritance = defineInheritance(graph, { hostnames, attachedRoutes, activeListeners, policyOf });
  const sources = { inheritance, owners, policyOf };
  const hosts = graph.mapInSteps(hostnames, function* (read, { listener: key, name }, own) {
    const listener = read(activeListeners, key);
    if (!listener || otherOwnerOf(name, listener, read, owners)) return undefined;
    return yield* buildHost(listener, name, name, inheritance.ownRoutes(read, own), { read, ...sources });
  });
  const misdirectedAt = defineMisdirected(graph, activeListeners);
  const sniChains = graph.map(activeListeners, (read, listener) =>
    listener.protocol === "HTTPS" ? buildSniChain(listener, misdirectedAt(read, listener)) : undefined,
  );
  return {
    hosts: graph.merge(hosts, sniChains),
    buildWildcard: (read, query) => buildWildcard(query, { read, ...sources }),
  };
}

interface HostSources {
  readonly read: Reader;
  readonly inheritance: Inheritance;
  readonly owners: HostnameOwners;
  policyOf(read: Reader, listener: ActiveListener): HostPolicy;
}

/** Of the routes for broader names, the host inherits those that may answer for `servedName`. */
function* buildHost(
  listener: ActiveListener,
  name: string,
  servedName: string,
  own: readonly AttachedRoute[],
  { read, inheritance, owners, policyOf }: HostSources,
): Steps<Host | undefined> {
  if (!listener.isServing && (name !== listener.hostname || listener.protocol === "HTTPS")) return undefined;
  if (listener.protocol !== "HTTP" && listener.protocol !== "HTTPS")
    return buildL4Host(listener, name, own, policyOf(read, listener));
  const broader = inheritance.inheritedRoutes(read, listener, name, own);
  const allowed = new Set(
    [...new Set(broader.map(({ member }) => member.object))].filter((id) =>
      mayAnswerFor(servedName, id, listener, read, owners),
    ),
  );
  const inherited = broader.filter(({ member }) => allowed.has(member.object));
  return yield* buildHttpHost(listener, name, own, inherited, policyOf(read, listener));
}

function buildWildcard(
  { fleet, listener: envoyListener, wildcard, name }: WildcardQuery,
  sources: HostSources,
): Host[] {
  const { read, inheritance, owners } = sources;
  const listener = coveringNames(wildcard)
    .map((hostname) =>
      read(owners.activeListeners, activeListenerKey({ fleet, name: envoyListener }, hostname)),
    )
    .find((one) => one && mayAnswerFor(name, one.owner, one, read, owners));
  if (!listener) return [];
  const own = inheritance
    .ownRoutes(read, hostKey({ listener: listener.key, name: wildcard }))
    .filter(({ id }) => mayAnswerFor(name, id, listener, read, owners));
  const isListenersName = wildcard === listener.hostname;
  // A plain HTTP catch-all without routes leaves its requests to the Ingresses.
  const isEmptyCatchAll = wildcard === ANY_HOST && listener.protocol === "HTTP";
  if (own.length === 0 && (!isListenersName || isEmptyCatchAll)) return [];
  return [
    finish(buildHost(listener, wildcard, name, own, sources)) ?? [],
    isListenersName && listener.protocol === "HTTPS" ? buildSniChain(listener, []) : [],
  ].flat();
}

/** Describes the narrower listener or the HTTPProxy that has this hostname instead of `listener`, if any. */
export function otherOwnerOf(
  name: string,
  listener: ActiveListener,
  read: Reader,
  owners: HostnameOwners,
): string | undefined {
  const { activeListeners, proxyOwning } = owners;
  const narrower = coveringNames(name).filter(
    (other) => other !== listener.hostname && covers(listener.hostname, other),
  );
  const taken = narrower.find((hostname) => {
    const other = read(activeListeners, activeListenerKey(listener.envoyListener, hostname));
    return other && mayAnswerFor(name, other.owner, other, read, owners);
  });
  if (taken) return `the listener for ${taken}`;
  const proxy = isShared(listener.envoyListener) && name !== ANY_HOST && proxyOwning(read, name);
  return proxy ? `HTTPProxy ${proxy}` : undefined;
}

/** Whether a route or a ListenerSet that is written for a wildcard also answers for this name under it. */
function mayAnswerFor(
  name: string,
  object: ObjectId,
  { gatewayNamespace }: ActiveListener,
  read: Reader,
  { ownership }: HostnameOwners,
): boolean {
  return !refusalOnGateway(splitObjectId(object).namespace, gatewayNamespace, name, { read, ownership });
}
