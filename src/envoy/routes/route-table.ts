import type { Steps } from "../../incremental/index.ts";
import { ANY_HOST, type Host, SHARD_HEADER } from "../../model/index.ts";
import { embed, encode, fieldNumber, type Message } from "../../proto/index.ts";
import { createResource, type Resource } from "../../proto/resource.ts";
import type { EnvoySettings } from "../common.ts";
import { repeatSafeMethods } from "../filters/retry.ts";
import { redirectingNamespaces } from "./redirect-targets.ts";
import { virtualHost } from "./virtual-host.ts";

const TABLE = "envoy.config.route.v3.RouteConfiguration";
export type VirtualHost = Message<"envoy.config.route.v3.VirtualHost">;

export function httpsTableName(hostName: string): string {
  return `https/${hostName}`;
}

/** The host that a table belongs to, if it is one host's alone. */
export function httpsTableHost(tableName: string): string | undefined {
  const prefix = httpsTableName("");
  return tableName.startsWith(prefix) ? tableName.slice(prefix.length) : undefined;
}

/** A table without hosts. Appending a `tablePiece` to these bytes adds one. `hostHeader` selects the host in place of `:authority`. */
export function tableHead(name: string, hostHeader?: string): Buffer {
  return encode(TABLE, {
    name,
    vhost_header: hostHeader,
    ignore_port_in_host_matching: true,
    request_headers_to_add: [
      { header: { key: "x-request-start", value: "t=%START_TIME(%s.%3f)%" } },
      repeatSafeMethods,
    ],
    request_headers_to_remove: hostHeader ? [SHARD_HEADER, hostHeader] : [SHARD_HEADER],
  });
}

/** Takes a virtual host, or its bytes. */
export function tablePiece(host: VirtualHost | Buffer): Buffer {
  const bytes = Buffer.isBuffer(host) ? host : encode("envoy.config.route.v3.VirtualHost", host);
  return embed(fieldNumber(TABLE, "virtual_hosts"), bytes);
}

/**
 * The route table of one TLS host. `narrower` are the names under a wildcard that have their own filter chains.
 * They get 421 here, since they would otherwise bypass their own TLS settings.
 */
export function* httpsTable(
  host: Host,
  narrower: readonly string[],
  settings: EnvoySettings,
): Steps<Resource> {
  const name = httpsTableName(host.name);
  // Only the host's own filter chain has its JWT providers and authorization server.
  const context = { host, scheme: "https", tables: undefined, settings, ...host.https?.chainPolicy } as const;
  const pieces = [
    tableHead(name),
    tablePiece(yield* virtualHost(context, redirectingNamespaces(host))),
    misdirected([ANY_HOST, ...narrower]),
  ];
  return createResource("routes", name, Buffer.concat(pieces));
}

/** For a deleted table that draining connections still use. Every request gets 421. */
export function closedTable(name: string): Resource {
  return createResource("routes", name, Buffer.concat([tableHead(name), misdirected([ANY_HOST])]));
}

export function misdirected(names: readonly string[]): Buffer {
  return tablePiece({
    name: "misdirected",
    domains: [...names],
    routes: [{ match: { prefix: "/" }, direct_response: { status: 421 } }],
  });
}
