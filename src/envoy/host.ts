import { backendsOf, type Host, type Upstream } from "../model/index.ts";
import { type Resource, resourceKey } from "../proto/resource.ts";
import { clusterName } from "./cluster.ts";
import type { EnvoySettings } from "./common.ts";
import { listenerPiece, tlsChain } from "./listener.ts";
import { httpsTable, plainVirtualHost, tablePiece } from "./route-table.ts";
import { shardName, shardsOf } from "./shards.ts";

/** A host's share of a resource that many hosts make up. */
export interface Piece {
  /** The resource's key. */
  readonly of: string;
  readonly bytes: Buffer;
}

/** All that one host adds to its fleet. */
export interface HostOutput {
  readonly fleet: string;
  readonly pieces: readonly Piece[];
  /** Its HTTPS route table. */
  readonly table: Resource | undefined;
  readonly keyPair: string | undefined;
  /** With the names of their clusters. */
  readonly upstreams: readonly (readonly [string, Upstream])[];
}

export function translateHost(host: Host, narrower: readonly string[], settings: EnvoySettings): HostOutput {
  const termination = host.https?.termination;
  const routes = host.routes.filter((route) => route.verdict !== "dropped");
  const upstreams = routes.flatMap((route) => backendsOf(route.action).map((backend) => backend.upstream));
  return {
    fleet: host.fleet,
    pieces: [...plainPieces(host), ...chainPieces(host, settings)],
    table: termination && httpsTable(host, narrower),
    keyPair: termination?.keyPair,
    upstreams: [...new Map(upstreams.map((upstream) => [clusterName(upstream), upstream]))],
  };
}

function plainPieces(host: Host): Piece[] {
  if (!host.http) return [];
  const { listener } = host.http;
  const bytes = tablePiece(plainVirtualHost(host));
  return shardsOf(host.name).map((shard) => ({
    of: resourceKey({ type: "routes", name: shardName(listener, shard) }),
    bytes,
  }));
}

function chainPieces({ name, https }: Host, settings: EnvoySettings): Piece[] {
  if (!https || https.verdict === "dropped") return [];
  const of = resourceKey({ type: "listener", name: https.listener });
  return [{ of, bytes: listenerPiece(tlsChain(name, https, settings)) }];
}
