import { dequal } from "dequal";
import type { Membership } from "../../kube/index.ts";
import { splitFleetKey } from "../../model/index.ts";
import type { AccountListener } from "../account.ts";
import type { Delivery } from "../delivery.ts";
import type { Rejection } from "../quarantine/rejection.ts";
import { type Census, type FleetSummary, type Sighting, summariseFleets, takeCensus } from "./census.ts";
import type { RemoteAccount } from "./remote-account.ts";

/** How far one content of an object has come, over the whole fleet. */
export type Propagation =
  { readonly state: "held" | "no Envoy" } | { readonly state: "waiting"; readonly for: readonly string[] };

export interface TallyObserver {
  objectsChanged(objects: Iterable<string>): void;
  /** Something has changed for every object that is still waiting. */
  fleetChanged(): void;
  rejectionsChanged(rejections: readonly Rejection[]): void;
}

export interface TallyContext {
  readonly identity: string;
  readonly delivery: Delivery;
  /** Absent for a replica that stands alone. */
  readonly membership: Membership | undefined;
  readonly vanishedWait: number;
}

/** What `propagationOf` needs of a census, as plain data. */
interface Summary {
  /** Who keeps every fleet waiting, in words. */
  readonly missing: readonly string[];
  readonly fleets: ReadonlyMap<string, FleetSummary>;
}

const TICK = 250;
/** Envoy's bootstrap has it try again within three seconds. */
const RECONNECTION_TIME = 3500;

/** The leader's sum of all replicas' accounts. It lives for one term. */
export class Tally {
  private readonly heardFleets = new Set<string>();
  private readonly accounts = new Map<string, RemoteAccount>();
  private readonly noticed = new Map<string, number>();
  private readonly startedAt = performance.now();
  private readonly timer = setInterval(() => this.recount(), TICK);
  private census: Census | undefined;
  private summary: Summary = { missing: [], fleets: new Map() };
  private rejections: readonly (readonly Rejection[])[] = [];

  constructor(
    private readonly context: TallyContext,
    private readonly observer: TallyObserver,
  ) {
    context.delivery.listeners.add(this.noteChange);
  }

  /** At some time in this term every Envoy of the fleet had caught up, so all that they refuse has been heard of. */
  hasHeard(fleet: string): boolean {
    return this.heardFleets.has(fleet);
  }

  propagationOf(object: string, content: string): Propagation {
    const {
      missing: absent = [],
      envoys = [],
      lagging = [],
    } = this.summary.fleets.get(splitFleetKey(object).fleet) ?? {};
    const missing = [...this.summary.missing, ...absent];
    const progress = this.census?.witnesses.map(({ account }) => account.progressOf(object)) ?? [];
    const late = (this.census?.witnesses ?? []).flatMap(({ name }, index) => {
      // Even one without Envoys must have the content, because an Envoy may connect to it next.
      if (progress[index]?.content !== content) return [name];
      if (progress[index].isHeld || !envoys[index]) return [];
      return lagging[index]?.length ? lagging[index] : [name];
    });
    if (missing.length > 0 || late.length > 0)
      return { state: "waiting", for: [...new Set([...late, ...missing])] };
    return { state: progress.some((one) => one?.isHeld) ? "held" : "no Envoy" };
  }

  isStale(identity: string): boolean {
    return this.census?.stale.has(identity) ?? false;
  }

  /** A follower has spoken. A new stream's account replaces that of its last one. */
  hear(account: RemoteAccount, objects: Iterable<string>): void {
    this.accounts.set(account.identity, account);
    this.noteChange(objects);
  }

  describe(): object {
    const replicas = this.census?.witnesses.map(({ name, account }) => ({ name, ...account.roll }));
    return {
      replicas,
      waitingFor: [this.summary, ...this.summary.fleets.values()].flatMap(({ missing }) => missing),
    };
  }

  close(): void {
    clearInterval(this.timer);
    this.context.delivery.listeners.delete(this.noteChange);
  }

  private readonly noteChange: AccountListener = (objects) => {
    this.recount();
    this.observer.objectsChanged(objects);
  };

  recount(): void {
    const { identity, delivery, membership, vanishedWait } = this.context;
    const own = { name: `replica ${identity}`, account: delivery };
    const census = takeCensus(own, this.sightings(), vanishedWait, membership?.ownRenewedAt ?? 0);
    this.census = census;
    for (const sighting of census.gone) this.forget(sighting);

    this.sumRejections();
    this.summarise(census);
  }

  private sumRejections(): void {
    // A silent replica's Envoys still lack what they refused, for as long as it is waited for.
    const rejections = [this.context.delivery, ...this.accounts.values()].map(
      (account) => account.rejections,
    );
    const isSame =
      rejections.length === this.rejections.length &&
      rejections.every((list, index) => list === this.rejections[index]);
    this.rejections = rejections;
    if (!isSame) this.observer.rejectionsChanged(rejections.flat());
  }

  private summarise(census: Census): void {
    const rolls = census.witnesses.map(({ account }) => account.roll);
    const summary = {
      missing: [
        ...census.missingReplicas,
        ...(this.expectsReconnections ? ["Envoys that are reconnecting"] : []),
      ],
      fleets: summariseFleets(rolls, census.missingEnvoys),
    };
    if (dequal(summary, this.summary)) return;
    this.summary = summary;
    for (const [fleet, { missing, envoys }] of summary.fleets) {
      if (summary.missing.length + missing.length === 0 && envoys.some(Boolean)) this.heardFleets.add(fleet);
    }
    this.observer.fleetChanged();
  }

  /** Alone, we have no Lease of an earlier process to tell us which Envoys it had. */
  private get expectsReconnections(): boolean {
    const { membership, delivery } = this.context;
    if (membership || performance.now() - this.startedAt > RECONNECTION_TIME) return false;
    return [...delivery.connections].some(({ stream }) => stream.isResumed);
  }

  private sightings(): Sighting[] {
    const leases = new Map(this.context.membership?.others.map((lease) => [lease.identity, lease]));
    const identities = new Set([...leases.keys(), ...this.accounts.keys()]);
    for (const known of this.noticed.keys()) if (!identities.has(known)) this.noticed.delete(known);
    return [...identities].map((identity) => {
      const noticedAt = this.noticed.get(identity) ?? performance.now();
      this.noticed.set(identity, noticedAt);
      return { identity, noticedAt, lease: leases.get(identity), account: this.accounts.get(identity) };
    });
  }

  private forget({ identity, lease }: Sighting): void {
    const { membership, vanishedWait } = this.context;
    this.accounts.delete(identity);
    if (lease && membership && membership.ownRenewedAt - lease.renewedAt > vanishedWait)
      void membership.forget(identity);
  }
}
