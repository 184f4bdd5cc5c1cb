import { isWildcard, SHARD_HEADER, type TableSet } from "../../model/index.ts";
import { encode, type Message } from "../../proto/index.ts";
import { createResource, type Resource } from "../../proto/resource.ts";
import { awaitedFromAds, earlyMutation } from "../common.ts";

/*
 * Envoy reloads a route table as a whole, so the hosts of a listener are spread over 64 tables. Envoy must compute
 * the table from the Host before any filter runs, and only CEL's `matches` is available there. So each bit of the
 * shard's number is the parity of how many of the Host's characters are in one set. The sets spread numbered names
 * evenly. The dot is in no set, so a trailing dot does not matter.
 */
export const characterSets: readonly string[] = [
  "25789abdgjklmopqrsxy",
  "2359cdhijkprstuwyz",
  "1789cdefhklnprsvwx",
  "12678acfjkoqstvy",
  "012458abdhiklmnrtvxyz",
  "3469defjkmqsvwxyz",
];
const HOST_CHARACTERS = "-.0123456789abcdefghijklmnopqrstuvwxyz";

const allShards: readonly number[] = Array.from({ length: 2 ** characterSets.length }, (_, n) => n);

/** The names under a wildcard fall in every shard. */
export function shardsOf(hostName: string): readonly number[] {
  if (isWildcard(hostName)) return allShards;
  const bits = characterSets.map((set) => [...hostName].filter((letter) => set.includes(letter)).length % 2);
  return [bits.reduce((shard, bit, place) => shard + (bit << place), 0)];
}

/** The name of the route table, and of the scope and key that lead to it. */
export function shardName(tableSet: string, shard: number | string): string {
  return `${tableSet}/${shard}`;
}

/** The tables of a set that a host is in. */
export function tablesFor({ name, isSharded }: TableSet, hostName: string): string[] {
  return isSharded ? shardsOf(hostName).map((shard) => shardName(name, shard)) : [name];
}

/** Every wildcard host of a sharded set is in this table too, where a header selects it. */
export function wildcardTableName({ name }: TableSet): string {
  return shardName(name, "wildcards");
}

export const WILDCARD_HEADER = "x-bulkhead-wildcard";

/** An exact name. While a stub's own host is missing there, no broader wildcard may answer in its place. */
export function wildcardDomain(hostName: string): string {
  return hostName.replace("*", "any");
}

/** As `tablesFor`, with the table of wildcards. */
export function allTablesFor(tables: TableSet, hostName: string): string[] {
  const ofWildcards = tables.isSharded && isWildcard(hostName) ? [wildcardTableName(tables)] : [];
  return [...ofWildcards, ...tablesFor(tables, hostName)];
}

export function scope(name: string): Resource {
  const message = { name, route_configuration_name: name, key: { fragments: [{ string_key: name }] } };
  return createResource("scope", name, encode("envoy.config.route.v3.ScopedRouteConfiguration", message));
}

type ConnectionManager =
  Message<"envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager">;

/** The part of a connection manager that sends each request to its shard. */
export function shardedRouting(tableSet: string): ConnectionManager {
  const key = { key: SHARD_HEADER, value: shardName(tableSet, `%CEL(${shardExpression()})%`) };
  return {
    // Overwriting, so that a client cannot choose its table.
    early_header_mutation_extensions: [
      earlyMutation({ append: { header: key, append_action: "OVERWRITE_IF_EXISTS_OR_ADD" } }),
    ],
    scoped_routes: {
      name: "shards",
      scope_key_builder: { fragments: [{ header_value_extractor: { name: SHARD_HEADER, index: 0 } }] },
      rds_config_source: awaitedFromAds,
      scoped_rds: { scoped_rds_config_source: awaitedFromAds },
    },
  };
}

/** The scope key that Envoy computes for a Host, from the header value that `shardedRouting` sets. */
export function shardKeyFor(headerValue: string, hostName: string): string {
  return headerValue.replace(/%CEL\(.*\)%/, String(shardsOf(hostName)[0]));
}

function shardExpression(): string {
  const terms = characterSets.map((set, place) => {
    // The other characters are listed, because a negated class would exceed CEL's limit on the size of a regex.
    const others = `[${[...HOST_CHARACTERS].filter((letter) => !set.includes(letter)).join("")}]`;
    const hasEvenCount = `(?i)^(?:${others}|[${set}]${others}*[${set}])*(?::.*)?$`;
    return `(request.host.matches('${hasEvenCount}')?0:${1 << place})`;
  });
  return terms.join("+");
}
