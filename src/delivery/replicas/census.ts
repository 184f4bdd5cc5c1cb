import type { Replica } from "../../kube/index.ts";
import type { Account } from "../account.ts";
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
  /** Replicas and Envoys that may be serving, and that nobody can speak for yet. In words. */
  readonly missing: readonly string[];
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
    missing: [...new Set([...replicas.map(nameOf), ...envoys.map(envoyName)])].sort(),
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

export function envoyName(id: string): string {
  return `Envoy ${id}`;
}
