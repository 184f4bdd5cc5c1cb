/* What a host's translation must know about the other hosts of its fleet. Each host reads only a few keys. */
import { type Graph, type Table, Tally } from "../incremental/index.ts";
import { broaderNames, type Host, inFleet, isWildcard, type TableSet } from "../model/index.ts";
import type { EnvoySettings } from "./common.ts";
import { chainListenerOf, hasOwnTable, type Neighbours } from "./host.ts";
import { namespaceOfRoute, redirectingNamespaces } from "./routes/redirect-targets.ts";
import { MIN_HOSTS_FOR_STUBS } from "./routes/wildcard-stub.ts";

export type Lookup = <V>(table: Table<V>, key: string) => V | undefined;

const namespaces = new Tally(namespaceOfRoute);

export function defineNeighbours(
  graph: Graph,
  hosts: Table<Host>,
  settings: EnvoySettings,
): (host: Host, look: Lookup) => Neighbours {
  const overlapsOf = defineOverlaps(graph, hosts, settings);
  const redirecting = graph.distinct(hosts, (host) =>
    [...redirectingNamespaces(host)].flatMap((namespace) =>
      sharedTablesOf(host).map(({ name }) => [keyIn(host, name, namespace), true] as const),
    ),
  );
  const counts = graph.count(hosts, (host) => (host.http ? [keyIn(host, host.http.tables.name, "")] : []));
  const withManyHosts = graph.map(counts, (_read, count) => count >= MIN_HOSTS_FOR_STUBS);
  return (host, look) => ({
    ...overlapsOf(host, look),
    hasManyHosts: ({ name }) => look(withManyHosts, keyIn(host, name, "")) ?? false,
    redirectingIn: ({ name }) =>
      new Set(
        [...namespaces.of(host.routes).keys()].filter((namespace) =>
          look(redirecting, keyIn(host, name, namespace)),
        ),
      ),
  });
}

function sharedTablesOf({ http, fallback }: Host): TableSet[] {
  return [http, fallback].flatMap((one) => one?.tables ?? []);
}

/** `place` is a listener or a set of route tables. */
function keyIn({ fleet }: Pick<Host, "fleet">, place: string, name: string): string {
  return inFleet(fleet, `${place} ${name}`);
}

/** The filter chain of a wildcard, whose routes would also match the names that have a narrower chain. */
interface WildcardChain {
  readonly key: string;
  readonly hasOwnTable: boolean;
  readonly sharedTables: readonly TableSet[];
}

function defineOverlaps(
  graph: Graph,
  hosts: Table<Host>,
  settings: EnvoySettings,
): (host: Host, look: Lookup) => Pick<Neighbours, "narrower" | "misdirectedIn"> {
  const wildcards = graph.distinct(hosts, (host): [string, WildcardChain][] => {
    const listener = isWildcard(host.name) && chainListenerOf(host);
    if (!listener) return [];
    const key = keyIn(host, listener, host.name);
    // The fallback certificate's own chain answers 421 for every name that it does not serve.
    const chain = host.https?.sharedChain;
    const sharedTables = [
      chain && !chain.misdirected.includes(host.name) ? chain.tables : [],
      host.fallback?.tables ?? [],
    ].flat();
    return [[key, { key, hasOwnTable: hasOwnTable(host), sharedTables }]];
  });
  const wildcardsOver = (host: Host, look: Lookup): WildcardChain[] => {
    const listener = chainListenerOf(host);
    if (!listener) return [];
    return broaderNames(host.name).flatMap((name) => look(wildcards, keyIn(host, listener, name)) ?? []);
  };
  const underOwnTables = graph.map(hosts, (read, host) => {
    const entries = wildcardsOver(host, read).flatMap(({ key, hasOwnTable: isOwn }) =>
      isOwn ? [[key, host.name] as const] : [],
    );
    return entries.length > 0 ? entries : undefined;
  });
  const narrower = graph.group(underOwnTables, (entries) => entries);
  // Envoy rejects a table that has a domain twice. The tables of plain HTTP are named after their listener.
  const httpsDomains = graph.distinct(hosts, (host) =>
    sharedTablesOf(host).flatMap(({ name }) =>
      name === host.http?.listener ? [] : [[keyIn(host, name, host.name), true] as const],
    ),
  );
  const aboveHttpOnly = settings.servesIngressNginx ? defineWildcardsAboveHttpOnly(graph, hosts) : () => [];
  return (host, look) => {
    const listener = isWildcard(host.name) && chainListenerOf(host);
    const broader = [
      ...wildcardsOver(host, look).flatMap(({ sharedTables }) => sharedTables),
      ...aboveHttpOnly(host, look),
    ];
    return {
      narrower: (listener && look(narrower, keyIn(host, listener, host.name))) || [],
      misdirectedIn: [...new Map(broader.map((tables) => [tables.name, tables])).values()].filter(
        ({ name }) =>
          name !== host.https?.sharedChain?.tables.name && !look(httpsDomains, keyIn(host, name, host.name)),
      ),
    };
  };
}

/** A wildcard behind the default certificate must not answer on HTTPS for a name that is served only on plain HTTP. */
function defineWildcardsAboveHttpOnly(
  graph: Graph,
  hosts: Table<Host>,
): (host: Host, look: Lookup) => TableSet[] {
  const wildcards = graph.distinct(hosts, ({ fleet, name, fallback }) =>
    isWildcard(name) && fallback?.termination ? [[inFleet(fleet, name), fallback.tables] as const] : [],
  );
  // A filter chain adds the name's 421 itself, and a placeholder may have one beside the host.
  const withChain = graph.distinct(hosts, (host) =>
    chainListenerOf(host) ? [[inFleet(host.fleet, host.name), true] as const] : [],
  );
  return ({ fleet, name, http, fallback, reservedFor }, look) =>
    !http || fallback || reservedFor || look(withChain, inFleet(fleet, name))
      ? []
      : broaderNames(name).flatMap((wildcard) => look(wildcards, inFleet(fleet, wildcard)) ?? []);
}
