import { finish, type Graph, type Reader, type Steps, type Table } from "../incremental/index.ts";
import {
  type CrashListener,
  type Host,
  inFleet,
  listenerKeyOf,
  type Model,
  SYSTEM_CA,
  splitFleetKey,
} from "../model/index.ts";
import { type Resource, type ResourceName, resourceKey } from "../proto/resource.ts";
import { cluster } from "./clusters/cluster.ts";
import { endpointSet } from "./clusters/endpoints.ts";
import { type EnvoySettings, settingsOn } from "./common.ts";
import { type ContainedOutput, translateContained } from "./crash-containment.ts";
import { translateHost } from "./host.ts";
import { adminListeners } from "./listeners/admin.ts";
import { tlsShardClusters } from "./listeners/tls-shards.ts";
import { type UdpBackends, udpCluster, udpClusterName, udpEndpoints } from "./listeners/udp-proxy.ts";
import { defineNeighbours, type Lookup } from "./neighbours.ts";
import { runtimeLayer } from "./runtime.ts";
import { caSecret, genericSecret, keyPairSecret, type SecretUse, secretsOfUpstream } from "./secret.ts";
import { assemble, type Frame, framesOf, tableFrames } from "./shared-resources.ts";

export interface HostPiece {
  /** The host's key. */
  readonly host: string;
  readonly bytes: Buffer;
}

/** The model as Envoy resources. Hosts are keyed as in the model, and resources by `fleetResourceKey`. */
export interface Translation {
  readonly outputs: Table<ContainedOutput>;
  readonly frames: Table<Frame>;
  readonly pieces: Table<readonly HostPiece[]>;
  /** No key is in two of these. */
  readonly resources: readonly Table<Resource>[];
  /** Translates a changed copy of a host, as `outputs` does the host itself. For use between rebuilds. */
  variant(host: Host, settings: EnvoySettings): ContainedOutput;
  /** The same, with its routes in each of its tables, whatever part of them it has. */
  forTrial(host: Host, settings: EnvoySettings): ContainedOutput;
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
  const neighboursOf = defineNeighbours(graph, model.hosts, settings);
  const translate = (
    host: Host,
    look: Lookup,
    under: EnvoySettings,
    isTrial = false,
  ): Steps<ContainedOutput> => {
    const listener = look(model.listeners, listenerKeyOf(host));
    const context = {
      ...neighboursOf(host, look),
      ...(isTrial && { hasManyHosts: () => false }),
      label: listener?.label ?? "",
    };
    return translateContained(
      host,
      (candidate) => translateHost(candidate, context, settingsOn(listener, under)),
      onCrash,
    );
  };
  const outputs = graph.mapInSteps(model.hosts, (read, host) => translate(host, read, settings));
  const peek: Lookup = (table, key) => table.get(key);
  const variant: Translation["variant"] = (host, under) => finish(translate(host, peek, under));
  const forTrial: Translation["forTrial"] = (host, under) => finish(translate(host, peek, under, true));

  const tableSets = graph.distinct(outputs, ({ fleet, tables }) =>
    tables ? [[inFleet(fleet, tables.name), { fleet, tables }]] : [],
  );
  const frames = graph.merge(
    graph.distinct(model.listeners, (listener) => byKey(listener.fleet, framesOf(listener, settings))),
    graph.distinct(tableSets, ({ fleet, tables }) => byKey(fleet, tableFrames(tables))),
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
    ...defineUdpResources(graph, model, outputs, settings),
    assembled,
    httpsTables,
    graph.distinct(model.listeners, (listener) =>
      byKey(listener.fleet, tlsShardClusters(listener, settings)),
    ),
    defineRuntimeLayers(graph, model, settings),
    graph.distinct(model.fleets, (_exists, fleet) => byKey(fleet, adminListeners(fleet, settings))),
  ];
  return { outputs, frames, pieces, resources, variant, forTrial };
}

function defineRuntimeLayers(graph: Graph, model: Model, settings: EnvoySettings): Table<Resource> {
  const listeners = graph.group(model.listeners, ({ fleet, name }) => [[fleet, name]]);
  const layers = graph.map(model.fleets, (read, _exists, fleet) =>
    runtimeLayer(read(listeners, fleet) ?? [], settings),
  );
  return graph.distinct(layers, (layer, fleet) => byKey(fleet, [layer]));
}

function byKey<Named extends ResourceName>(fleet: string, items: readonly Named[]): [string, Named][] {
  return items.map((item) => [fleetResourceKey(fleet, item), item]);
}

function defineUpstreamResources(
  graph: Graph,
  model: Model,
  outputs: Table<ContainedOutput>,
  settings: EnvoySettings,
): Table<Resource>[] {
  const upstreams = graph.distinct(outputs, (output) => output.upstreams);
  const endpointKeys = graph.distinct(upstreams, ({ endpoints, dns }, key) =>
    dns
      ? []
      : [[fleetResourceKey(splitFleetKey(key).fleet, { type: "endpoints", name: endpoints }), endpoints]],
  );
  const secretUses = graph.merge(
    graph.distinct(outputs, ({ fleet, secrets }) => byKey(fleet, secrets)),
    graph.distinct(upstreams, ({ tls }, key) => byKey(splitFleetKey(key).fleet, secretsOfUpstream(tls))),
  );
  return [
    graph.map(upstreams, (_read, upstream) => cluster(upstream, settings)),
    graph.map(endpointKeys, (read, name) => endpointSet(name, read(model.endpoints, name) ?? [])),
    graph.map(secretUses, (read, use) => secretFor(use, model, read)),
  ];
}

function secretFor({ name, key, kind }: SecretUse, model: Model, read: Reader): Resource | undefined {
  if (kind === "generic") {
    const value = read(model.genericSecrets, key);
    return value === undefined ? undefined : genericSecret(name, value);
  }
  if (kind === "keyPair") {
    const keyPair = read(model.keyPairs, key);
    return keyPair && keyPairSecret(name, keyPair);
  }
  if (key === SYSTEM_CA) return caSecret(name, undefined);
  const bundle = read(model.caBundles, key);
  return bundle === undefined ? undefined : caSecret(name, bundle);
}

function defineUdpResources(
  graph: Graph,
  model: Model,
  outputs: Table<ContainedOutput>,
  settings: EnvoySettings,
): Table<Resource>[] {
  const udpBackends = (type: ResourceName["type"]): Table<UdpBackends> =>
    graph.distinct(outputs, ({ fleet, udp }) =>
      udp ? [[fleetResourceKey(fleet, { type, name: udpClusterName(udp.listener) }), udp]] : [],
    );
  return [
    graph.map(udpBackends("cluster"), (_read, udp) => udpCluster(udp, settings)),
    graph.map(udpBackends("endpoints"), (read, udp) =>
      udpEndpoints(udp, (key) => read(model.endpoints, key) ?? []),
    ),
  ];
}
