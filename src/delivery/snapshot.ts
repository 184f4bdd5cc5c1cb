import type { Table } from "../incremental/index.ts";
import { inFleet, splitFleetKey } from "../model/index.ts";
import { type Resource, type ResourceName, type ResourceType, splitResourceKey } from "../proto/resource.ts";

/** By fleet: the keys of the resources that changed. */
export type Changes = ReadonlyMap<string, ReadonlySet<string>>;

/** Every fleet's resources as the graph has them, before any quarantine. */
export class Snapshot {
  /** Incremented whenever any Envoy's view may have changed. */
  revision = 0;
  private readonly byType = new Map<string, Map<string, Resource>>();
  private changes = new Map<string, Set<string>>();

  constructor(tables: readonly Table<Resource>[]) {
    for (const table of tables) table.listen((key, resource) => this.store(key, resource));
  }

  get(fleet: string, { type, name }: ResourceName): Resource | undefined {
    return this.byType.get(inFleet(fleet, type))?.get(name);
  }

  names(fleet: string, type: ResourceType): Iterable<string> {
    return this.byType.get(inFleet(fleet, type))?.keys() ?? [];
  }

  takeChanges(): Changes {
    const taken = this.changes;
    this.changes = new Map();
    return taken;
  }

  private store(fleetKey: string, resource: Resource | undefined): void {
    const { fleet, key } = splitFleetKey(fleetKey);
    const { type, name } = splitResourceKey(key);
    const resources = this.byType.get(inFleet(fleet, type)) ?? new Map<string, Resource>();
    if (resource) resources.set(name, resource);
    else resources.delete(name);
    this.byType.set(inFleet(fleet, type), resources);
    this.changes.set(fleet, (this.changes.get(fleet) ?? new Set<string>()).add(key));
  }
}
