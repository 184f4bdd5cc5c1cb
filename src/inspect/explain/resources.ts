import { dequal } from "dequal";
import { fieldsOf } from "../../api/lenient.ts";
import { defineTranslation, fleetResourceKey, type Translation } from "../../envoy/index.ts";
import { Graph, type Table } from "../../incremental/index.ts";
import {
  applyHolds,
  type Host,
  inFleet,
  type Listener,
  splitFleetKey,
  type Upstream,
} from "../../model/index.ts";
import { decode, type Message, typeUrl } from "../../proto/index.ts";
import { type ResourceName, type ResourceType, resourceKey, resourceMessages } from "../../proto/resource.ts";
import type { View } from "../view.ts";

/** The xDS resources that Envoy gets for one listener, translated from only the given hosts. */
export class Resources {
  private static readonly latest = new WeakMap<Listener, Resources>();
  private readonly translation: Translation;

  /** Consecutive requests to the same hosts share one translation. */
  static of(listener: Listener, hosts: ReadonlyMap<string, Host>, view: View): Resources {
    const last = Resources.latest.get(listener);
    const resources = last && dequal(last.hosts, hosts) ? last : new Resources(listener, hosts, view);
    Resources.latest.set(listener, resources);
    return resources;
  }

  private constructor(
    private readonly listener: Listener,
    private readonly hosts: ReadonlyMap<string, Host>,
    readonly view: View,
  ) {
    const graph = new Graph();
    const tableOf = <Value>(entries: Iterable<[string, Value]> = []): Table<Value> => {
      const input = graph.input<Value>();
      for (const [key, value] of entries) input.set(key, value);
      return input;
    };
    const none = tableOf<never>();
    const secrets = { keyPairs: none, caBundles: none, genericSecrets: none };
    const unused = { fleets: none, endpoints: none, hasEndpoints: none, ...secrets };
    const listeners = tableOf([[inFleet(listener.fleet, listener.name), listener]]);
    const model = { ...unused, envoyLocations: none, listeners, hosts: tableOf(hosts) };
    // TLS shards only spread the same filter chains over more listeners, and a name selects the same chain.
    const settings = { ...view.settings.envoy, tlsShards: 0 };
    // A node that crashes the translation is held, as in `serve`, and so is part of the answer.
    this.translation = defineTranslation(graph, model, settings, () => {});
    graph.settle();
  }

  get<Type extends ResourceType>(type: Type, name = ""): Message<(typeof resourceMessages)[Type]> {
    const key = fleetResourceKey(this.listener.fleet, { type, name });
    const resource = this.translation.resources.find((table) => table.get(key))?.get(key);
    if (!resource) throw new Error(`the translation has no ${key}`);
    return decode(resourceMessages[type], resource.body);
  }

  /** The hosts that contribute to a listener or a route table. */
  hostsIn(resource: ResourceName): Host[] {
    const key = resourceKey(resource);
    return [...this.hosts].flatMap(([hostKey, host]) => {
      const { pieces = [], table, crashes } = this.translation.outputs.get(hostKey) ?? {};
      const contributes = pieces.some(({ of }) => of === key) || (table && resourceKey(table) === key);
      return contributes ? applyHolds(host, crashes) : [];
    });
  }

  upstreamOf(cluster: string | undefined): Upstream | undefined {
    const all = [...this.translation.outputs.entries()].flatMap(([, { upstreams }]) => upstreams);
    const wanted = cluster && resourceKey({ type: "cluster", name: cluster });
    return all.find(([key]) => splitFleetKey(key).key === wanted)?.[1];
  }
}

/** Decodes the first config of this type. Each item is an `Any`, or an extension with a `typed_config`. */
export function unpack<Name extends string>(
  name: Name,
  items: readonly unknown[] = [],
): Message<Name> | undefined {
  const configs = items.map((item) => fieldsOf(fieldsOf(item).typed_config ?? item));
  const found = configs.find(({ type_url }) => type_url === typeUrl(name));
  return found && decode(name, (found.value ?? Buffer.alloc(0)) as Buffer);
}
