import {
  type FieldPath,
  idOf,
  isWildcard,
  type Listener,
  type ObjectId,
  type SharedChain,
  type Termination,
} from "../../model/index.ts";
import { isServing, type Protocol } from "./listener.ts";
import type { ListenerOwner } from "./listener-owners.ts";
import { activeListenerKey } from "./merged-gateway.ts";

/** A listener that has reserved its hostname on its port, whether or not it serves. Hosts are built from these. */
export interface ActiveListener {
  readonly key: string;
  readonly envoyListener: Listener;
  readonly protocol: Protocol | undefined;
  /** The Gateway's port, which clients connect to. */
  readonly port: number;
  readonly hostname: string;
  readonly owner: ObjectId;
  /** Its `sectionName` there. */
  readonly name: string;
  readonly gatewayNamespace: string;
  readonly gatewayName: string;
  readonly at: FieldPath;
  readonly isServing: boolean;
  readonly terminates: boolean;
  readonly termination: Termination | undefined;
  readonly clientKeyPair: string | undefined;
}

export function activeListenersIn({ gateway, clientKeyPair, listeners }: ListenerOwner): ActiveListener[] {
  const [gatewayNamespace = "", gatewayName = ""] = gateway.split("/");
  return listeners.flatMap((listener) => {
    const { envoyListener, protocol, port, hostname, owner, name, at, terminates, termination } = listener;
    if (!envoyListener) return [];
    const key = activeListenerKey(envoyListener, hostname);
    return [
      {
        key,
        envoyListener,
        protocol,
        port,
        hostname,
        owner: idOf(owner),
        name,
        gatewayNamespace,
        gatewayName,
        at,
        isServing: isServing(listener),
        terminates,
        termination,
        clientKeyPair,
      },
    ];
  });
}

export function isOfListenerSet({ owner }: ActiveListener): boolean {
  return owner.startsWith("ListenerSet/");
}

/** Only a wildcard listener can have many hosts. A Gateway may have thousands of ListenerSets, so each of theirs has one table too. */
export function tablesOf(listener: ActiveListener): SharedChain["tables"] {
  const { envoyListener, hostname } = listener;
  return {
    name: `${envoyListener.name}/${hostname}`,
    isSharded: isWildcard(hostname) && !isOfListenerSet(listener),
  };
}
