/*
 * Envoy gives a name that has no host to the nearest wildcard. So where another namespace's wildcard or default backend
 * would get an owned name, that name gets a placeholder. It has what the owner's own wildcards serve there, or else nothing.
 */
import type { Graph, Reader, Source, Table } from "../../incremental/index.ts";
import {
  ANY_HOST,
  broaderNames,
  covers,
  DEFAULT_FLEET,
  type Host,
  isWildcard,
  type ObjectId,
  placeholderKey,
} from "../../model/index.ts";
import { heldRoute, newHost } from "./constructors.ts";
import { firstMember, namespaceOf } from "./members.ts";
import type { Ownership } from "./ownership.ts";
import { DEFAULT_SLOTS, partIn, type Slot, slotBehind, slotKey, slotsOf } from "./slots.ts";

export interface WildcardQuery extends Pick<Slot, "fleet" | "listener"> {
  readonly wildcard: string;
  /** The owned hostname under it. */
  readonly name: string;
}

/** Builds one API's hosts for a wildcard again, from only the objects that may use the name. */
export type WildcardBuilder = (read: Reader, query: WildcardQuery) => readonly Host[];

/** A wildcard host in one slot. */
interface Wildcard {
  readonly slot: Slot;
  /** The namespaces that decide what it answers. */
  readonly namespaces: readonly string[];
}

interface Sources {
  readonly read: Reader;
  readonly ownership: Ownership;
  /** By the wildcard's name. */
  readonly wildcards: Source<readonly Wildcard[]>;
  /** By `nameIn`. */
  readonly occupied: Source<true>;
  /** In the order in which the APIs win a name. */
  readonly builders: readonly WildcardBuilder[];
}

/** One spelling of an owned hostname. */
interface Spelling {
  readonly name: string;
  readonly owned: string;
  readonly owner: ObjectId;
  /** The wildcards that match it, narrowest first. */
  readonly broader: readonly string[];
}

export function definePlaceholders(
  graph: Graph,
  hosts: Table<Host>,
  ownership: Ownership,
  builders: readonly WildcardBuilder[],
): Table<Host> {
  const occupied = graph.distinct(hosts, (host) => namesOf(host).map((key) => [key, true as const]));
  const bySlot = graph.distinct(hosts, (host) => {
    const namespaces = isWildcard(host.name) ? namespacesOf(host) : [];
    if (namespaces.length === 0) return [];
    return slotsOf(host).map(
      (slot) => [nameIn(slot, host.name), { name: host.name, slot, namespaces }] as const,
    );
  });
  const wildcards = graph.group(bySlot, (wildcard) => [[wildcard.name, wildcard]]);
  const byOwnedName = graph.map(ownership.owned, (read, owner, owned) => {
    if (owned === ANY_HOST) return undefined;
    const sources = { read, ownership, wildcards, occupied, builders };
    const placeholders = [
      ...placeholdersFor({ name: owned, owned, owner, broader: broaderNames(owned) }, sources),
      // To Envoy this is another name, which only a catch-all matches. To a backend and to DNS it is the same.
      ...placeholdersFor({ name: `${owned}.`, owned, owner, broader: [ANY_HOST] }, sources),
    ];
    return placeholders.length > 0 ? placeholders : undefined;
  });
  return graph.distinct(byOwnedName, (placeholders) =>
    placeholders.map((host) => [placeholderKey(host), host]),
  );
}

function nameIn(slot: Slot, name: string): string {
  return `${slotKey(slot)} ${name}`;
}

/** With the names that get 421 in a shared chain's tables. */
function namesOf(host: Host): string[] {
  const behind = slotBehind(host);
  return [
    ...slotsOf(host).map((slot) => nameIn(slot, host.name)),
    ...(behind ? (host.https?.sharedChain?.misdirected ?? []).map((name) => nameIn(behind, name)) : []),
  ];
}

/** A child that a root includes has its owner's consent, a Gateway's namespace needs no grant, and the fallback certificate is the administrator's. */
function namespacesOf({ members, routes, parentListener }: Host): string[] {
  const roots = members.filter(({ parent, object }) => !parent && !object.startsWith("Secret/"));
  if (!parentListener) return [...new Set(roots.map(namespaceOf))].sort();
  const { namespace, gatewayNamespace } = parentListener;
  const all = new Set([namespace, ...[...roots, ...routes.map(({ member }) => member)].map(namespaceOf)]);
  return [...all].filter((one) => one !== gatewayNamespace).sort();
}

