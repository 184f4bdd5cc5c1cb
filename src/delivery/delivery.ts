import type { Table } from "../incremental/index.ts";
import { DEFAULT_FLEET, inFleet } from "../model/index.ts";
import { resourceMessages } from "../proto/resource.ts";
import { type Audience, EnvoyStream, type Peer, type Refusal, type Wire } from "../xds/index.ts";
import { type Account, type AccountListener, type Progress, type Roll, rollName } from "./account.ts";
import { Cohort } from "./cohort.ts";
import type { DeliveryContext } from "./context.ts";
import type { DesiredConfig } from "./desired-config.ts";
import { Ledger } from "./ledger.ts";
import type { Rejection } from "./quarantine/rejection.ts";

export interface Connection {
  /** In the roll. */
  readonly name: string;
  readonly stream: EnvoyStream;
  readonly cohort: Cohort;
  readonly dismiss: (reason: string) => void;
  hasCaughtUp: boolean;
}

const SHEDDING = "this replica has lost the API server; try another";
const NO_SUCH_FLEET = "the certificate names a fleet that does not exist";

/** Serves this replica's Envoys, and keeps its account of them. */
export class Delivery implements Audience, Account {
  readonly connections = new Set<Connection>();
  readonly listeners = new Set<AccountListener>();
  rejections: readonly Rejection[] = [];
  private readonly cohorts = new Map<string, Cohort>();
  private readonly ledger: Ledger;
  /** When each was last connected, by id. */
  private readonly vanished = new Map<string, number>();
  private readonly hostRevisions = new Map<string, number>();
  private readonly takeChangedHosts: () => ReadonlySet<string>;
  private readonly takeChangedDemands: () => ReadonlySet<string>;
  private isConfirmationScheduled = false;
  private isShedding = false;

  constructor(
    private readonly context: DeliveryContext,
    private readonly demands: Table<DesiredConfig>,
    readonly loaded: Promise<void>,
  ) {
    // A series that starts at 1 shows no increase, so the first refusal would go unnoticed.
    for (const type of Object.keys(resourceMessages)) context.metrics.refusals.inc({ type }, 0);
    this.ledger = new Ledger(demands);
    this.takeChangedHosts = context.model.hosts.trackChanges();
    this.takeChangedDemands = demands.trackChanges();
  }

  get roll(): Roll {
    const idsOf = (test: (connection: Connection) => boolean): string[] =>
      [...this.connections].filter(test).map(({ name }) => name);
    return {
      envoys: idsOf(({ hasCaughtUp }) => hasCaughtUp),
      joining: idsOf(({ hasCaughtUp }) => !hasCaughtUp),
      vanished: [...this.vanished.keys()],
      lagging: idsOf(({ cohort, stream }) => this.ledger.isKeptWaitingBy(cohort.fleet, stream)),
    };
  }

  progressOf(object: string): Progress | undefined {
    return this.ledger.progressOf(object);
  }

  *objects(): Generator<string> {
    for (const [object] of this.demands.entries()) yield object;
  }

  /** To be called after each wave. */
  publish(): void {
    const { snapshot, model } = this.context;
    const revision = ++snapshot.revision;
    const [changes, hosts, objects] = [
      snapshot.takeChanges(),
      this.takeChangedHosts(),
      this.takeChangedDemands(),
    ];
    for (const key of hosts) {
      if (model.hosts.get(key)) this.hostRevisions.set(key, revision);
      else this.hostRevisions.delete(key);
    }
    for (const object of objects) this.ledger.reopen(object, revision);
    if (changes.size > 0)
      this.context.logger.debug(
        { changed: [...changes.values()].flatMap((keys) => [...keys].slice(0, 20)) },
        "publishing",
      );
    for (const cohort of this.cohorts.values()) {
      if (model.fleets.get(cohort.fleet)) cohort.refresh(changes.get(cohort.fleet) ?? [], hosts);
      else this.abandon(cohort);
    }
    if (objects.size > 0) this.announce(objects);
  }

