import { assemble, listenerHead } from "../envoy/index.ts";
import { inFleet, type Listener } from "../model/index.ts";
import { ownerOfInternal, type Resource, type ResourceName, type ResourceType } from "../proto/resource.ts";
import type { ResourceView } from "../xds/index.ts";
import type { DeliveryContext } from "./context.ts";
import type { HostPart, Overlay } from "./quarantine/overlay.ts";
import type { Quarantine } from "./quarantine/quarantine.ts";

/**
 * An overlay in the layout that its fleet can run. With `listener.tls-shards` the snapshot is always sharded. While the fleet
 * cannot be, this hides the internal listeners and joins their filter chains in the listener that they belong to.
 */
export class LayoutView implements ResourceView {
  readonly placeholder: ResourceView["placeholder"];
  /** Built when a stream first asks for them, by name. */
  private readonly joined = new Map<string, Resource>();

  constructor(
    private readonly context: DeliveryContext,
    private readonly fleet: string,
    private readonly overlay: Overlay,
    private readonly quarantine: Quarantine,
    public joinsShards: boolean,
  ) {
    this.placeholder = overlay.placeholder;
  }

  get revision(): number {
    return this.overlay.revision;
  }

  get(name: ResourceName): Resource | undefined {
    if (!this.joinsShards) return this.overlay.get(name);
    if (isInternal(name)) return undefined;
    const listener = this.joinedListener(name);
    if (!listener) return this.overlay.get(name);
    const resource = this.joined.get(name.name) ?? this.join(name, listener);
    this.joined.set(name.name, resource);
    return resource;
  }

  names(type: ResourceType): Iterable<string> {
    const names = this.overlay.names(type);
    return this.joinsShards ? [...names].filter((name) => !isInternal({ type, name })) : names;
  }

  /** Takes the name of a resource that changed in the overlay, and returns the name under which that shows here. */
  follow(changed: ResourceName): ResourceName {
    if (!this.joinsShards || changed.type !== "listener") return changed;
    const name = ownerOfInternal(changed.name) ?? changed.name;
    this.joined.delete(name);
    return { type: "listener", name };
  }

  /** Returns the resources that may differ between the layouts. */
  switchTo(joinsShards: boolean): ResourceName[] {
    this.joinsShards = joinsShards;
    this.joined.clear();
    const all = (type: ResourceType): ResourceName[] =>
      [...this.overlay.names(type)].map((name) => ({ type, name }));
    return [...all("cluster").filter(isInternal), ...all("listener")];
  }

  /** A shared resource without any host. */
  headOf(name: ResourceName): Buffer | undefined {
    const listener = this.joinedListener(name);
    return listener ? listenerHead(listener, this.quarantine.settings) : this.overlay.headOf(name);
  }

  hostPartsOf(name: ResourceName): HostPart[] {
    if (!this.joinedListener(name)) return this.overlay.hostPartsOf(name);
    // Sorted, so that every replica gives the listener the same version.
    return [...this.overlay.names("listener")]
      .filter((other) => ownerOfInternal(other) === name.name)
      .sort()
      .flatMap((internal) => this.overlay.hostPartsOf({ type: "listener", name: internal }));
  }

  private join(name: ResourceName, listener: Listener): Resource {
    const pieces = this.hostPartsOf(name).map(({ bytes }) => bytes);
    return assemble({ ...name, body: listenerHead(listener, this.quarantine.settings) }, pieces);
  }

  private joinedListener({ type, name }: ResourceName): Listener | undefined {
    if (!this.joinsShards || type !== "listener") return undefined;
    const listener = this.context.model.listeners.get(inFleet(this.fleet, name));
    return listener?.protocol === "https" ? listener : undefined;
  }
}

function isInternal({ type, name }: ResourceName): boolean {
  return (type === "listener" || type === "cluster") && ownerOfInternal(name) !== undefined;
}
