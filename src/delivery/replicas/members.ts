import type { Replica } from "../../kube/index.ts";
import { type EnvoyList, fleetOfEnvoyName, type ReplicaStatus } from "../replica-status.ts";
import type { RemoteStatus } from "./remote-status.ts";

/** What the leader knows of another replica: its Lease, its reported status, or both. */
export interface KnownReplica {
  readonly identity: string;
  readonly lease: Replica | undefined;
  readonly status: RemoteStatus | undefined;
  /** When this leader first knew of it. */
  readonly noticedAt: number;
}

export interface Reporter {
  /** For messages. */
  readonly name: string;
  readonly status: ReplicaStatus;
}

/** The replicas and Envoys that Ready waits for. */
export interface Members {
  readonly reporters: readonly Reporter[];
  /** Descriptions of the replicas that may be serving and have not reported yet. */
  readonly missingReplicas: readonly string[];
  /** Names of the Envoys that may be serving and that no replica reports as caught up. */
  readonly missingEnvoys: readonly string[];
  /** Replicas that have lost the API server. */
  readonly stale: ReadonlySet<string>;
  /** Replicas that are no longer waited for. */
  readonly gone: readonly KnownReplica[];
}

/** A stale replica disconnects its Envoys this far into the wait, so that they have moved before it ends. */
const STALE_SHARE = 2 / 3;

/** `wait` is how long a vanished replica is waited for. `leasesAsOf` is when our view of the Leases was last known fresh. */
export function currentMembers(
  own: Reporter,
  others: readonly KnownReplica[],
  wait: number,
  leasesAsOf: number,
): Members {
  const now = performance.now();
  const leaseAge = ({ lease, noticedAt }: KnownReplica): number =>
    leasesAsOf - (lease?.renewedAt ?? noticedAt);
  const inContact = others.filter(({ status }) => status?.isInContact);
  const silent = others.filter(({ status }) => !status?.isInContact);
  const awaited = silent.filter((replica) => now - silentSince(replica) < wait);

  const reporting = inContact.filter((replica) => leaseAge(replica) < wait);
  const reporters = [
    own,
    ...reporting.flatMap((one) => (one.status ? { name: nameOf(one), status: one.status } : [])),
  ];
  const envoyLists = reporters.map(({ status }) => status.envoyList);
  const accountedFor = new Set(envoyLists.flatMap((envoyList) => envoyList.envoys));
  const elsewhere = [...envoyLists.flatMap((envoyList) => envoyList.vanished), ...awaited.flatMap(envoysOf)];
  const envoys = [
    ...envoyLists.flatMap((envoyList) => envoyList.joining),
    ...elsewhere.filter((id) => !accountedFor.has(id)),
  ];
  const replicas = awaited.filter(({ lease }) => !lease?.hasLeft);

  return {
    reporters,
    missingReplicas: replicas.map(nameOf).sort(),
    missingEnvoys: [...new Set(envoys)].sort(),
    stale: new Set(
      inContact.filter((one) => leaseAge(one) > wait * STALE_SHARE).map(({ identity }) => identity),
    ),
    gone: silent.filter((replica) => !awaited.includes(replica)),
  };
}

/** A replica that renews its Lease but never reports is cut off from us, so the wait for it is bounded too. */
function silentSince({ status, lease, noticedAt }: KnownReplica): number {
  return status?.lastMessageAt ?? Math.min(lease?.renewedAt ?? Infinity, noticedAt);
}

function envoysOf({ status, lease }: KnownReplica): readonly string[] {
  if (!status || lease?.hasLeft) return lease?.envoys ?? [];
  return [...status.envoyList.envoys, ...status.envoyList.joining, ...status.envoyList.vanished];
}

function nameOf({ identity, lease }: KnownReplica): string {
  return lease ? `replica ${identity} at ${lease.address}` : `replica ${identity}`;
}

/** One fleet's Envoys. `envoys` and `lagging` have an entry for each reporting replica. */
export interface FleetSummary {
  readonly missing: string[];
  readonly envoys: number[];
  readonly lagging: string[][];
}

export function summariseFleets(
  envoyLists: readonly EnvoyList[],
  missing: readonly string[],
): Map<string, FleetSummary> {
  const fleets = new Map<string, FleetSummary>();
  const fleetOf = (name: string): FleetSummary => {
    const fleet = fleets.get(fleetOfEnvoyName(name)) ?? {
      missing: [],
      envoys: envoyLists.map(() => 0),
      lagging: envoyLists.map(() => []),
    };
    fleets.set(fleetOfEnvoyName(name), fleet);
    return fleet;
  };
  for (const name of missing) fleetOf(name).missing.push(describeEnvoy(name));
  for (const [index, { envoys, joining, lagging }] of envoyLists.entries()) {
    for (const { envoys: counts } of [...envoys, ...joining].map(fleetOf))
      counts[index] = (counts[index] ?? 0) + 1;
    for (const name of lagging) fleetOf(name).lagging[index]?.push(describeEnvoy(name));
  }
  return fleets;
}

function describeEnvoy(id: string): string {
  return `Envoy ${id}`;
}
