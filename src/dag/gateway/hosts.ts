import type { Graph, Reader, Table } from "../../incremental/index.ts";
import { ANY_HOST, type Host } from "../../model/index.ts";
import type { HostPolicy } from "../policy/merge.ts";
import { type ActiveListener, misdirectedIn } from "./active-listeners.ts";
import { claimsOf, hostKey, seatsOf } from "./attached-routes.ts";
import type { AttachedHostname } from "./attachment.ts";
import { coveringNames, covers } from "./hostnames.ts";
import { buildFront, buildHttpHost } from "./http-host.ts";
import { buildStreamHost } from "./l4-host.ts";
import { type MergedGateway, sectionKey } from "./merged-gateway.ts";
import { isShared } from "./ports.ts";
import type { CompiledRoute } from "./route.ts";

type Site = Pick<AttachedHostname, "section" | "name">;

export interface Grounds {
  readonly sections: Table<ActiveListener>;
  /** The HTTPProxy that has a host, if one does. */
  proxyHolding(read: Reader, name: string): string | undefined;
}

export function defineHosts(
  graph: Graph,
  layouts: Table<MergedGateway>,
  routes: Table<CompiledRoute>,
  grounds: Grounds,
  policyOf: (read: Reader, fleet: string) => HostPolicy,
): Table<Host> {
  const { sections } = grounds;
  const filed = ({ section, name }: Site): [string, Site] => [hostKey({ section, name }), { section, name }];
  // A listener has its own name even with no route, or a broader listener would answer for it.
  const sites = graph.merge(
    graph.distinct(sections, ({ key, hostname }) => [filed({ section: key, name: hostname })]),
    graph.distinct(routes, (route) => seatsOf(route).map(filed)),
  );
  const claims = graph.group(routes, claimsOf);
  const hosts = graph.map(sites, (read, { section: key, name }, own) => {
    const section = read(sections, key);
    if (!section || whoElseHas(name, section, read, grounds)) return undefined;
    if (!section.isServing && (name !== section.hostname || section.protocol === "HTTPS")) return undefined;
    if (section.protocol !== "HTTP" && section.protocol !== "HTTPS")
      return buildStreamHost(section, name, read(claims, own) ?? []);
    const inherited = broaderNames(name, section).flatMap(
      (broader) => read(claims, hostKey({ section: key, name: broader })) ?? [],
    );
    return buildHttpHost(
      section,
      name,
      read(claims, own) ?? [],
      inherited,
      policyOf(read, section.socket.fleet),
    );
  });
  const fronts = graph.map(graph.distinct(layouts, misdirectedIn), (read, misdirected, key) => {
    const section = read(sections, key);
    return section && buildFront(section, misdirected);
  });
  return graph.merge(hosts, fronts);
}

/** In words: the narrower listener or the HTTPProxy that keeps a name from this listener. */
export function whoElseHas(
  name: string,
  section: ActiveListener,
  read: Reader,
  { sections, proxyHolding }: Grounds,
): string | undefined {
  const narrower = coveringNames(name).filter(
    (other) => other !== section.hostname && covers(section.hostname, other),
  );
  const taken = narrower.find((other) => read(sections, sectionKey(section.socket, other)));
  if (taken) return `the listener for ${taken}`;
  const proxy = isShared(section.socket) && name !== ANY_HOST && proxyHolding(read, name);
  return proxy ? `HTTPProxy ${proxy}` : undefined;
}

function broaderNames(name: string, { hostname }: ActiveListener): string[] {
  return coveringNames(name).filter((other) => other !== name && covers(hostname, other));
}
