import type { Listener } from "../model/index.ts";
import { createResource, type Resource, type ResourceName } from "../proto/resource.ts";
import type { EnvoySettings } from "./common.ts";
import { listenerHead } from "./listener.ts";
import { tableHead } from "./route-table.ts";
import { allShards, scope, shardName } from "./shards.ts";

/** A resource that exists for a listener's sake, before any host has added its piece. */
export interface Frame extends ResourceName {
  readonly body: Buffer;
}

export function framesOf(listener: Listener, settings: EnvoySettings): Frame[] {
  const shards =
    listener.protocol === "http" ? allShards.map((shard) => shardName(listener.name, shard)) : [];
  return [
    { type: "listener", name: listener.name, body: listenerHead(listener, settings) },
    ...shards.map(scope),
    ...shards.map((name): Frame => ({ type: "routes", name, body: tableHead(name) })),
  ];
}

/** Protobuf merges messages that follow one another, so no piece is ever encoded twice. */
export function assemble({ type, name, body }: Frame, pieces: readonly Buffer[]): Resource {
  return createResource(type, name, Buffer.concat([body, ...pieces]));
}
