import { ANY_HOST, type Listener, plainHttp, type TableSet } from "../model/index.ts";
import { createResource, type Resource, type ResourceName } from "../proto/resource.ts";
import type { EnvoySettings } from "./common.ts";
import { internalHeads, ownHead } from "./listeners/tls-shards.ts";
import { tableHead } from "./routes/route-table.ts";
import { allTablesFor, scope, WILDCARD_HEADER, wildcardTableName } from "./routes/shards.ts";

/** A listener, route table or scope that many hosts share, before any host has added its piece. */
export interface Frame extends ResourceName {
  readonly body: Buffer;
}

export function framesOf(listener: Listener, settings: EnvoySettings): Frame[] {
  const tables = listener.protocol === "http" ? tableFrames(plainHttp(listener.name).tables) : [];
  const heads = [[listener.name, ownHead(listener, settings)] as const, ...internalHeads(listener, settings)];
  return [...heads.map(([name, body]): Frame => ({ type: "listener", name, body })), ...tables];
}

export function tableFrames(tables: TableSet): Frame[] {
  const names = allTablesFor(tables, ANY_HOST);
  const headOf = (name: string): Buffer =>
    tableHead(name, name === wildcardTableName(tables) ? WILDCARD_HEADER : undefined);
  return [
    ...(tables.isSharded ? names.map(scope) : []),
    ...names.map((name): Frame => ({ type: "routes", name, body: headOf(name) })),
  ];
}

/** Protobuf merges concatenated messages, so no piece is ever encoded twice. */
export function assemble({ type, name, body }: Frame, pieces: readonly Buffer[]): Resource {
  return createResource(type, name, Buffer.concat([body, ...pieces]));
}