  admit(peer: Peer, wire: Wire, dismiss: (reason: string) => void): EnvoyStream | undefined {
    if (this.isShedding) return void dismiss(SHEDDING);
    const { fleet = DEFAULT_FLEET } = peer;
    if (!this.context.model.fleets.get(fleet)) return void dismiss(NO_SUCH_FLEET);
    const cohort = this.cohortFor(fleet, peer.version);
    const observer = {
      answered: (): void => this.scheduleConfirmation(),
      refused: (refusal: Refusal): void => cohort.noteRefusal(stream, refusal),
      closed: (): void => this.remove(connection),
    };
    const stream = new EnvoyStream(
      peer,
      wire,
      cohort.overlay,
      observer,
      this.context.settings.ready.warmingTimeout,
    );
    const connection: Connection = {
      name: rollName(fleet, peer.id),
      stream,
      cohort,
      dismiss,
      hasCaughtUp: false,
    };
    cohort.streams.add(stream);
    this.connections.add(connection);
    this.vanished.delete(connection.name);
    this.context.metrics.envoys.set(this.connections.size);
    this.context.logger.info({ envoy: connection.name, version: peer.version }, "an Envoy connected");
    this.announce([]);
    return stream;
  }

  /** Sends every Envoy away, and those that come later, until told to stop. They keep what they have. */
  shed(isShedding: boolean): void {
    if (isShedding && !this.isShedding) this.context.logger.warn(SHEDDING);
    this.isShedding = isShedding;
    if (isShedding) for (const { dismiss } of [...this.connections]) dismiss(SHEDDING);
  }

  /** The Envoys of a Gateway that is gone keep what they have while they drain. */
  private abandon(cohort: Cohort): void {
    for (const connection of [...this.connections].filter((one) => one.cohort === cohort)) {
      connection.stream.close();
      connection.dismiss(NO_SUCH_FLEET);
    }
    this.dissolve(cohort);
  }

  private remove(connection: Connection): void {
    const { name: id, stream, cohort } = connection;
    const leftAt = performance.now();
    cohort.streams.delete(stream);
    this.connections.delete(connection);
    this.context.metrics.envoys.set(this.connections.size);
    this.context.logger.info({ envoy: id }, "an Envoy disconnected");
    if (![...this.connections].some((other) => other.name === id)) this.vanished.set(id, leftAt);
    this.announce([]);

    const stopWaiting = (): void => {
      if (this.vanished.get(id) === leftAt) this.vanished.delete(id);
      if (cohort.streams.size === 0) this.dissolve(cohort);
      this.announce([]);
    };
    setTimeout(stopWaiting, this.context.settings.ready.vanishedWait).unref();
  }

  private cohortFor(fleet: string, version: string): Cohort {
    const cohort =
      this.cohorts.get(inFleet(fleet, version)) ??
      new Cohort(this.context, fleet, version, {
        changedAt: (hostKey) => this.hostRevisions.get(hostKey) ?? 0,
        holdsChanged: (hostKeys) => this.noteHolds(hostKeys),
      });
    this.cohorts.set(inFleet(fleet, version), cohort);
    return cohort;
  }

  /** A version's refusals end with its last Envoy. */
  private dissolve(cohort: Cohort): void {
    const key = inFleet(cohort.fleet, cohort.version);
    if (this.cohorts.get(key) !== cohort) return;
    this.cohorts.delete(key);
    cohort.dissolve();
  }

  /** What was confirmed with a node held says nothing of the same content with it released. */
  private noteHolds(hostKeys: Iterable<string>): void {
    const { model, snapshot } = this.context;
    const objects = [...hostKeys].flatMap((key) => {
      const host = model.hosts.get(key);
      return host ? host.members.map(({ object }) => inFleet(host.fleet, object)) : [];
    });
    for (const object of objects) this.ledger.reopen(object, snapshot.revision);
    this.rejections = [...this.cohorts.values()].flatMap(({ quarantine }) => quarantine.rejections);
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
    const confirmed = [...new Set(connections.map(({ cohort }) => cohort.fleet))].flatMap((fleet) => {
      const streams = connections.filter(({ cohort }) => cohort.fleet === fleet).map(({ stream }) => stream);
      return this.ledger.confirm(fleet, streams);
    });
    if (arrived.length > 0 || confirmed.length > 0) this.announce(confirmed);
  }
}
