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
  /** The key of the rejected resource that the node is held for, if any. */
  readonly cause: string | undefined;
}

/** What has changed since the last `takeChanges`. */
export interface QuarantineChanges {
  readonly hosts: Set<string>;
  /** Rejected resources to send again. */
  readonly released: ResourceName[];
  isEmpty: boolean;
}

/** What the Envoys of one fleet and version have rejected, and when to try it again. */
export class Quarantine {
  /** The settings that these Envoys get. */
  settings: EnvoySettings;
  /** Rejected clusters, endpoints and secrets, by key. They are withheld, and whatever uses them is held. */
  readonly rejected = new Map<string, Pinned & { readonly message: string }>();
  private readonly entries = new Map<string, Map<string, Entry>>();
  private changes = noChanges();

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
      [...entries.values()].map(({ host, fingerprint, widening, message }) => ({
        host,
        fingerprint,
        widening,
        message,
      })),
    );
  }

  holdsOn(hostKey: string, host: Host): Hold[] {
    return holdsOn(host, [...(this.entries.get(hostKey)?.values() ?? [])]);
  }

  /** `widening` is how much of the node is given up. Envoy's first message for the node is kept. */
  reject(
    hostKey: string,
    { fingerprint, uses }: Suspect,
    widening: number,
    message: string,
    cause?: Pinned,
  ): void {
    const entries = this.entries.get(hostKey) ?? new Map<string, Entry>();
    const known = entries.get(fingerprint);
    if (known && known.widening >= widening) return;
    const secrets = uses.filter(({ type }) => type === "secret").map((name) => this.pin(name));
    entries.set(fingerprint, {
      host: hostKey,
      fingerprint,
      widening,
      message: known?.message ?? message,
      basis: cause ? [cause, ...secrets] : secrets,
      cause: cause && resourceKey(cause),
    });
    this.entries.set(hostKey, entries);
    this.noteChange(hostKey);
  }

  rejectResource(resource: Pinned, message: string): void {
    const key = resourceKey(resource);
    if (this.rejected.has(key) || !this.isCurrent(resource)) return;
    this.rejected.set(key, { ...this.pin(resource), message });
    this.changes.isEmpty = false;
    // A NACK is rare, so it may scan every host. An index would slow every ordinary change.
    for (const [hostKey, host] of this.context.model.hosts.entries()) this.holdUsers(hostKey, host);
  }

  dropSettings(names: readonly string[]): void {
    this.settings = withoutSettings(this.settings, names);
    this.changes.isEmpty = false;
  }

  /** Releases the entries that no longer apply, and holds new users of resources that are still rejected. */
  review(changedHosts: Iterable<string>): void {
    if (this.entries.size === 0 && this.rejected.size === 0) return;
    const hosts = [...changedHosts].map((key) => [key, this.context.model.hosts.get(key)] as const);
    for (const [hostKey, host] of hosts) this.releaseEdited(hostKey, host);
    for (const [key, resource] of this.rejected) {
      if (!this.isCurrent(resource)) this.releaseResource(key);
    }
    // The secret that was fixed may not be the one that Envoy blamed.
    for (const { cause } of this.releaseWhere(
      ({ basis }) => !basis.every((pinned) => this.isCurrent(pinned)),
    )) {
      if (cause) this.releaseResource(cause);
    }
    this.releaseWhere(({ cause }) => cause !== undefined && !this.rejected.has(cause));
    for (const [hostKey, host] of hosts) if (host) this.holdUsers(hostKey, host);
  }

  takeChanges(): QuarantineChanges {
    const taken = this.changes;
    this.changes = noChanges();
    return taken;
  }

  private holdUsers(hostKey: string, host: Host): void {
    if (host.fleet !== this.fleet || this.rejected.size === 0) return;
    for (const suspect of suspectsOf(host)) {
      const cause = suspect.uses.map((name) => this.rejected.get(resourceKey(name))).find(Boolean);
      if (cause) this.reject(hostKey, suspect, 0, cause.message, cause);
    }
  }

  private releaseEdited(hostKey: string, host: Host | undefined): void {
    const entries = this.entries.get(hostKey);
    if (!entries) return;
    // Even if its holds are unchanged, the host may be in other resources now.
    this.changes.isEmpty = false;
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
    const resource = this.rejected.get(key);
    if (!resource) return;
    this.rejected.delete(key);
    this.changes.released.push(resource);
    this.changes.isEmpty = false;
  }

  private noteChange(hostKey: string): void {
    this.changes.hosts.add(hostKey);
    this.changes.isEmpty = false;
  }

  private pin({ type, name }: ResourceName): Pinned {
    return { type, name, version: this.context.snapshot.get(this.fleet, { type, name })?.version };
  }

  private isCurrent(pinned: Pinned): boolean {
    return this.pin(pinned).version === pinned.version;
  }
}

function noChanges(): QuarantineChanges {
  return { hosts: new Set(), released: [], isEmpty: true };
}
