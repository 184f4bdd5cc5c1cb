import { spoiledSecret } from "../envoy/index.ts";
import { resourceKey, splitResourceKey } from "../proto/resource.ts";
import { type EnvoyStream, type Refusal, StreamClosed } from "../xds/index.ts";
import type { DeliveryContext } from "./context.ts";
import { Investigation, type Scene } from "./quarantine/investigation.ts";
import { Overlay } from "./quarantine/overlay.ts";
import { Quarantine } from "./quarantine/quarantine.ts";
import { findRefusedSettings } from "./quarantine/settings.ts";

export interface CohortObserver {
  changedAt(hostKey: string): number;
  /** The quarantine has taken or released nodes of these hosts. */
  holdsChanged(hostKeys: Iterable<string>): void;
}

/** The Envoys of one fleet and one version. They share a view, and what one refuses is withheld from all. */
export class Cohort implements Scene {
  readonly streams = new Set<EnvoyStream>();
  readonly quarantine: Quarantine;
  readonly overlay: Overlay;
  /** For each Envoy, the refusals that wait their turn, by resource. One that is slow delays no other. */
  private readonly backlogs = new Map<EnvoyStream, Map<string, Refusal>>();
  /** Absent until these Envoys have been asked about the settings. */
  droppedSettings: string[] | undefined;

  constructor(
    readonly context: DeliveryContext,
    readonly fleet: string,
    readonly version: string,
    private readonly observer: CohortObserver,
  ) {
    this.quarantine = new Quarantine(context, fleet);
    this.overlay = new Overlay(context, fleet, this.quarantine);
  }

  changedAt(hostKey: string): number {
    return this.observer.changedAt(hostKey);
  }

  /** Brings the view up to date, and sends the difference to every Envoy. */
  refresh(changedKeys: Iterable<string>, changedHosts: Iterable<string>): void {
    this.quarantine.review(changedHosts);
    const turnover = this.quarantine.takeTurnover();
    if (turnover.isEmpty) this.overlay.follow(changedKeys);
    const keys = turnover.isEmpty ? [...changedKeys] : [...changedKeys, ...this.overlay.rebuild()];
    const names = keys.map(splitResourceKey);
    for (const stream of this.streams) {
      for (const name of turnover.released) stream.retry(name);
      for (const name of names) stream.invalidate(name);
      stream.flush();
    }
    if (turnover.hosts.size > 0) this.observer.holdsChanged(turnover.hosts);
  }

  noteRefusal(stream: EnvoyStream, refusal: Refusal): void {
    const { type, name, message } = refusal;
    this.context.metrics.refusals.inc({ type });
    this.context.logger.warn(
      { envoy: stream.peer.id, type, resource: name, reason: message },
      "Envoy refused a resource",
    );
    if (type === "secret") this.makeEnvoyForget(stream, refusal);

    const known = this.backlogs.get(stream);
    const backlog = (known ?? new Map<string, Refusal>()).set(resourceKey(refusal), refusal);
    this.backlogs.set(stream, backlog);
    if (!known) void this.workThrough(stream, backlog);
  }

  dissolve(): void {
    for (const setting of this.droppedSettings ?? []) {
      this.context.metrics.refusedSettings.remove({ setting, envoy_version: this.version });
    }
    this.observer.holdsChanged([...this.quarantine.heldHosts]);
  }

  /**
   * Envoy acknowledges the secret that it last refused if that comes again, from any replica, and
   * does not apply it. Refusing another one makes it forget. A newer version on its way does the same.
   */
  private makeEnvoyForget(stream: EnvoyStream, refusal: Refusal): void {
    const current = this.context.snapshot.get(this.fleet, refusal);
    if (current?.version === refusal.version)
      stream.probe(refusal, spoiledSecret(refusal.name)).catch(() => undefined);
  }

  private async workThrough(stream: EnvoyStream, backlog: Map<string, Refusal>): Promise<void> {
    for (const [key, refusal] of backlog) {
      backlog.delete(key);
      try {
        await this.contain(stream, refusal);
      } catch (cause) {
        if (cause instanceof StreamClosed) break;
        this.context.metrics.internalErrors.inc();
        this.context.logger.error({ err: cause, resource: key }, "internal error while containing a refusal");
      }
    }
    this.backlogs.delete(stream);
  }

  private async contain(stream: EnvoyStream, refusal: Refusal): Promise<void> {
    const { type } = refusal;
    if (!stream.stillRefuses(refusal)) return;
    if (type !== "listener" && type !== "routes")
      this.quarantine.refuse(refusal, this.quote(refusal.message));
    else if (type === "routes" || !(await this.blamesSettings(stream)))
      await this.investigate(stream, refusal);
    this.context.snapshot.revision++;
    this.refresh([], []);
  }

  private async investigate(stream: EnvoyStream, refusal: Refusal): Promise<void> {
    const findings = await new Investigation(this, stream, refusal).run();
    for (const { hostKey, suspect, retreat, message } of findings) {
      this.quarantine.reject(hostKey, suspect, retreat, this.quote(message));
    }
    // A host may have been edited while Envoy was answering.
    this.quarantine.review(findings.map(({ hostKey }) => hostKey));
    if (findings.length > 0 || this.overlay.get(refusal)?.version !== refusal.version) return;
    const details = { envoy: stream.peer.id, resource: resourceKey(refusal), reason: refusal.message };
    this.context.logger.error(details, "no object or setting explains this refusal; Envoy keeps what it had");
  }

  /** Settings never change while we run, so each version of Envoy is asked once. */
  private async blamesSettings(stream: EnvoyStream): Promise<boolean> {
    if (this.droppedSettings) return false;
    const culprits = await findRefusedSettings(this.context, this.fleet, stream);
    this.droppedSettings = culprits.map(({ item }) => item);
    if (culprits.length === 0) return false;
    for (const { item: setting, message: reason } of culprits) {
      this.context.metrics.refusedSettings.set({ setting, envoy_version: this.version }, 1);
      this.context.logger.error(
        { setting, envoyVersion: this.version, reason },
        "Envoy refused a setting, and runs without it",
      );
    }
    this.quarantine.dropSettings(this.droppedSettings);
    return true;
  }

  private quote(message: string): string {
    return `Envoy ${this.version} refused it: ${message}`;
  }
}
