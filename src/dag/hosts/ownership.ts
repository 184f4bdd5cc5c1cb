/* Who may use a host name. HTTPProxies, Ingresses and Gateway API objects all ask here. */
import type { Settings } from "../../config/index.ts";
import type { Graph, Reader, Table } from "../../incremental/index.ts";
import {
  ANY_HOST,
  broaderNames,
  coveringNames,
  type ObjectId,
  objectId,
  quote,
  splitObjectId,
} from "../../model/index.ts";
import type { Inputs } from "../inputs/index.ts";
import { oldest } from "./age.ts";
import { type Grantees, isGrantee } from "./grants.ts";

/** The hostnames that one object asks for, as written. */
export interface HostClaim {
  readonly object: ObjectId;
  readonly age: string;
  readonly hostnames: readonly string[];
}

export interface Ownership {
  /** Each hostname that not every namespace may use, with the HostGrant or the oldest object that makes it so. */
  readonly owned: Table<ObjectId>;
  /** Returns why the namespace may not use the name, or undefined if it may. The name may be a wildcard or `ANY_HOST`. */
  refusal(read: Reader, namespace: string, name: string): string | undefined;
  isGranted(read: Reader, name: string): boolean;
  /** The owned hostnames that a wildcard covers. */
  ownedUnder(read: Reader, wildcard: string): readonly string[];
}

interface OwnershipSources {
  readonly inputs: Inputs;
  readonly settings: Settings;
  readonly grants: Table<readonly Grantees[]>;
  /** Called only under FirstNamespace, so that no other cluster pays for the claims. */
  defineClaims(): Table<HostClaim>[];
}

export function defineOwnership(graph: Graph, sources: OwnershipSources): Ownership {
  const { inputs, grants } = sources;
  const { ungrantedHosts } = sources.settings.routing;
  const firstObjects = defineFirstObjects(
    graph,
    ungrantedHosts === "FirstNamespace" ? sources.defineClaims() : [],
  );
  const owned = graph.merge(
    graph.map(grants, (_read, [first]) => first && objectId("HostGrant", "", first.grant)),
    firstObjects,
  );
  const byWildcard = graph.group(owned, (_object, name) =>
    broaderNames(name).map((wildcard) => [wildcard, name]),
  );

  // The search stops at the most specific hostname, so an edit to a broader grant recomputes nothing below it.
  const grantsOf = (read: Reader, name: string): readonly Grantees[] | undefined =>
    read(grants, coveringNames(name).find((hostname) => read(grants, hostname)) ?? name);

  const refusal: Ownership["refusal"] = (read, namespace, name) => {
    const subject = name === ANY_HOST ? "a rule without a host" : quote(name);
    const deciding = grantsOf(read, name);
    if (deciding) {
      if (deciding.some((grantees) => isGrantee(grantees, namespace, read, inputs))) return undefined;
      return `${subject} is not granted to namespace ${namespace}; see HostGrant ${deciding[0]?.grant}`;
    }
    if (ungrantedHosts === "Shared") return undefined;
    if (ungrantedHosts === "Denied")
      return `no HostGrant covers ${subject}, and hosts.ungranted is Denied; ask the administrator for one`;
    const first = read(firstObjects, name);
    const owner = first ? splitObjectId(first).namespace : namespace;
    return owner === namespace ? undefined : `${subject} belongs to namespace ${owner}, which used it first`;
  };
  return {
    owned,
    refusal,
    isGranted: (read, name) => grantsOf(read, name) !== undefined,
    ownedUnder: (read, wildcard) => read(byWildcard, wildcard) ?? [],
  };
}

/** A rule without a host claims nothing: one default backend would otherwise shut out every other namespace's. */
function defineFirstObjects(graph: Graph, claims: readonly Table<HostClaim>[]): Table<ObjectId> {
  const byObject = claims.map((table) => graph.distinct(table, (claim) => [[claim.object, claim]]));
  const byHostname = graph.group(graph.merge(...byObject), ({ object, age, hostnames }) =>
    hostnames.filter((name) => name !== ANY_HOST).map((name) => [name, { object, age }]),
  );
  return graph.map(byHostname, (_read, claimants) => oldest(claimants)?.object);
}
