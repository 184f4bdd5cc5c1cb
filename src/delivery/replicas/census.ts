import type { Replica } from "../../kube/index.ts";
import { type Account, fleetOfRollName, type Roll } from "../account.ts";
import type { RemoteAccount } from "./remote-account.ts";

/** What the leader knows of another replica. It has a Lease, an account, or both. */
export interface Sighting {
  readonly identity: string;
  readonly lease: Replica | undefined;
  readonly account: RemoteAccount | undefined;
  /** When this leader first knew of it. */
  readonly noticedAt: number;
}

export interface Witness {
  /** For messages. */
  readonly name: string;
  readonly account: Account;
}

/** Who has a say in whether an object is ready. */
export interface Census {
  readonly witnesses: readonly Witness[];
  /** Replicas that may be serving, and that have not spoken yet. In words. */
  readonly missingReplicas: readonly string[];
  /** Envoys that may be serving, and that nobody can speak for yet. By their names in a roll. */
  readonly missingEnvoys: readonly string[];
  /** Replicas that have lost the API server. */
  readonly stale: ReadonlySet<string>;
  /** Replicas that are waited for no longer. */
  readonly gone: readonly Sighting[];
}

/** A replica sends its Envoys away this far into the wait, so that they have moved before it ends. */
const STALE_SHARE = 2 / 3;

/** `wait` bounds the wait for whoever has vanished. `leasesAsOf` is when our view of the Leases was last known fresh. */
export function takeCensus(
  own: Witness,
  others: readonly Sighting[],
  wait: number,
  leasesAsOf: number,
): Census {
  const now = performance.now();
  const leaseAge = ({ lease, noticedAt }: Sighting): number => leasesAsOf - (lease?.renewedAt ?? noticedAt);
  const inContact = others.filter(({ account }) => account?.isInContact);
  const silent = others.filter(({ account }) => !account?.isInContact);
  const awaited = silent.filter((sighting) => now - silentSince(sighting) < wait);

  const heard = inContact.filter((sighting) => leaseAge(sighting) < wait);
  const witnesses = [
    own,
    ...heard.flatMap((one) => (one.account ? { name: nameOf(one), account: one.account } : [])),
  ];
  const rolls = witnesses.map(({ account }) => account.roll);
  const accountedFor = new Set(rolls.flatMap((roll) => roll.envoys));
  const elsewhere = [...rolls.flatMap((roll) => roll.vanished), ...awaited.flatMap(envoysOf)];
  const envoys = [
    ...rolls.flatMap((roll) => roll.joining),
    ...elsewhere.filter((id) => !accountedFor.has(id)),
  ];
  const replicas = awaited.filter(({ lease }) => !lease?.hasLeft);

  return {
    witnesses,
    missingReplicas: replicas.map(nameOf).sort(),
    missingEnvoys: [...new Set(envoys)].sort(),
    stale: new Set(
      inContact.filter((one) => leaseAge(one) > wait * STALE_SHARE).map(({ identity }) => identity),
    ),
    gone: silent.filter((sighting) => !awaited.includes(sighting)),
  };
}

/** One that renews its Lease and never reports is cut off from us, and is waited for only so long too. */
function silentSince({ account, lease, noticedAt }: Sighting): number {
  return account?.heardAt ?? Math.min(lease?.renewedAt ?? Infinity, noticedAt);
}

function envoysOf({ account, lease }: Sighting): readonly string[] {
  if (!account || lease?.hasLeft) return lease?.envoys ?? [];
  return [...account.roll.envoys, ...account.roll.joining, ...account.roll.vanished];
}

function nameOf({ identity, lease }: Sighting): string {
  return lease ? `replica ${identity} at ${lease.address}` : `replica ${identity}`;
}

/** One fleet's part of a census, in words. The last two have an entry for each witness. */
export interface FleetSummary {
  readonly missing: string[];
  readonly envoys: number[];
  readonly lagging: string[][];
}

export function summariseFleets(
  rolls: readonly Roll[],
  missing: readonly string[],
): Map<string, FleetSummary> {
  const fleets = new Map<string, FleetSummary>();
  const fleetOf = (name: string): FleetSummary => {
    const fleet = fleets.get(fleetOfRollName(name)) ?? {
      missing: [],
      envoys: rolls.map(() => 0),
      lagging: rolls.map(() => []),
    };
    fleets.set(fleetOfRollName(name), fleet);
    return fleet;
  };
  for (const name of missing) fleetOf(name).missing.push(envoyName(name));
  for (const [index, { envoys, joining, lagging }] of rolls.entries()) {
    for (const { envoys: counts } of [...envoys, ...joining].map(fleetOf))
      counts[index] = (counts[index] ?? 0) + 1;
    for (const name of lagging) fleetOf(name).lagging[index]?.push(envoyName(name));
  }
  return fleets;
}

function envoyName(id: string): string {
  return `Envoy ${id}`;
}
