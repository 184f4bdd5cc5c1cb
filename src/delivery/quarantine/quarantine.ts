import { withoutSettings } from "../../config/index.ts";
import type { EnvoySettings } from "../../envoy/index.ts";
import type { Hold, Host } from "../../model/index.ts";
import { type ResourceName, resourceKey } from "../../proto/resource.ts";
import type { DeliveryContext } from "../context.ts";
import { holdsOn, type Rejection, type Suspect, suspectsOf } from "./rejection.ts";

interface Pinned extends ResourceName {
  readonly version: string | undefined;
}

interface Entry extends Rejection {
  /** The node is tried again when one of these changes. */
  readonly basis: readonly Pinned[];
  /** The key of the refused resource that it is held for, if that is why. */
  readonly cause: string | undefined;
}

/** What has changed since it was last asked. */
export interface Turnover {
  readonly hosts: Set<string>;
  /** Refused resources that get another chance. */
  readonly released: ResourceName[];
  isEmpty: boolean;
}

/** What the Envoys of one fleet and version have refused, and for how long that stands. */
export class Quarantine {
  /** The settings that these Envoys get. */
  settings: EnvoySettings;
  /** Clusters, endpoints and secrets, by key. They are withheld, and whatever uses them is held. */
  readonly refused = new Map<string, Pinned & { readonly message: string }>();
  private readonly entries = new Map<string, Map<string, Entry>>();
  private turnover = emptyTurnover();

  constructor(
    private readonly context: DeliveryContext,
    private readonly fleet: string,
  ) {
    this.settings = context.settings.envoy;
  }

  get heldHosts(): Iterable<string> {
    return this.entries.keys();
  }

  get rejections(): Rejection[] {
    return [...this.entries.values()].flatMap((entries) =>
      [...entries.values()].map(({ host, fingerprint, retreat, message }) => ({
        host,
        fingerprint,
        retreat,
        message,
      })),
    );
  }

  holdsOn(hostKey: string, host: Host): Hold[] {
    return holdsOn(host, [...(this.entries.get(hostKey)?.values() ?? [])]);
  }

  /** `retreat` is how far the node must give way. The first words that Envoy had for it stay. */
  reject(
    hostKey: string,
    { fingerprint, uses }: Suspect,
    retreat: number,
    message: string,
    cause?: Pinned,
  ): void {
    const entries = this.entries.get(hostKey) ?? new Map<string, Entry>();
    const known = entries.get(fingerprint);
    if (known && known.retreat >= retreat) return;
    const secrets = uses.filter(({ type }) => type === "secret").map((name) => this.pin(name));
    entries.set(fingerprint, {
      host: hostKey,
      fingerprint,
      retreat,
      message: known?.message ?? message,
      basis: cause ? [cause, ...secrets] : secrets,
      cause: cause && resourceKey(cause),
    });
    this.entries.set(hostKey, entries);
    this.noteChange(hostKey);
  }

  refuse(resource: Pinned, message: string): void {
    const key = resourceKey(resource);
    if (this.refused.has(key) || !this.isCurrent(resource)) return;
    this.refused.set(key, { ...this.pin(resource), message });
    this.turnover.isEmpty = false;
    // A refusal is rare, so it may look at every host. An index would cost each ordinary change.
    for (const [hostKey, host] of this.context.model.hosts.entries()) this.holdUsers(hostKey, host);
  }

  dropSettings(names: readonly string[]): void {
    this.settings = withoutSettings(this.settings, names);
    this.turnover.isEmpty = false;
  }

  /** Lets go of all that no longer applies, and holds the new users of what is still refused. */
  review(changedHosts: Iterable<string>): void {
    if (this.entries.size === 0 && this.refused.size === 0) return;
    const hosts = [...changedHosts].map((key) => [key, this.context.model.hosts.get(key)] as const);
    for (const [hostKey, host] of hosts) this.releaseEdited(hostKey, host);
    for (const [key, resource] of this.refused) {
      if (!this.isCurrent(resource)) this.releaseResource(key);
    }
    // The secret that was mended may not be the one that Envoy blamed.
    for (const { cause } of this.releaseWhere(
      ({ basis }) => !basis.every((pinned) => this.isCurrent(pinned)),
    )) {
      if (cause) this.releaseResource(cause);
    }
    this.releaseWhere(({ cause }) => cause !== undefined && !this.refused.has(cause));
    for (const [hostKey, host] of hosts) if (host) this.holdUsers(hostKey, host);
  }

  takeTurnover(): Turnover {
    const taken = this.turnover;
    this.turnover = emptyTurnover();
    return taken;
  }

  private holdUsers(hostKey: string, host: Host): void {
    if (host.fleet !== this.fleet || this.refused.size === 0) return;
    for (const suspect of suspectsOf(host)) {
      const cause = suspect.uses.map((name) => this.refused.get(resourceKey(name))).find(Boolean);
      if (cause) this.reject(hostKey, suspect, 0, cause.message, cause);
    }
  }

  private releaseEdited(hostKey: string, host: Host | undefined): void {
    const entries = this.entries.get(hostKey);
    if (!entries) return;
    // Even where the holds stand, the host may be in other resources now.
    this.turnover.isEmpty = false;
    const present = new Set(host ? suspectsOf(host).map((suspect) => suspect.fingerprint) : []);
    for (const entry of entries.values()) {
      if (present.has(entry.fingerprint)) continue;
      this.release(entry);
      if (entry.cause) this.releaseResource(entry.cause);
    }
  }

  private releaseWhere(hasLapsed: (entry: Entry) => boolean): Entry[] {
    const lapsed = [...this.entries.values()].flatMap((entries) => [...entries.values()].filter(hasLapsed));
    for (const entry of lapsed) this.release(entry);
    return lapsed;
  }

  private release({ host, fingerprint }: Entry): void {
    this.entries.get(host)?.delete(fingerprint);
    if (this.entries.get(host)?.size === 0) this.entries.delete(host);
    this.noteChange(host);
  }

  private releaseResource(key: string): void {
    const resource = this.refused.get(key);
    if (!resource) return;
    this.refused.delete(key);
    this.turnover.released.push(resource);
    this.turnover.isEmpty = false;
  }

  private noteChange(hostKey: string): void {
    this.turnover.hosts.add(hostKey);
    this.turnover.isEmpty = false;
  }

  private pin({ type, name }: ResourceName): Pinned {
    return { type, name, version: this.context.snapshot.get(this.fleet, { type, name })?.version };
  }

  private isCurrent(pinned: Pinned): boolean {
    return this.pin(pinned).version === pinned.version;
  }
}

function emptyTurnover(): Turnover {
  return { hosts: new Set(), released: [], isEmpty: true };
}
