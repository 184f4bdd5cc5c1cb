import { Memo, type Steps } from "../incremental/index.ts";

import {
  ANY_HOST,
  type Host,
  inFleet,
  isWildcard,
  type Route,
  type TableSet,
  type Upstream,
  upstreamsOfRoute,
} from "../model/index.ts";
import { type Resource, resourceKey } from "../proto/resource.ts";
import { clusterName } from "./clusters/cluster.ts";
import type { EnvoySettings } from "./common.ts";
import { settingsOf } from "./common.ts";
import { hostChain, listenerPiece } from "./listeners/listener.ts";
import { listenerWithChain } from "./listeners/tls-shard-names.ts";
import type { UdpBackends } from "./listeners/udp-proxy.ts";
import { httpsTable, misdirected, tablePiece } from "./routes/route-table.ts";
import { tablesFor, wildcardTableName } from "./routes/shards.ts";
import { virtualHost, wildcardHosts } from "./routes/virtual-host.ts";
import { type SecretUse, secretsOfRoute, secretsOfTermination } from "./secret.ts";

/** One host's encoded part of a resource that many hosts share. */
export interface Piece {
  /** The resource's key. */
  readonly of: string;
  readonly bytes: Buffer;
}

/** All that one host adds to its fleet. */
export interface HostOutput {
  readonly fleet: string;
  readonly pieces: readonly Piece[];
  /** Its own HTTPS route table. */
  readonly table?: Resource | undefined;
  /** The shared route tables that its filter chain uses. */
  readonly tables?: TableSet | undefined;
  readonly udp?: UdpBackends | undefined;
  readonly secrets: readonly SecretUse[];
  /** One that several routes use is listed for each. */
  readonly upstreams: readonly KeyedUpstream[];
}

/** With the `fleetResourceKey` of its cluster. */
type KeyedUpstream = readonly [string, Upstream];

/** What a host's translation needs to know about other hosts. */
export interface Neighbours {
  /** The names under its wildcard that have a filter chain of their own. */
  readonly narrower: readonly string[];
  /** The shared route tables of the wildcards above it, in which its name must get 421. */
  readonly misdirectedIn: readonly TableSet[];
  /** Those of its routes' namespaces that follow internal redirects somewhere in these tables. */
  redirectingIn(tables: TableSet): ReadonlySet<string>;
  /** Whether these tables have so many hosts that a wildcard gets a stub in them. */
  hasManyHosts(tables: TableSet): boolean;
}

/** What a host's translation depends on, besides the host. */
export interface HostContext extends Neighbours {
  /** The `label` of the listener that has its filter chain. */
  readonly label: string;
}

export function* translateHost(
  host: Host,
  { label, ...neighbours }: HostContext,
  general: EnvoySettings,
): Steps<HostOutput> {
  const { fleet, https, l4 } = host;
  const settings = settingsOf(fleet, general);
  if (l4?.transport === "udp") {
    const { listener, backends, lostWeight } = l4;
    return { fleet, pieces: [], secrets: [], upstreams: [], udp: { listener, backends, lostWeight } };
  }
  return {
    fleet,
    pieces: [
      ...(yield* routePieces(host, neighbours, settings)),
      ...misdirectedPieces(host, neighbours),
      ...(yield* fallbackPieces(host, neighbours, settings)),
      ...chainPieces(host, label, settings),
    ],
    table: hasOwnTable(host) ? yield* httpsTable(host, neighbours.narrower, settings) : undefined,
    tables: https?.sharedChain?.tables,
    secrets: [
      ...secretsOfTermination(https?.termination),
      ...host.routes.filter(({ policy }) => policy.oidcSession).flatMap(secretsOfRoute),
    ],
    upstreams: yield* upstreamsOf(host),
  };
}

const upstreamsByRoute = new Memo<Route, readonly KeyedUpstream[]>();

function* upstreamsOf({ fleet, routes, l4 }: Host): Steps<KeyedUpstream[]> {
  const keyed = (upstream: Upstream): KeyedUpstream => [
    inFleet(fleet, resourceKey({ type: "cluster", name: clusterName(upstream) })),
    upstream,
  ];
  const byRoute = yield* upstreamsByRoute.mapInSteps(routes, fleet, (route) =>
    route.verdict === "dropped" ? [] : upstreamsOfRoute(route).map(keyed),
  );
  const upstreams: KeyedUpstream[] = [];
  for (const ofRoute of byRoute) for (const one of ofRoute) upstreams.push(one);
  return upstreams.concat(l4?.backends.map(({ upstream }) => keyed(upstream)) ?? []);
}

export function hasOwnTable({ https, l4 }: Host): boolean {
  return https?.termination !== undefined && !https.sharedChain && !l4;
}

function* routePieces(
  host: Host,
  { redirectingIn, hasManyHosts }: Neighbours,
  settings: EnvoySettings,
): Steps<Piece[]> {
  if (!host.http) return [];
  const { tables, termination } = host.http;
  const context = { host, scheme: termination ? "https" : "http", tables, settings } as const;
  if (!tables.isSharded || !isWildcard(host.name))
    return inTables(tables, host.name, tablePiece(yield* virtualHost(context, redirectingIn(tables))));
  const { inOwnTable, inShards } = yield* wildcardHosts(context, redirectingIn(tables), hasManyHosts(tables));
  return [
    { of: resourceKey({ type: "routes", name: wildcardTableName(tables) }), bytes: tablePiece(inOwnTable) },
    ...inTables(tables, host.name, tablePiece(inShards)),
  ];
}

function* fallbackPieces(host: Host, { redirectingIn }: Neighbours, settings: EnvoySettings): Steps<Piece[]> {
  const tables = host.fallback?.tables;
  if (!tables || !(hasOwnTable(host) || (host.fallback?.termination && !host.https && !host.l4))) return [];
  const context = { host, scheme: "https", tables, settings } as const;
  return inTables(tables, host.name, tablePiece(yield* virtualHost(context, redirectingIn(tables))));
}

function misdirectedPieces({ name, https }: Host, { misdirectedIn }: Neighbours): Piece[] {
  const chain = https?.sharedChain;
  return [
    ...(chain?.misdirected.length ? inTables(chain.tables, ANY_HOST, misdirected(chain.misdirected)) : []),
    ...misdirectedIn.flatMap((tables) => inTables(tables, name, misdirected([name]))),
  ];
}

function inTables(tables: TableSet, hostName: string, bytes: Buffer): Piece[] {
  return tablesFor(tables, hostName).map((name) => ({ of: resourceKey({ type: "routes", name }), bytes }));
}

/** The listener on which the host has a filter chain, if it has one. */
export function chainListenerOf({ https, l4 }: Host): string | undefined {
  const node = https ?? l4;
  return node?.verdict === "dropped" || l4?.verdict === "dropped" ? undefined : node?.listener;
}

function chainPieces(host: Host, label: string, settings: EnvoySettings): Piece[] {
  const listener = chainListenerOf(host);
  if (!listener) return [];
  const name = host.l4?.transport === "tcp" ? listener : listenerWithChain(listener, host.name, settings);
  const of = resourceKey({ type: "listener", name });
  return [{ of, bytes: listenerPiece(hostChain(host, label, settings)) }];
}
