import { ownerOfInternal } from "../proto/resource.ts";
import type { EnvoyStream, Nack } from "../xds/index.ts";
import type { DeliveryContext } from "./context.ts";
import { envoyName } from "./replica-status.ts";

/** Within this time of our start, a fleet's Envoys have reconnected and the other replicas' Leases are read. */
const RECONNECTED_WITHIN = 5000;
const REVIEW_PERIOD = 500;
const NO_EXTENSION = "InternalListener bootstrap extension is mandatory";

/** Decides which fleets cannot have `listener.tls-shards` yet: those with an Envoy whose bootstrap lacks internal listeners. */
export class Layouts {
  /** The fleets that have such an Envoy on another replica. */
  onOtherReplicas: () => readonly string[] = () => [];
  /** Each such Envoy's fleet, and when to forget it. One that has vanished may be on its way to another replica. */
  private readonly outdated = new Map<EnvoyStream, { readonly fleet: string; readonly until: number }>();
  /** The fleets that were unsharded before we started. */
  private readonly foundUnsharded = new Set<string>();
  private readonly seenResuming = new WeakSet<EnvoyStream>();
  private unsharded: ReadonlySet<string> = new Set();
  private startedAt = Infinity;

  constructor(
    private readonly context: DeliveryContext,
    private readonly onSwitch: (fleet: string) => void,
  ) {}

  /** The fleets that have such an Envoy on this replica. */
  get onThisReplica(): string[] {
    return [...new Set([...this.outdated.values()].map(({ fleet }) => fleet))].sort();
  }

  start(): void {
    this.startedAt = performance.now();
    setInterval(() => this.review(), REVIEW_PERIOD).unref();
  }

  joinsShards(fleet: string): boolean {
    return this.unsharded.has(fleet);
  }

  /** Call before the stream sends anything. */
  connected(fleet: string, stream: EnvoyStream): void {
    if (stream.peer.lacksInternalListeners) this.noteOutdated(fleet, stream);
    this.review();
  }

  /** Returns whether the NACK shows that an edit of the bootstrap has removed the extension, and left the node's metadata. */
  blamesBootstrap(fleet: string, stream: EnvoyStream, { name, message }: Nack): boolean {
    if (!ownerOfInternal(name) || !message.trimEnd().endsWith(NO_EXTENSION)) return false;
    this.noteOutdated(fleet, stream);
    this.review();
    return true;
  }

  /** The first Envoy to come back must not be sharded, only to be drained again when an outdated one follows. */
  answered(fleet: string, stream: EnvoyStream): void {
    if (!this.isStarting || !stream.isResumed || this.seenResuming.has(stream)) return;
    const listeners = stream.listenerNames;
    if (listeners.length === 0) return;
    this.seenResuming.add(stream);
    if (!listeners.some(ownerOfInternal)) this.foundUnsharded.add(fleet);
    this.review();
  }

  disconnected(fleet: string, stream: EnvoyStream): void {
    const until = performance.now() + this.context.settings.ready.vanishedWait;
    if (this.outdated.has(stream)) this.outdated.set(stream, { fleet, until });
  }

  private noteOutdated(fleet: string, stream: EnvoyStream): void {
    if (this.isEnabled && !this.outdated.has(stream))
      this.context.logger.warn(
        { envoy: envoyName(fleet, stream.peer.id) },
        "this Envoy's bootstrap lacks what listener.tls-shards needs, so its fleet is unsharded; restart it with a new bootstrap",
      );
    this.outdated.set(stream, { fleet, until: Infinity });
  }

  private get isEnabled(): boolean {
    return this.context.settings.envoy.tlsShards > 0;
  }

  private get isStarting(): boolean {
    return performance.now() - this.startedAt < RECONNECTED_WITHIN;
  }

  private review(): void {
    for (const [stream, { until }] of this.outdated)
      if (until < performance.now()) this.outdated.delete(stream);
    if (!this.isEnabled) return;
    if (!this.isStarting) this.foundUnsharded.clear();
    const before = this.unsharded;
    this.unsharded = new Set([...this.onThisReplica, ...this.onOtherReplicas(), ...this.foundUnsharded]);
    for (const fleet of new Set([...before, ...this.unsharded])) {
      if (before.has(fleet) === this.unsharded.has(fleet)) continue;
      this.context.logger.info({ fleet, sharded: before.has(fleet) }, "the layout of TLS listeners changes");
      this.onSwitch(fleet);
    }
  }
}
