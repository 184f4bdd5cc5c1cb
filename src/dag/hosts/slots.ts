/* The places where Envoy looks a host up by name, and so falls back to a wildcard: route tables, and a listener's filter chains. */
import {
  DEFAULT_FLEET,
  type Host,
  inFleet,
  plainHttp,
  redirectsToHttps,
  type TableSet,
  type Termination,
} from "../../model/index.ts";
import { newHost } from "./constructors.ts";
import { defaultCertificateTables, fallbackTables } from "./fallback-certificate.ts";
import { HTTP_LISTENER, HTTPS_LISTENER } from "./listeners.ts";

export interface Slot {
  readonly fleet: string;
  readonly listener: string;
  /** Absent for the listener's filter chains. */
  readonly tables?: TableSet;
  /** Set for tables that are reached over TLS. */
  readonly termination?: Termination | undefined;
  /** The tables are those of a Gateway's HTTPS listener. */
  readonly isBehindSharedChain?: boolean;
}

/** Those that HTTPProxies and Ingresses can be in. */
export const DEFAULT_SLOTS = {
  http: { fleet: DEFAULT_FLEET, ...plainHttp(HTTP_LISTENER) },
  chains: { fleet: DEFAULT_FLEET, listener: HTTPS_LISTENER },
  fallback: { fleet: DEFAULT_FLEET, listener: HTTPS_LISTENER, tables: fallbackTables.tables },
  defaultCertificate: { fleet: DEFAULT_FLEET, ...defaultCertificateTables },
} satisfies Record<string, Slot>;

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
  return (
    https &&
    tables && {
      fleet,
      listener: https.listener,
      tables,
      termination: https.termination,
      isBehindSharedChain: true,
    }
  );
}

export function slotsOf(host: Host): Slot[] {
  const { fleet, http, https, fallback } = host;
  const slots = [
    http && { fleet, ...http, isBehindSharedChain: http.termination !== undefined },
    fallback && { fleet, termination: https?.termination, ...fallback },
    chainSlotOf(host),
  ];
  return slots.filter((slot) => slot !== undefined);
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
      http: { termination: https?.termination, ...fallback },
      policy,
      routes: host.routes,
    });
  const routes = host.routes.map((route) =>
    redirectsToHttps(route, host) ? { ...route, forceSslRedirect: true } : route,
  );
  return newHost(fleet, name, { http, policy, routes });
}
