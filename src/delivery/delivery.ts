import type { Table } from "../incremental/index.ts";
import { DEFAULT_FLEET, inFleet } from "../model/index.ts";
import { resourceMessages } from "../proto/resource.ts";
import { EnvoyStream, type Nack, type Peer, type StreamHandler, type Wire } from "../xds/index.ts";
import { abilitiesOf } from "./adapted-hosts.ts";
import type { DeliveryContext } from "./context.ts";
import type { DesiredConfig } from "./desired-config.ts";
import { Layouts } from "./layouts.ts";
import { LocatedView } from "./located-view.ts";
import { PendingAcks } from "./pending-acks.ts";
import type { Rejection } from "./quarantine/rejection.ts";
import {
  type EnvoyList,
  envoyName,
  type FleetAbilities,
  type Progress,
  type ReplicaStatus,
  type ReplicaStatusListener,
} from "./replica-status.ts";
import { VersionGroup } from "./version-group.ts";

export interface Connection {
  /** As in the `EnvoyList`. */
  readonly name: string;
  readonly stream: EnvoyStream;
  readonly group: VersionGroup;
  readonly view: LocatedView;
  readonly disconnect: (reason: string) => void;
  hasCaughtUp: boolean;
}

const SHEDDING = "this replica has lost the API server; try another";
const NO_SUCH_FLEET = "the certificate names a fleet that does not exist";

/** Serves this replica's Envoys, and tracks what they have acknowledged. */
export class Delivery implements StreamHandler, ReplicaStatus {
  readonly connections = new Set<Connection>();
  readonly listeners = new Set<ReplicaStatusListener>();
  readonly layouts: Layouts;
  rejections: readonly Rejection[] = [];
  private readonly groups = new Map<string, VersionGroup>();
  private readonly pendingAcks: PendingAcks;
  /** When each vanished Envoy was last connected, by name. */
  private readonly vanished = new Map<string, number>();
  private readonly hostRevisions = new Map<string, number>();
  private readonly takeChangedHosts: () => ReadonlySet<string>;
  private readonly takeChangedObjects: () => ReadonlySet<string>;
  private isConfirmationScheduled = false;
  private isShedding = false;

  constructor(
    private readonly context: DeliveryContext,
    private readonly desiredConfigs: Table<DesiredConfig>,
    readonly loaded: Promise<void>,
  ) {
    // A series that starts at 1 shows no increase, so the first NACK would go unnoticed.
    for (const type of Object.keys(resourceMessages)) context.metrics.nacks.inc({ type }, 0);
    this.pendingAcks = new PendingAcks(desiredConfigs);
    this.layouts = new Layouts(context, (fleet) => this.switchLayout(fleet));
    void loaded.then(() => this.layouts.start());
    this.takeChangedHosts = context.model.hosts.trackChanges();
    this.takeChangedObjects = desiredConfigs.trackChanges();
  }

  get abilities(): FleetAbilities[] {
    return [...this.groups.values()].map(({ fleet, abilities }) => ({ fleet, ...abilities }));
  }

  get envoyList(): EnvoyList {
    const idsOf = (test: (connection: Connection) => boolean): string[] =>
      [...this.connections].filter(test).map(({ name }) => name);
    return {
      envoys: idsOf(({ hasCaughtUp }) => hasCaughtUp),
      joining: idsOf(({ hasCaughtUp }) => !hasCaughtUp),
      vanished: [...this.vanished.keys()],
      lagging: idsOf(({ group, stream }) => this.pendingAcks.isKeptWaitingBy(group.fleet, stream)),
    };
  }

  progressOf(object: string): Progress | undefined {
    return this.pendingAcks.progressOf(object);
  }

  *objects(): Generator<string> {
    for (const [object] of this.desiredConfigs.entries()) yield object;
  }

  /** Call after each rebuild, with the namespace that caused it, if one did alone. */
  publish(namespace?: string): void {
    const { snapshot, model } = this.context;
    const revision = ++snapshot.revision;
    const [changes, hosts, objects] = [
      snapshot.takeChanges(),
      this.takeChangedHosts(),
      this.takeChangedObjects(),
    ];
    for (const key of hosts) {
      if (model.hosts.get(key)) this.hostRevisions.set(key, revision);
      else this.hostRevisions.delete(key);
    }
    for (const object of objects) this.pendingAcks.markPending(object, revision);
    if (changes.size > 0)
      this.context.logger.debug(
        { changed: [...changes.values()].flatMap((keys) => [...keys].slice(0, 20)) },
        "publishing",
      );
    for (const { view, stream } of this.connections) view.relocate(stream);
    for (const group of this.groups.values()) {
      if (model.fleets.get(group.fleet)) group.refresh(changes.get(group.fleet) ?? [], hosts, namespace);
      else this.disconnectGroup(group);
    }
    if (objects.size > 0) this.announce(objects);
  }

