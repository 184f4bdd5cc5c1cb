import type { Graph, Table } from "../incremental/index.ts";
import {
  type CrashListener,
  DEFAULT_FLEET,
  type Host,
  inFleet,
  isWildcard,
  type Model,
  splitFleetKey,
  type Upstream,
} from "../model/index.ts";
import { type Resource, type ResourceName, resourceKey } from "../proto/resource.ts";
import { adminListeners } from "./admin-listeners.ts";
import { cluster } from "./cluster.ts";
import type { EnvoySettings } from "./common.ts";
import { type GuardedOutput, translateGuarded } from "./crash-guard.ts";
import { endpointSet } from "./endpoints.ts";
import { assemble, type Frame, framesOf } from "./frames.ts";
import { translateHost } from "./host.ts";
import { authorityName, authoritySecret, keyPairName, keyPairSecret } from "./secret.ts";

export interface HostPiece {
  /** The host's key. */
  readonly host: string;
  readonly bytes: Buffer;
}

/** The model as Envoy resources. Hosts go by their key in the model, and resources by `fleetResourceKey`. */
export interface Translation {
  readonly outputs: Table<GuardedOutput>;
  readonly frames: Table<Frame>;
  readonly pieces: Table<readonly HostPiece[]>;
  /** No key is in two of these. */
  readonly resources: readonly Table<Resource>[];
  /** Translates a variant of a host, as `outputs` does the host itself. For use between waves. */
  variant(host: Host, settings: EnvoySettings): GuardedOutput;
}

export function fleetResourceKey(fleet: string, name: ResourceName): string {
  return inFleet(fleet, resourceKey(name));
}

/** Pure, like the DAG, and never sees a Kubernetes object. */
export function defineTranslation(
  graph: Graph,
  model: Model,
  settings: EnvoySettings,
  onCrash: CrashListener,
): Translation {
  const namesUnderWildcard = defineNamesUnderWildcard(graph, model.hosts);
  const translate = (
    host: Host,
    narrower: readonly string[] | undefined,
    under: EnvoySettings,
  ): GuardedOutput =>
    translateGuarded(host, (candidate) => translateHost(candidate, narrower ?? [], under), onCrash);
  const outputs = graph.map(model.hosts, (read, host, key) =>
    translate(
      host,
      host.https && isWildcard(host.name) ? read(namesUnderWildcard, key) : undefined,
      settings,
    ),
  );
  const variant: Translation["variant"] = (host, under) =>
    translate(host, namesUnderWildcard.get(inFleet(host.fleet, host.name)), under);

  const frames = graph.distinct(model.listeners, (listener) =>
    framesOf(listener, settings).map((frame) => [fleetResourceKey(listener.fleet, frame), frame] as const),
  );
  const pieces = graph.group(outputs, (output, host) =>
    output.pieces.map(({ of, bytes }) => [inFleet(output.fleet, of), { host, bytes }] as const),
  );
  const assembled = graph.map(frames, (read, frame, key) =>
    assemble(frame, read(pieces, key)?.map((piece) => piece.bytes) ?? []),
  );
  const httpsTables = graph.distinct(outputs, ({ fleet, table }) =>
    table ? [[fleetResourceKey(fleet, table), table]] : [],
  );
  const resources = [
    ...defineUpstreamResources(graph, model, outputs, settings),
    defineKeyPairs(graph, model, outputs),
    assembled,
    httpsTables,
    defineAdminListeners(graph, settings),
  ];
  return { outputs, frames, pieces, resources, variant };
}

function defineAdminListeners(graph: Graph, settings: EnvoySettings): Table<Resource> {
  const listeners = graph.input<Resource>();
  for (const listener of adminListeners(settings))
    listeners.set(fleetResourceKey(DEFAULT_FLEET, listener), listener);
  return listeners;
}

/** The TLS hosts that lie one label under a name, by the key that a wildcard there would have. */
function defineNamesUnderWildcard(graph: Graph, hosts: Table<Host>): Table<readonly string[]> {
  const exactNames = graph.map(hosts, (_read, { fleet, name, https }) =>
    https && !isWildcard(name) && name.includes(".") ? { fleet, name } : undefined,
  );
  return graph.group(exactNames, ({ fleet, name }) => [
    [inFleet(fleet, `*${name.slice(name.indexOf("."))}`), name],
  ]);
}

function defineUpstreamResources(
  graph: Graph,
  model: Model,
  outputs: Table<GuardedOutput>,
  settings: EnvoySettings,
): Table<Resource>[] {
  const upstreams = graph.distinct(outputs, ({ fleet, upstreams }) =>
    upstreams.map(
      ([name, upstream]) => [fleetResourceKey(fleet, { type: "cluster", name }), upstream] as const,
    ),
  );
  const beside = (clusterKey: string, name: ResourceName): string =>
    fleetResourceKey(splitFleetKey(clusterKey).fleet, name);
  const endpointKeys = graph.distinct(upstreams, ({ endpoints }, key) => [
    [beside(key, { type: "endpoints", name: endpoints }), endpoints],
  ]);
  const authorityKeys = graph.distinct(upstreams, ({ tls }: Upstream, key) => {
    const authority = tls?.validation?.authority;
    return authority ? [[beside(key, { type: "secret", name: authorityName(authority) }), authority]] : [];
  });
  return [
    graph.map(upstreams, (_read, upstream) => cluster(upstream, settings)),
    graph.map(endpointKeys, (read, name) => endpointSet(name, read(model.endpoints, name) ?? [])),
    graph.map(authorityKeys, (read, secret) => {
      const bundle = read(model.authorities, secret);
      return bundle === undefined ? undefined : authoritySecret(authorityName(secret), bundle);
    }),
  ];
}

function defineKeyPairs(graph: Graph, model: Model, outputs: Table<GuardedOutput>): Table<Resource> {
  const secretKeys = graph.distinct(outputs, ({ fleet, keyPair }) =>
    keyPair ? [[fleetResourceKey(fleet, { type: "secret", name: keyPairName(keyPair) }), keyPair]] : [],
  );
  return graph.map(secretKeys, (read, secret) => {
    const keyPair = read(model.keyPairs, secret);
    return keyPair && keyPairSecret(keyPairName(secret), keyPair);
  });
}
