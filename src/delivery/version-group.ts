import { type EnvoyAbilities, invalidSecret } from "../envoy/index.ts";
import { resourceKey, splitResourceKey } from "../proto/resource.ts";
import { type EnvoyStream, type Nack, StreamClosed } from "../xds/index.ts";
import { AdaptedHosts } from "./adapted-hosts.ts";
import type { DeliveryContext } from "./context.ts";
import { LayoutView } from "./layout-view.ts";
import { Bisection, type BisectionContext } from "./quarantine/bisection.ts";
import { Overlay } from "./quarantine/overlay.ts";
import { Quarantine } from "./quarantine/quarantine.ts";
import { findRejectedSettings } from "./quarantine/settings.ts";

export interface VersionGroupObserver {
  changedAt(hostKey: string): number;
  joinsShards(): boolean;
  /** Nodes of these hosts have entered or left quarantine. */
  holdsChanged(hostKeys: Iterable<string>): void;
}

/** The Envoys of one fleet and one version, with or without sidecars. They share a view, so what one rejects is withheld from all. */
export class VersionGroup implements BisectionContext {
  readonly streams = new Set<EnvoyStream>();
  readonly quarantine: Quarantine;
  readonly adapted: AdaptedHosts;
  readonly view: LayoutView;
  private readonly overlay: Overlay;
  /** The NACKs still to handle, by resource. Each Envoy has its own queue, so a slow one delays no other. */
  private readonly backlogs = new Map<EnvoyStream, Map<string, Nack>>();
  /** Undefined until the settings have been tried on these Envoys. */
  droppedSettings: string[] | undefined;

  constructor(
    readonly context: DeliveryContext,
    readonly fleet: string,
    readonly version: string,
    readonly abilities: EnvoyAbilities,
    private readonly observer: VersionGroupObserver,
  ) {
    this.quarantine = new Quarantine(context, fleet);
    this.adapted = new AdaptedHosts(context, fleet, abilities);
    this.overlay = new Overlay(context, fleet, this.quarantine, this.adapted, version);
    this.view = new LayoutView(context, fleet, this.overlay, this.quarantine, observer.joinsShards());
  }

  changedAt(hostKey: string): number {
    return this.observer.changedAt(hostKey);
  }

  /** Brings the view up to date, and sends the difference to every Envoy. */
  refresh(changedKeys: Iterable<string>, changedHosts: Iterable<string>, namespace?: string): void {
    this.quarantine.review(changedHosts);
    const changes = this.quarantine.takeChanges();
    const changed = new Set([...changedKeys, ...this.adapted.review(changedHosts)]);
    for (const hostKey of changedHosts) this.overlay.forgetVariant(hostKey);
    if (changes.isEmpty) this.overlay.follow(changed);
    const keys = changes.isEmpty ? [...changed] : this.overlay.rebuild(changed);
    const names = keys.map((key) => this.view.follow(splitResourceKey(key)));
    for (const stream of this.streams) {
      for (const name of changes.released) stream.retry(name);
      for (const name of names) stream.invalidate(name, namespace);
      stream.flush();
    }
    if (changes.hosts.size > 0) this.observer.holdsChanged(changes.hosts);
  }

  /** Call when the fleet's layout of TLS listeners has changed. */
  switchLayout(): void {
    const names = this.view.switchTo(this.observer.joinsShards());
    for (const stream of this.streams) {
      for (const name of names) stream.invalidate(name);
      stream.flush();
    }
  }

  onNack(stream: EnvoyStream, nack: Nack): void {
    const { type, name, message } = nack;
    this.context.metrics.nacks.inc({ type });
    this.context.logger.warn(
      { envoy: stream.peer.id, type, resource: name, reason: message },
      "Envoy rejected a resource",
    );
    if (type === "secret") this.makeEnvoyForget(stream, nack);

    const known = this.backlogs.get(stream);
    const backlog = (known ?? new Map<string, Nack>()).set(resourceKey(nack), nack);
    this.backlogs.set(stream, backlog);
    if (!known) void this.drainNacks(stream, backlog);
  }

  dispose(): void {
    for (const setting of this.droppedSettings ?? []) {
      this.context.metrics.rejectedSettings.remove({ setting, envoy_version: this.version });
    }
    this.observer.holdsChanged([...this.quarantine.heldHosts]);
  }

  /**
   * If Envoy gets the secret that it last rejected again, from any replica, it ACKs it without applying it. Rejecting a different
   * version resets that, and so does a newer version that is already on its way.
   */
  private makeEnvoyForget(stream: EnvoyStream, nack: Nack): void {
    const current = this.context.snapshot.get(this.fleet, nack);
    if (current?.version === nack.version)
      stream.probe(nack, invalidSecret(nack.name)).catch(() => undefined);
  }

  private async drainNacks(stream: EnvoyStream, backlog: Map<string, Nack>): Promise<void> {
    for (const [key, nack] of backlog) {
      backlog.delete(key);
      try {
        await this.handleNack(stream, nack);
      } catch (cause) {
        if (cause instanceof StreamClosed) break;
        this.context.metrics.internalErrors.inc();
        this.context.logger.error({ err: cause, resource: key }, "internal error while handling a NACK");
      }
    }
    this.backlogs.delete(stream);
  }

  private async handleNack(stream: EnvoyStream, nack: Nack): Promise<void> {
    const { type } = nack;
    if (!stream.stillRejects(nack)) return;
    if (type !== "listener" && type !== "routes")
      this.quarantine.rejectResource(nack, this.quote(nack.message));
    else if (type === "routes" || !(await this.blamesSettings(stream))) await this.bisect(stream, nack);
    this.context.snapshot.revision++;
    this.refresh([], []);
  }

  private async bisect(stream: EnvoyStream, nack: Nack): Promise<void> {
    const findings = await new Bisection(this, stream, nack).run();
    for (const { hostKey, suspect, widening, message } of findings) {
      this.quarantine.reject(hostKey, suspect, widening, this.quote(message));
    }
    // A host may have been edited while Envoy was answering.
    this.quarantine.review(findings.map(({ hostKey }) => hostKey));
    if (findings.length > 0 || this.view.get(nack)?.version !== nack.version) return;
    const details = { envoy: stream.peer.id, resource: resourceKey(nack), reason: nack.message };
    this.context.logger.error(details, "no object or setting explains this NACK; Envoy keeps what it had");
  }

  /** Settings never change while we run, so they are tried once for each version of Envoy. */
  private async blamesSettings(stream: EnvoyStream): Promise<boolean> {
    if (this.droppedSettings) return false;
    const culprits = await findRejectedSettings(this.context, this.fleet, stream);
    this.droppedSettings = culprits.map(({ item }) => item);
    if (culprits.length === 0) return false;
    for (const { item: setting, message: reason } of culprits) {
      this.context.metrics.rejectedSettings.set({ setting, envoy_version: this.version }, 1);
      this.context.logger.error(
        { setting, envoyVersion: this.version, reason },
        "Envoy rejected a setting, and runs without it",
      );
    }
    this.quarantine.dropSettings(this.droppedSettings);
    return true;
  }

  private quote(message: string): string {
    return `Envoy ${this.version} rejected it: ${message}`;
  }
}
