import { dequal } from "dequal";
import type { Membership } from "../../kube/index.ts";
import { splitFleetKey } from "../../model/index.ts";
import type { Delivery } from "../delivery.ts";
import type { Rejection } from "../quarantine/rejection.ts";
import type { FleetAbilities, ReplicaStatusListener } from "../replica-status.ts";
import {
  currentMembers,
  type FleetSummary,
  type KnownReplica,
  type Members,
  summariseFleets,
} from "./members.ts";
import type { RemoteStatus } from "./remote-status.ts";

/** How far one version of an object has propagated over its whole fleet. */
export type Propagation =
  { readonly state: "acked" | "no Envoy" } | { readonly state: "waiting"; readonly for: readonly string[] };

export interface AggregatorObserver {
  objectsChanged(objects: Iterable<string>): void;
  /** Something has changed for every object that is still waiting. */
  fleetChanged(): void;
  rejectionsChanged(rejections: readonly Rejection[]): void;
  /** Sorted, with no repeats. */
  abilitiesChanged(abilities: readonly FleetAbilities[]): void;
}

export interface AggregatorContext {
  readonly identity: string;
  readonly delivery: Delivery;
  /** Absent without leader election. */
  readonly membership: Membership | undefined;
  readonly vanishedWait: number;
}

/** What `propagationOf` needs to know of the members, as plain data that can be compared. */
interface Summary {
  /** Descriptions of whatever keeps every fleet waiting. */
  readonly missing: readonly string[];
  readonly fleets: ReadonlyMap<string, FleetSummary>;
}

const TICK = 250;
/** Envoy's bootstrap has it try again within three seconds. */
const RECONNECTION_TIME = 3500;

/** Combines the ACKs and NACKs of all replicas on the leader. It lives for one term. */
export class AckAggregator {
  private readonly caughtUpFleets = new Set<string>();
  private readonly statuses = new Map<string, RemoteStatus>();
  private readonly noticed = new Map<string, number>();
  private readonly startedAt = performance.now();
  private readonly timer = setInterval(() => this.refresh(), TICK);
  private members: Members | undefined;
  private summary: Summary = { missing: [], fleets: new Map() };
  private rejections: readonly (readonly Rejection[])[] = [];
  private abilities = "";

  constructor(
    private readonly context: AggregatorContext,
    private readonly observer: AggregatorObserver,
  ) {
    context.delivery.listeners.add(this.noteChange);
  }

  /** Whether every Envoy of the fleet has caught up at some time in this term, so that all their NACKs are known. */
  hasCaughtUp(fleet: string): boolean {
    return this.caughtUpFleets.has(fleet);
  }

  propagationOf(object: string, content: string): Propagation {
    const {
      missing: absent = [],
      envoys = [],
      lagging = [],
    } = this.summary.fleets.get(splitFleetKey(object).fleet) ?? {};
    const missing = [...this.summary.missing, ...absent];
    const progress = this.members?.reporters.map(({ status }) => status.progressOf(object)) ?? [];
    const late = (this.members?.reporters ?? []).flatMap(({ name }, index) => {
      // Even a replica without Envoys must have the content, because an Envoy may connect to it next.
      if (progress[index]?.content !== content) return [name];
      if (progress[index].isAcked || !envoys[index]) return [];
      return lagging[index]?.length ? lagging[index] : [name];
    });
    if (missing.length > 0 || late.length > 0)
      return { state: "waiting", for: [...new Set([...late, ...missing])] };
    return { state: progress.some((one) => one?.isAcked) ? "acked" : "no Envoy" };
  }

  isStale(identity: string): boolean {
    return this.members?.stale.has(identity) ?? false;
  }

  /** Takes a follower's report. The status from a new stream replaces that from its previous one. */
  receive(status: RemoteStatus, objects: Iterable<string>): void {
    this.statuses.set(status.identity, status);
    this.noteChange(objects);
  }

  describe(): object {
    const replicas = this.members?.reporters.map(({ name, status }) => ({ name, ...status.envoyList }));
    return {
      replicas,
      waitingFor: [this.summary, ...this.summary.fleets.values()].flatMap(({ missing }) => missing),
    };
  }

  close(): void {
    clearInterval(this.timer);
    this.context.delivery.listeners.delete(this.noteChange);
  }

  private readonly noteChange: ReplicaStatusListener = (objects) => {
    this.refresh();
    this.observer.objectsChanged(objects);
  };

  refresh(): void {
    const { identity, delivery, membership, vanishedWait } = this.context;
    const own = { name: `replica ${identity}`, status: delivery };
    const members = currentMembers(own, this.knownReplicas(), vanishedWait, membership?.ownRenewedAt ?? 0);
    this.members = members;
    for (const replica of members.gone) this.forget(replica);

    this.sumRejections();
    this.sumAbilities();
    this.summarise(members);
  }

  private sumRejections(): void {
    // A silent replica's rejections still count for as long as it is waited for.
    const rejections = [this.context.delivery, ...this.statuses.values()].map((status) => status.rejections);
    const isSame =
      rejections.length === this.rejections.length &&
      rejections.every((list, index) => list === this.rejections[index]);
    this.rejections = rejections;
    if (!isSame) this.observer.rejectionsChanged(rejections.flat());
  }

  private sumAbilities(): void {
    const all = [this.context.delivery, ...this.statuses.values()].flatMap(({ abilities }) => abilities);
    const byName = new Map(all.map((one) => [`${one.fleet} ${one.minor} ${one.hasSidecar}`, one]));
    const names = [...byName.keys()].sort();
    if (names.join() === this.abilities) return;
    this.abilities = names.join();
    this.observer.abilitiesChanged(names.flatMap((name) => byName.get(name) ?? []));
  }

  private summarise(members: Members): void {
    const envoyLists = members.reporters.map(({ status }) => status.envoyList);
    const summary = {
      missing: [
        ...members.missingReplicas,
        ...(this.expectsReconnections ? ["Envoys that are reconnecting"] : []),
      ],
      fleets: summariseFleets(envoyLists, members.missingEnvoys),
    };
    if (dequal(summary, this.summary)) return;
    this.summary = summary;
    for (const [fleet, { missing, envoys }] of summary.fleets) {
      if (summary.missing.length + missing.length === 0 && envoys.some(Boolean))
        this.caughtUpFleets.add(fleet);
    }
    this.observer.fleetChanged();
  }

  /** Without leader election there is no Lease that lists the Envoys of the previous process. */
  private get expectsReconnections(): boolean {
    const { membership, delivery } = this.context;
    if (membership || performance.now() - this.startedAt > RECONNECTION_TIME) return false;
    return [...delivery.connections].some(({ stream }) => stream.isResumed);
  }

  private knownReplicas(): KnownReplica[] {
    const leases = new Map(this.context.membership?.others.map((lease) => [lease.identity, lease]));
    const identities = new Set([...leases.keys(), ...this.statuses.keys()]);
    for (const known of this.noticed.keys()) if (!identities.has(known)) this.noticed.delete(known);
    return [...identities].map((identity) => {
      const noticedAt = this.noticed.get(identity) ?? performance.now();
      this.noticed.set(identity, noticedAt);
      return { identity, noticedAt, lease: leases.get(identity), status: this.statuses.get(identity) };
    });
  }

  private forget({ identity, lease }: KnownReplica): void {
    const { membership, vanishedWait } = this.context;
    this.statuses.delete(identity);
    if (lease && membership && membership.ownRenewedAt - lease.renewedAt > vanishedWait)
      void membership.forget(identity);
  }
}
