import type { Graph, Reader, Table } from "../../incremental/index.ts";
import { ANY_HOST, type Host, type ObjectId, splitObjectId } from "../../model/index.ts";
import { broaderNames, coveringNames, covers } from "../hosts/hostnames.ts";
import type { Ownership } from "../hosts/ownership.ts";
import type { HostPolicy } from "../policy/merge.ts";
import { type ActiveListener, misdirectedIn } from "./active-listeners.ts";
import { hostKey, hostnamesOf, routesByHost } from "./attached-routes.ts";
import type { AttachedHostname } from "./attachment.ts";
import { refusalOnGateway } from "./host-grants.ts";
import { buildHttpHost, buildSniChain } from "./http-host.ts";
import { buildL4Host } from "./l4-host.ts";
import { activeListenerKey, type MergedGateway } from "./merged-gateway.ts";
import { isShared } from "./ports.ts";
import type { CompiledRoute } from "./route.ts";

type HostOnListener = Pick<AttachedHostname, "listener" | "name">;

export interface HostnameOwners {
  readonly activeListeners: Table<ActiveListener>;
  readonly ownership: Ownership;
  /** The HTTPProxy that has a host, if one does. */
  proxyOwning(read: Reader, name: string): string | undefined;
}

export function defineHosts(
  graph: Graph,
  mergedGateways: Table<MergedGateway>,
  routes: Table<CompiledRoute>,
  owners: HostnameOwners,
  policyOf: (read: Reader, fleet: string) => HostPolicy,
): Table<Host> {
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
  const hosts = graph.map(hostnames, (read, { listener: key, name }, own) => {
    const listener = read(activeListeners, key);
    if (!listener || otherOwnerOf(name, listener, read, owners)) return undefined;
    if (!listener.isServing && (name !== listener.hostname || listener.protocol === "HTTPS"))
      return undefined;
    if (listener.protocol !== "HTTP" && listener.protocol !== "HTTPS")
      return buildL4Host(listener, name, read(attachedRoutes, own) ?? []);
    const inherited = broaderNames(name)
      .filter((broader) => covers(listener.hostname, broader))
      .flatMap((broader) => read(attachedRoutes, hostKey({ listener: key, name: broader })) ?? [])
      .filter(({ id }) => mayAnswerFor(name, id, listener, read, owners));
    return buildHttpHost(
      listener,
      name,
      read(attachedRoutes, own) ?? [],
      inherited,
      policyOf(read, listener.envoyListener.fleet),
    );
  });
  const sniChains = graph.map(graph.distinct(mergedGateways, misdirectedIn), (read, misdirected, key) => {
    const listener = read(activeListeners, key);
    return listener && buildSniChain(listener, misdirected);
  });
  return graph.merge(hosts, sniChains);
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
export function mayAnswerFor(
  name: string,
  object: ObjectId,
  { gatewayNamespace }: ActiveListener,
  read: Reader,
  { ownership }: HostnameOwners,
): boolean {
  return !refusalOnGateway(splitObjectId(object).namespace, gatewayNamespace, name, { read, ownership });
}
