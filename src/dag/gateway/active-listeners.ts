import {
  ANY_HOST,
  covers,
  type FieldPath,
  idOf,
  isWildcard,
  type Listener,
  type ObjectId,
  type SharedChain,
  type Termination,
} from "../../model/index.ts";
import { isServing, type Protocol } from "./listener.ts";
import { activeListenerKey, allListeners, type MergedGateway } from "./merged-gateway.ts";
import { isShared } from "./ports.ts";

/** A listener that has reserved its hostname on its port, whether or not it serves. Hosts are built from these. */
export interface ActiveListener {
  readonly key: string;
  readonly envoyListener: Listener;
  readonly protocol: Protocol | undefined;
  /** The Gateway's port, which clients connect to. */
  readonly port: number;
  readonly hostname: string;
  readonly owner: ObjectId;
  readonly gatewayNamespace: string;
  readonly at: FieldPath;
  readonly isServing: boolean;
  readonly terminates: boolean;
  readonly termination: Termination | undefined;
  readonly clientKeyPair: string | undefined;
}

export function activeListenersIn(merged: MergedGateway): ActiveListener[] {
  return allListeners(merged).flatMap((listener) => {
    const { envoyListener, protocol, port, hostname, owner, at, terminates, termination } = listener;
    if (!envoyListener) return [];
    const { clientKeyPair } = merged.gateway;
    const key = activeListenerKey(envoyListener, hostname);
    return [
      {
        key,
        envoyListener,
        protocol,
        port,
        hostname,
        owner: idOf(owner),
        gatewayNamespace: merged.gateway.object.namespace,
        at,
        isServing: isServing(listener),
        terminates,
        termination,
        clientKeyPair,
      },
    ];
  });
}

/** Only a wildcard listener can have many hosts, so only its route table is sharded. */
export function tablesOf({ envoyListener, hostname }: ActiveListener): SharedChain["tables"] {
  return { name: `${envoyListener.name}/${hostname}`, isSharded: isWildcard(hostname) };
}

/** With more listeners on a port, one wildcard replaces their names, or every route table would grow with them. */
const MAX_MISDIRECTED_NAMES = 64;

/** For each HTTPS listener, the hostnames outside its own that get 421 on its connections. A narrower chain adds its name itself. */
export function misdirectedIn(merged: MergedGateway): [string, readonly string[]][] {
  const activeListeners = activeListenersIn(merged);
  const namesByPort = new Map<number, string[]>();
  for (const { port, hostname } of activeListeners.filter(
    ({ envoyListener }) => envoyListener.protocol === "https",
  )) {
    namesByPort.set(port, namesByPort.get(port) ?? []);
    namesByPort.get(port)?.push(hostname);
  }
  return activeListeners
    .filter(({ protocol }) => protocol === "HTTPS")
    .map((listener) => [listener.key, misdirectedAt(listener, namesByPort.get(listener.port) ?? [])]);
}

function misdirectedAt({ hostname, envoyListener }: ActiveListener, all: readonly string[]): string[] {
  if (hostname === ANY_HOST) return [];
  // On the listener that HTTPProxies and Ingresses share, any other name may be theirs.
  if (isShared(envoyListener) || all.length > MAX_MISDIRECTED_NAMES) return [ANY_HOST];
  return all.filter((name) => !covers(hostname, name));
}
