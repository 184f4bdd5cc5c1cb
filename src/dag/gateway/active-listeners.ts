import {
  ANY_HOST,
  type FieldPath,
  idOf,
  isWildcard,
  type Listener,
  type ObjectId,
  type SharedChain,
  type Termination,
} from "../../model/index.ts";
import { covers } from "./hostnames.ts";
import { isServing, type Protocol } from "./listener.ts";
import { allListeners, type MergedGateway, sectionKey } from "./merged-gateway.ts";

/** A listener that holds ground: the names on one port that are its own. Hosts read this. */
export interface ActiveListener {
  readonly key: string;
  readonly socket: Listener;
  readonly protocol: Protocol | undefined;
  /** As clients see it. */
  readonly port: number;
  readonly hostname: string;
  readonly owner: ObjectId;
  readonly at: FieldPath;
  readonly isServing: boolean;
  readonly terminates: boolean;
  readonly termination: Termination | undefined;
  readonly clientKeyPair: string | undefined;
}

export function sectionsIn(layout: MergedGateway): ActiveListener[] {
  return allListeners(layout).flatMap((listener) => {
    const { socket, protocol, port, hostname, owner, at, terminates, termination } = listener;
    if (!socket) return [];
    const { clientKeyPair } = layout.gateway;
    const key = sectionKey(socket, hostname);
    return [
      {
        key,
        socket,
        protocol,
        port,
        hostname,
        owner: idOf(owner),
        at,
        isServing: isServing(listener),
        terminates,
        termination,
        clientKeyPair,
      },
    ];
  });
}

/** One name needs only one table. */
export function tablesOf({ socket, hostname }: ActiveListener): SharedChain["tables"] {
  return { name: `${socket.name}/${hostname}`, isSharded: isWildcard(hostname) };
}

/** Past this, each table would grow with the listeners beside it, so it sends all their names away as one. */
const MOST_LISTED = 64;

/** The names that get 421 on a section's connections, for each section of a layout that has a front. */
export function misdirectedIn(layout: MergedGateway): [string, readonly string[]][] {
  const sections = sectionsIn(layout);
  const namesByPort = new Map<number, string[]>();
  for (const { port, hostname } of sections.filter(({ socket }) => socket.protocol === "https")) {
    namesByPort.set(port, namesByPort.get(port) ?? []);
    namesByPort.get(port)?.push(hostname);
  }
  return sections
    .filter(({ protocol }) => protocol === "HTTPS")
    .map(({ key, port, hostname }) => [key, misdirectedAt(hostname, namesByPort.get(port) ?? [])]);
}

function misdirectedAt(own: string, all: readonly string[]): string[] {
  if (own === ANY_HOST || all.length <= MOST_LISTED) return all.filter((name) => name !== own);
  return [ANY_HOST, ...(isWildcard(own) ? all.filter((name) => name !== own && covers(own, name)) : [])];
}
