/*
 * Which internal listener has a name's filter chain, under `listener.tls-shards`. Envoy picks a shard by ring hash of the SNI,
 * and this is our copy of that ring.
 */
import { isWildcard, type Listener } from "../../model/index.ts";
import { internalName } from "../../proto/resource.ts";
import type { EnvoySettings } from "../common.ts";
import { xxHash64 } from "./xxhash.ts";

export const POINTS_PER_SHARD = 16;

/** Those behind port 443, on the shared Envoys and on a Gateway's own. */
const MAIN_LISTENERS: readonly string[] = ["ingress_https", "tcp-10443"];

/** A shard costs memory even while it is empty, and whoever may write a ListenerSet can add ports. */
const MAX_SHARDS_ON_OTHER_PORTS = 16;

/** The shards of one TLS listener. */
export interface TlsShards {
  readonly listener: Listener["name"];
  /** A power of two. With any other number, rounding in Envoy could give a shard one point more or less than here. */
  readonly count: number;
}

export function tlsShardsOf(listener: Listener["name"], { tlsShards }: EnvoySettings): TlsShards | undefined {
  if (tlsShards === 0) return undefined;
  const count = MAIN_LISTENERS.includes(listener)
    ? tlsShards
    : Math.min(tlsShards, MAX_SHARDS_ON_OTHER_PORTS);
  return { listener, count };
}

/** Names have the count in them, so that the shards for a new count are ready before any connection is sent there. */
export function ringName({ listener, count }: TlsShards): string {
  return internalName(listener, String(count));
}

export function tlsShardName(shards: TlsShards, shard: number): string {
  return `${ringName(shards)}/${shard}`;
}

/** The names under a wildcard hash to any shard, so wildcards have a listener of their own, behind all shards. */
export function wildcardsName(shards: TlsShards): string {
  return `${ringName(shards)}/wildcards`;
}

export function tlsShardNames(shards: TlsShards): string[] {
  return Array.from({ length: shards.count }, (_, shard) => tlsShardName(shards, shard));
}

/** The listener that has the filter chain for a host name: `listener` itself, unless it is sharded. */
export function listenerWithChain(listener: Listener["name"], name: string, settings: EnvoySettings): string {
  const shards = tlsShardsOf(listener, settings);
  if (!shards) return listener;
  return isWildcard(name) ? wildcardsName(shards) : tlsShardName(shards, shardFor(name, shards.count));
}

/** A name belongs to the first point at or after its hash, and past the last point to the first. */
export function shardFor(name: string, count: number): number {
  const { hashes, shards } = ringOf(count);
  const hash = xxHash64(name);
  let [low, high] = [0, hashes.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((hashes[middle] ?? 0n) < hash) low = middle + 1;
    else high = middle;
  }
  return shards[low % shards.length] ?? 0;
}

/** Its points, sorted by their hashes. */
interface Ring {
  readonly hashes: BigUint64Array;
  readonly shards: Uint16Array;
}

const rings = new Map<number, Ring>();

export function ringOf(count: number): Ring {
  const known = rings.get(count);
  if (known) return known;
  const points = Array.from({ length: count * POINTS_PER_SHARD }, (_, point) => {
    const shard = Math.floor(point / POINTS_PER_SHARD);
    return { shard, hash: xxHash64(`${shard}_${point % POINTS_PER_SHARD}`) };
  }).sort((a, b) => (a.hash < b.hash ? -1 : 1));
  const ring = {
    hashes: BigUint64Array.from(points, ({ hash }) => hash),
    shards: Uint16Array.from(points, ({ shard }) => shard),
  };
  rings.set(count, ring);
  return ring;
}