  admit(peer: Peer, wire: Wire, disconnect: (reason: string) => void): EnvoyStream | undefined {
    if (this.isShedding) return void disconnect(SHEDDING);
    const { fleet = DEFAULT_FLEET } = peer;
    if (!this.context.model.fleets.get(fleet)) return void disconnect(NO_SUCH_FLEET);
    const group = this.groupFor(fleet, peer);
    const observer = {
      answered: (): void => {
        this.layouts.answered(fleet, stream);
        this.scheduleConfirmation();
      },
      rejected: (nack: Nack): void => {
        if (!this.layouts.blamesBootstrap(fleet, stream, nack)) group.onNack(stream, nack);
      },
      closed: (): void => this.remove(connection),
    };
    const view = new LocatedView(group.view, peer, this.context);
    const stream = new EnvoyStream(peer, wire, view, observer, this.context.settings.ready.warmingTimeout);
    const connection: Connection = {
      name: envoyName(fleet, peer.id),
      stream,
      group,
      view,
      disconnect,
      hasCaughtUp: false,
    };
    this.layouts.connected(fleet, stream);
    group.streams.add(stream);
    this.connections.add(connection);
    this.vanished.delete(connection.name);
    this.context.metrics.envoys.set(this.connections.size);
    this.context.logger.info({ envoy: connection.name, version: peer.version }, "an Envoy connected");
    this.announce([]);
    return stream;
  }

  /** While shedding, every Envoy is disconnected, new ones too. They keep their configuration. */
  shed(isShedding: boolean): void {
    if (isShedding && !this.isShedding) this.context.logger.warn(SHEDDING);
    this.isShedding = isShedding;
    if (isShedding) for (const { disconnect } of [...this.connections]) disconnect(SHEDDING);
  }

  /** The Envoys of a Gateway that is gone keep what they have while they drain. */
  private disconnectGroup(group: VersionGroup): void {
    for (const connection of [...this.connections].filter((one) => one.group === group)) {
      connection.stream.close();
      connection.disconnect(NO_SUCH_FLEET);
    }
    this.dispose(group);
  }

  private remove(connection: Connection): void {
    const { name: id, stream, group } = connection;
    const leftAt = performance.now();
    group.streams.delete(stream);
    this.layouts.disconnected(group.fleet, stream);
    this.connections.delete(connection);
    this.context.metrics.envoys.set(this.connections.size);
    this.context.logger.info({ envoy: id }, "an Envoy disconnected");
    if (![...this.connections].some((other) => other.name === id)) this.vanished.set(id, leftAt);
    this.announce([]);

    const stopWaiting = (): void => {
      if (this.vanished.get(id) === leftAt) this.vanished.delete(id);
      if (group.streams.size === 0) this.dispose(group);
      this.announce([]);
    };
    setTimeout(stopWaiting, this.context.settings.ready.vanishedWait).unref();
  }

  private groupFor(fleet: string, peer: Peer): VersionGroup {
    const abilities = abilitiesOf(peer);
    const key = groupKey({ fleet, version: peer.version, abilities });
    const group =
      this.groups.get(key) ??
      new VersionGroup(this.context, fleet, peer.version, abilities, {
        changedAt: (hostKey) => this.hostRevisions.get(hostKey) ?? 0,
        joinsShards: () => this.layouts.joinsShards(fleet),
        holdsChanged: (hostKeys) => this.noteHolds(hostKeys),
      });
    this.groups.set(key, group);
    return group;
  }

  /** For an object that is still pending, an ACK in the old layout says nothing about the new one. */
  private switchLayout(fleet: string): void {
    const revision = ++this.context.snapshot.revision;
    for (const object of this.pendingAcks.objectsOf(fleet)) this.pendingAcks.markPending(object, revision);
    for (const group of this.groups.values()) if (group.fleet === fleet) group.switchLayout();
  }

  /** A version's rejections are forgotten when its last Envoy is gone. */
  private dispose(group: VersionGroup): void {
    const key = groupKey(group);
    if (this.groups.get(key) !== group) return;
    this.groups.delete(key);
    group.dispose();
  }

  /** An ACK given while a node was quarantined does not count once it is released, though the content hash is the same. */
  private noteHolds(hostKeys: Iterable<string>): void {
    const { model, snapshot } = this.context;
    const objects = [...hostKeys].flatMap((key) => {
      const host = model.hosts.get(key);
      return host ? host.members.map(({ object }) => inFleet(host.fleet, object)) : [];
    });
    for (const object of objects) this.pendingAcks.markPending(object, snapshot.revision);
    this.rejections = [...this.groups.values()].flatMap(({ quarantine }) => quarantine.rejections);
    this.announce(objects);
  }

  private announce(objects: Iterable<string>): void {
    for (const listener of this.listeners) listener(objects);
    this.scheduleConfirmation();
  }

  private scheduleConfirmation(): void {
    if (this.isConfirmationScheduled) return;
    this.isConfirmationScheduled = true;
    setImmediate(() => {
      this.isConfirmationScheduled = false;
      this.confirm();
    });
  }

  private confirm(): void {
    const connections = [...this.connections];
    const arrived = connections.filter(({ hasCaughtUp, stream }) => !hasCaughtUp && stream.isCaughtUp);
    for (const connection of arrived) connection.hasCaughtUp = true;
    const confirmed = [...new Set(connections.map(({ group }) => group.fleet))].flatMap((fleet) => {
      const streams = connections.filter(({ group }) => group.fleet === fleet).map(({ stream }) => stream);
      return this.pendingAcks.confirm(fleet, streams);
    });
    if (arrived.length > 0 || confirmed.length > 0) this.announce(confirmed);
  }
}

function groupKey({
  fleet,
  version,
  abilities,
}: Pick<VersionGroup, "fleet" | "version" | "abilities">): string {
  return inFleet(fleet, `${version} ${abilities.hasSidecar}`);
}
