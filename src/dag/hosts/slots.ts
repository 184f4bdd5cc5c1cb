/* The places where Envoy looks a host up by name, and so falls back to a wildcard: route tables, and a listener's filter chains. */
import { type Host, type Http, inFleet, redirectsToHttps, type TableSet } from "../../model/index.ts";
import { newHost } from "./constructors.ts";

export interface Slot {
  readonly fleet: string;
  readonly listener: string;
  /** Absent for the listener's filter chains. */
  readonly tables?: TableSet;
  /** The tables are those of a Gateway's HTTPS listener. */
  readonly isBehindSharedChain?: boolean;
}

export function slotKey({ fleet, listener, tables }: Slot): string {
  return inFleet(fleet, tables ? `routes ${tables.name}` : `chains ${listener}`);
}

function chainSlotOf({ fleet, https, l4 }: Host): Slot | undefined {
  const node = https ?? (l4?.transport === "tls" ? l4 : undefined);
  return node && { fleet, listener: node.listener };
}

/** The tables that a Gateway's HTTPS listener routes by. */
export function slotBehind({ fleet, https }: Host): Slot | undefined {
  const tables = https?.sharedChain?.tables;
  return https && tables && { fleet, listener: https.listener, tables, isBehindSharedChain: true };
}

export function slotsOf(host: Host): Slot[] {
  const { fleet, http, fallback } = host;
  const ofTables = ({ listener, tables, termination }: Http): Slot => ({
    fleet,
    listener,
    tables,
    isBehindSharedChain: termination !== undefined,
  });
  return [http && ofTables(http), fallback && ofTables(fallback), chainSlotOf(host)].filter(
    (slot) => slot !== undefined,
  );
}

/** What the host has in one of its slots, and nothing else. It has no members, so it is in no object's status. */
export function partIn(slot: Slot, host: Host): Host {
  const { fleet, name, http, https, l4, fallback, policy } = host;
  if (!slot.tables) {
    // The listener's own host has already put the misdirected names in the tables.
    const sharedChain = https?.sharedChain && { ...https.sharedChain, misdirected: [] };
    return newHost(fleet, name, {
      https: https && { ...https, sharedChain },
      l4,
      policy,
      routes: l4 ? [] : host.routes,
    });
  }
  if (fallback?.tables.name === slot.tables.name)
    return newHost(fleet, name, {
      http: { ...fallback, termination: https?.termination },
      policy,
      routes: host.routes,
    });
  const routes = host.routes.map((route) =>
    redirectsToHttps(route, host) ? { ...route, forceSslRedirect: true } : route,
  );
  return newHost(fleet, name, { http, policy, routes });
}
