import { ANY_HOST, type Host, type TableSet, type Upstream, upstreamsOfRoute } from "../model/index.ts";
import { type Resource, resourceKey } from "../proto/resource.ts";
import { clusterName } from "./clusters/cluster.ts";
import type { EnvoySettings } from "./common.ts";
import { settingsOf } from "./common.ts";
import { hostChain, listenerPiece } from "./listeners/listener.ts";
import type { UdpBackends } from "./listeners/udp-proxy.ts";
import { httpsTable, misdirected, tablePiece } from "./routes/route-table.ts";
import { tablesFor } from "./routes/shards.ts";
import { virtualHost } from "./routes/virtual-host.ts";
import { type SecretUse, secretsOfTermination } from "./secret.ts";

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
  /** With the names of their clusters. */
  readonly upstreams: readonly (readonly [string, Upstream])[];
}

/** What a host's translation depends on, besides the host. */
export interface HostContext {
  /** The TLS hosts under its wildcard. */
  readonly narrower: readonly string[];
  /** The `label` of the listener that has its filter chain. */
  readonly label: string;
}

export function translateHost(
  host: Host,
  { narrower, label }: HostContext,
  general: EnvoySettings,
): HostOutput {
  const { fleet, https, l4 } = host;
  const settings = settingsOf(fleet, general);
  if (l4?.transport === "udp") {
    const { listener, backends, lostWeight } = l4;
    return { fleet, pieces: [], secrets: [], upstreams: [], udp: { listener, backends, lostWeight } };
  }
  const upstreams = [
    ...host.routes.flatMap((route) => (route.verdict === "dropped" ? [] : upstreamsOfRoute(route))),
    ...(l4?.backends.map(({ upstream }) => upstream) ?? []),
  ];
  return {
    fleet,
    pieces: [
      ...routePieces(host, settings),
      ...misdirectedPieces(host),
      ...fallbackPieces(host, settings),
      ...chainPieces(host, label, settings),
    ],
    table: hasOwnTable(host) ? httpsTable(host, narrower, settings) : undefined,
    tables: https?.sharedChain?.tables,
    secrets: secretsOfTermination(https?.termination),
    upstreams: [...new Map(upstreams.map((upstream) => [clusterName(upstream), upstream]))],
  };
}

export function hasOwnTable({ https, l4 }: Host): boolean {
  return https?.termination !== undefined && !https.sharedChain && !l4;
}

function routePieces(host: Host, settings: EnvoySettings): Piece[] {
  if (!host.http) return [];
  const { tables, termination } = host.http;
  return inTables(
    tables,
    host.name,
    tablePiece(virtualHost(host, termination ? "https" : "http", tables, settings)),
  );
}

function fallbackPieces(host: Host, settings: EnvoySettings): Piece[] {
  const tables = host.fallback?.tables;
  return tables && hasOwnTable(host)
    ? inTables(tables, host.name, tablePiece(virtualHost(host, "https", tables, settings)))
    : [];
}

function misdirectedPieces({ https }: Host): Piece[] {
  const chain = https?.sharedChain;
  return chain?.misdirected.length ? inTables(chain.tables, ANY_HOST, misdirected(chain.misdirected)) : [];
}

function inTables(tables: TableSet, hostName: string, bytes: Buffer): Piece[] {
  return tablesFor(tables, hostName).map((name) => ({ of: resourceKey({ type: "routes", name }), bytes }));
}

function chainPieces(host: Host, label: string, settings: EnvoySettings): Piece[] {
  const node = host.https ?? host.l4;
  if (!node || node.verdict === "dropped" || host.l4?.verdict === "dropped") return [];
  const of = resourceKey({ type: "listener", name: node.listener });
  return [{ of, bytes: listenerPiece(hostChain(host, label, settings)) }];
}