function placeholdersFor(spelling: Spelling, sources: Sources): Host[] {
  const inDanger = slotsInDanger(spelling, sources);
  const all = [
    ...inDanger,
    ...(inDanger.some(({ fleet }) => fleet === DEFAULT_FLEET) ? displacedSlots(spelling, sources) : []),
  ];
  const slots = new Map(all.map((slot) => [slotKey(slot), slot]));
  const placeholders: Host[] = [];
  // The loop reaches the slots that it adds.
  for (const slot of slots.values()) {
    if (sources.read(sources.occupied, nameIn(slot, spelling.name))) continue;
    const host = placeholderIn(slot, spelling, sources);
    const { name, owner } = spelling;
    placeholders.push({ reservedFor: owner, ...host, name, spansLabels: isWildcard(name) });
    // Those tables answer 421 for the wildcard listener whose place this chain takes.
    const behind = slotBehind(host);
    if (behind) slots.set(slotKey(behind), behind);
  }
  return placeholders;
}

/**
 * On the default fleet one object can win a wildcard for every scheme, and serve only one.
 * These are the slots where the owner's own wildcard is missing for that reason.
 */
function displacedSlots(spelling: Spelling, sources: Sources): Slot[] {
  const chain = ownersWildcard(DEFAULT_SLOTS.chains, spelling, sources);
  const behind = chain && slotBehind(chain);
  return [...Object.values(DEFAULT_SLOTS), ...(behind ? [behind] : [])].filter((slot) => {
    const host = ownersWildcard(slot, spelling, sources);
    return host && !sources.read(sources.occupied, nameIn(slot, host.name));
  });
}

/** The slots where a wildcard, or the placeholder of an owned wildcard on the way to it, would answer for the name. */
function slotsInDanger({ owned, broader }: Spelling, { read, ownership, wildcards }: Sources): Slot[] {
  return broader.flatMap((wildcard) => {
    const found = read(wildcards, wildcard) ?? [];
    if (found.length === 0) return [];
    const between = broaderNames(owned).filter(
      (name) => !covers(name, wildcard) && read(ownership.owned, name),
    );
    const isRefused = (namespace: string): boolean =>
      [owned, ...between].some((name) => ownership.refusal(read, namespace, name));
    return found.flatMap(({ slot, namespaces }) => (namespaces.some(isRefused) ? slot : []));
  });
}

function placeholderIn(slot: Slot, spelling: Spelling, sources: Sources): Host {
  const { fleet, listener, tables, termination } = slot;
  const node = { member: firstMember(spelling.owner, 0), at: ["spec"], problems: [] };
  if (tables && slot.isBehindSharedChain && !isReachedBySni(slot, spelling, sources)) {
    const misdirected = heldRoute({ kind: "respond", status: 421 }, { ...node, isAlias: true });
    return newHost(fleet, spelling.name, {
      http: { listener, tables, termination },
      routes: [{ ...misdirected, verdict: "serving" }],
    });
  }
  const host = ownersWildcard(slot, spelling, sources);
  if (host) return partIn(slot, host);
  return newHost(
    fleet,
    spelling.name,
    tables
      ? { http: { listener, tables, termination } }
      : { https: { ...node, listener, verdict: "held", termination: undefined } },
  );
}

/** Whether a connection for the name leads to these tables. */
function isReachedBySni(slot: Slot, spelling: Spelling, sources: Sources): boolean {
  const chains = { fleet: slot.fleet, listener: slot.listener };
  if (sources.read(sources.occupied, nameIn(chains, spelling.owned))) return false;
  const chain = ownersWildcard(chains, spelling, sources);
  return chain?.https?.sharedChain?.tables.name === slot.tables?.name;
}

/** The nearest wildcard host in the slot, as it would be without the objects that may not use the name. */
function ownersWildcard(
  slot: Slot,
  { name, owned, broader }: Spelling,
  { read, builders }: Sources,
): Host | undefined {
  const { fleet, listener } = slot;
  for (const wildcard of broader) {
    const isOneLabelUnder = !isWildcard(name) && wildcard === broaderNames(name)[0];
    for (const build of builders) {
      const host = build(read, { fleet, listener, wildcard, name: owned }).find((one) =>
        slotsOf(one).some((its) => slotKey(its) === slotKey(slot)),
      );
      if (host) return host.spansLabels || isOneLabelUnder ? host : { ...host, routes: [] };
    }
  }
  return undefined;
}
