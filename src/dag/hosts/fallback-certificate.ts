/* Clients with no SNI, or an unknown one, get the fallback certificate and can reach the hosts that enable it. */
import type { Settings } from "../../config/index.ts";
import type { Graph, Table } from "../../incremental/index.ts";
import { ANY_HOST, DEFAULT_FLEET, type Host, type Http, inFleet, objectId } from "../../model/index.ts";
import { newHost } from "./constructors.ts";
import { HTTPS_LISTENER } from "./listeners.ts";
import { firstMember } from "./members.ts";

const TABLE = "ingress_fallbackcert";

export const fallbackTables: Http = { listener: HTTPS_LISTENER, tables: { name: TABLE, isSharded: false } };

/** The filter chain exists only while a host uses it. Without it, the handshake of such a client fails. */
export function defineFallbackChain(
  graph: Graph,
  hosts: Table<Host>,
  { routing, envoy }: Settings,
): Table<Host> {
  const secret = routing.fallbackCertificate ?? "";
  const member = firstMember(objectId("Secret", ...(secret.split("/") as [string, string])), 0);
  const { minimumVersion, maximumVersion } = envoy.tls;
  const host = newHost(DEFAULT_FLEET, ANY_HOST, {
    spansLabels: true,
    https: {
      member,
      at: [],
      verdict: "serving",
      problems: [],
      listener: HTTPS_LISTENER,
      termination: { keyPairs: [secret], minimumVersion, maximumVersion },
      sharedChain: { tables: fallbackTables.tables, misdirected: [ANY_HOST] },
    },
    members: [member],
  });
  return graph.distinct(hosts, ({ fallback }) => (fallback ? [[inFleet(DEFAULT_FLEET, TABLE), host]] : []));
}
