import {
  assemble,
  type ContainedOutput,
  fleetResourceKey,
  httpsTableHost,
  ownHead,
  placeholderFor,
  runtimeLayerFor,
} from "../../envoy/index.ts";
import { applyHolds, inFleet, keyOfTlsHost } from "../../model/index.ts";
import {
  type Resource,
  type ResourceName,
  type ResourceType,
  resourceKey,
  splitResourceKey,
} from "../../proto/resource.ts";
import type { ResourceView } from "../../xds/index.ts";
import type { AdaptedHosts } from "../adapted-hosts.ts";
import type { DeliveryContext } from "../context.ts";
import type { Quarantine } from "./quarantine.ts";

/** One host's part of a shared resource. */
export interface HostPart {
  readonly hostKey: string;
  readonly bytes: Buffer;
}

/** The snapshot as the Envoys of one version get it. Only the resources with an adapted or a quarantined part are rebuilt. */
export class Overlay implements ResourceView {
  readonly placeholder = placeholderFor;
  /** By resource key. An undefined resource is withheld. */
  private replaced = new Map<string, Resource | undefined>();
  /** The keys of those that the quarantine touches. */
  private quarantined = new Set<string>();
  private heldHosts = new Set<string>();
  /** Keyed by the original output, so a host that changes gets a new variant. */
  private variants = new WeakMap<ContainedOutput, ContainedOutput>();

  constructor(
    private readonly context: DeliveryContext,
    private readonly fleet: string,
    private readonly quarantine: Quarantine,
    private readonly adapted: AdaptedHosts,
    private readonly envoyVersion: string,
  ) {
    this.follow([...this.names("routes")].map((name) => resourceKey({ type: "routes", name })));
  }

  get revision(): number {
    return this.context.snapshot.revision;
  }

  get(name: ResourceName): Resource | undefined {
    const key = this.replaced.size > 0 ? resourceKey(name) : "";
    const resource = this.replaced.has(key)
      ? this.replaced.get(key)
      : this.context.snapshot.get(this.fleet, name);
    return resource?.type === "runtime" ? runtimeLayerFor(this.envoyVersion, resource) : resource;
  }

  names(type: ResourceType): Iterable<string> {
    return this.context.snapshot.names(this.fleet, type);
  }

  /** Applies a change of the snapshot that left the quarantine as it was. */
  follow(changedKeys: Iterable<string>): void {
    for (const key of changedKeys) {
      if (this.quarantined.has(key) || this.adapted.areIn(key)) this.replaced.set(key, this.build(key));
      else this.replaced.delete(key);
    }
  }

  /** Applies a change of the quarantine, and any of the snapshot. Returns the keys of the resources that may have changed. */
  rebuild(changedKeys: Iterable<string>): string[] {
    const [keysBefore, hostsBefore] = [this.quarantined, this.heldHosts];
    this.heldHosts = new Set(this.quarantine.heldHosts);
    this.quarantined = this.touchedKeys();
    if (this.lacksSettings) this.variants = new WeakMap();
    for (const hostKey of [...hostsBefore, ...this.heldHosts]) this.forgetVariant(hostKey);
    const keys = new Set([...changedKeys, ...keysBefore, ...this.quarantined]);
    this.follow(keys);
    return [...keys];
  }

  /** A host may change in what only its variant shows. */
  forgetVariant(hostKey: string): void {
    const output = this.context.translation.outputs.get(hostKey);
    if (output) this.variants.delete(output);
  }

  /** A shared resource without any host. */
  headOf(name: ResourceName): Buffer | undefined {
    const { model, translation } = this.context;
    const listener = name.type === "listener" && model.listeners.get(inFleet(this.fleet, name.name));
    if (listener) return ownHead(listener, this.quarantine.settings);
    return translation.frames.get(fleetResourceKey(this.fleet, name))?.body;
  }

  hostPartsOf(name: ResourceName): HostPart[] {
    const key = resourceKey(name);
    const pieces = this.context.translation.pieces.get(inFleet(this.fleet, key)) ?? [];
    const allDiffer = name.type === "listener" && this.lacksSettings;
    return pieces.flatMap(({ host: hostKey, bytes }) => {
      const isAdapted = name.type === "routes" && this.adapted.has(hostKey);
      if (!allDiffer && !isAdapted && !this.heldHosts.has(hostKey)) return [{ hostKey, bytes }];
      const piece = this.variantOf(hostKey)?.pieces.find(({ of }) => of === key);
      return piece ? [{ hostKey, bytes: piece.bytes }] : [];
    });
  }

  private get lacksSettings(): boolean {
    return this.quarantine.settings !== this.context.settings.envoy;
  }

  private touchedKeys(): Set<string> {
    const listeners = this.lacksSettings
      ? [...this.names("listener")].filter((name) => this.headOf({ type: "listener", name }))
      : [];
    const ofHosts = [...this.heldHosts].flatMap((hostKey) => {
      const { pieces = [], table } = this.context.translation.outputs.get(hostKey) ?? {};
      return [...pieces.map(({ of }) => of), ...(table ? [resourceKey(table)] : [])];
    });
    const listenerKeys = listeners.map((name) => resourceKey({ type: "listener", name }));
    return new Set([...this.quarantine.rejected.keys(), ...ofHosts, ...listenerKeys]);
  }

  private build(key: string): Resource | undefined {
    if (this.quarantine.rejected.has(key)) return undefined;
    const name = splitResourceKey(key);
    const owner = httpsTableHost(name.name);
    if (owner !== undefined)
      return this.variantOf(keyOfTlsHost(this.context.model, this.fleet, owner))?.table;
    const body = this.headOf(name);
    return (
      body &&
      assemble(
        { ...name, body },
        this.hostPartsOf(name).map((part) => part.bytes),
      )
    );
  }

  private variantOf(hostKey: string): ContainedOutput | undefined {
    const { model, translation } = this.context;
    const [host, output] = [model.hosts.get(hostKey), translation.outputs.get(hostKey)];
    if (!host || !output) return undefined;
    const known = this.variants.get(output);
    if (known) return known;
    const held = applyHolds(host, this.quarantine.holdsOn(hostKey, host));
    const variant = translation.variant(this.adapted.adapt(held), this.quarantine.settings);
    this.variants.set(output, variant);
    return variant;
  }
}
