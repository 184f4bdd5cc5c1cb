import { DEFAULT_FLEET, type Location } from "../model/index.ts";
import type { Resource, ResourceName, ResourceType } from "../proto/resource.ts";
import type { EnvoyStream, Peer, ResourceView } from "../xds/index.ts";
import type { DeliveryContext } from "./context.ts";

/** A shared view for one Envoy, whose endpoints are ranked by their distance from it. */
export class LocatedView implements ResourceView {
  private location: Location;

  constructor(
    private readonly shared: ResourceView,
    private readonly peer: Peer,
    private readonly context: DeliveryContext,
  ) {
    this.location = this.find() ?? {};
  }

  get revision(): number {
    return this.shared.revision;
  }

  get(name: ResourceName): Resource | undefined {
    const resource = this.shared.get(name);
    return resource?.seenFrom?.(this.peer.zone ?? this.location.zone, this.location.node) ?? resource;
  }

  names(type: ResourceType): Iterable<string> {
    return this.shared.names(type);
  }

  placeholder(name: ResourceName): Resource | undefined {
    return this.shared.placeholder(name);
  }

  /** A new Envoy may connect before its Pod is in a slice. One that has left its slice is still where it was. */
  relocate(stream: EnvoyStream): void {
    const { location } = this;
    this.location = this.find() ?? location;
    if (this.location.zone === location.zone && this.location.node === location.node) return;
    for (const name of this.names("endpoints")) stream.invalidate({ type: "endpoints", name });
  }

  /** An Envoy's node ID is the name of its Pod. */
  private find(): Location | undefined {
    const { model, settings, ownNamespace } = this.context;
    const { fleet = DEFAULT_FLEET, id } = this.peer;
    const [namespace = ""] =
      fleet === DEFAULT_FLEET ? [settings.status.envoyService.namespace ?? ownNamespace] : fleet.split("/");
    return model.envoyLocations.get(`${namespace}/${id}`);
  }
}
