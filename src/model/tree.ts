import type { Source, Table } from "../incremental/index.ts";
import type { Action } from "./action.ts";
import type { Match } from "./match.ts";
import type { FieldPath, ObjectId } from "./object.ts";
import type { Problem } from "./problem.ts";

/**
 * - serving: works as written.
 * - degraded: works, but a part of it is lost.
 * - held: keeps its ground, and refuses what arrives there.
 * - dropped: left out.
 */
export type Verdict = "serving" | "degraded" | "held" | "dropped";

/** One place that an object has in a host's tree. */
export interface Member {
  readonly object: ObjectId;
  readonly generation: number;
  readonly inherited: Match;
  /** The member that brought it in, and the field there that did. A root has none. */
  readonly parent: { readonly member: Member; readonly at: FieldPath } | undefined;
}

export interface TreeNode {
  /** Whose node this is, and where in that object it was written. */
  readonly member: Member;
  readonly at: FieldPath;
  readonly verdict: Verdict;
  readonly problems: readonly Problem[];
}

/** A route, or an include that stands in for the routes that it should have brought. */
export interface Route extends TreeNode {
  readonly match: Match;
  readonly action: Action;
  /** On a host with TLS: plain HTTP gets the action too, and not a redirect. */
  readonly allowsPlain: boolean;
  /** The match is wider than the author meant, so it gives way to a working route with the same one. */
  readonly isWidened: boolean;
  /** A further match of a node that is listed already. It is not counted or reported again. */
  readonly isAlias: boolean;
}

export type TlsVersion = "1.2" | "1.3";

export interface Termination {
  /** The key of its key pair. */
  readonly keyPair: string;
  readonly minimumVersion: TlsVersion;
  readonly maximumVersion: TlsVersion;
}

export interface Https extends TreeNode {
  readonly listener: string;
  /** Absent while held: the name stays taken, and its connections are closed. */
  readonly termination: Termination | undefined;
}

export interface Host {
  readonly fleet: string;
  /** In lower case. `*.example.com` stands for one label. */
  readonly name: string;
  readonly http: { readonly listener: string } | undefined;
  readonly https: Https | undefined;
  /** In the order that they are tried. Dropped ones are among them, for status alone. */
  readonly routes: readonly Route[];
  /** Host-wide policies that do not work. */
  readonly lostPolicies: readonly TreeNode[];
  /** The root comes first. */
  readonly members: readonly Member[];
}

export interface Listener {
  readonly fleet: string;
  readonly name: string;
  readonly protocol: "http" | "https";
  readonly address: string;
  readonly port: number;
}

export interface Endpoint {
  readonly address: string;
  readonly port: number;
}

export interface KeyPair {
  readonly chain: string;
  readonly key: string;
}

/**
 * What `dag` makes of a cluster. Endpoints and key material change often, so hosts only
 * name them: a new Pod or a renewal rebuilds no host.
 */
export interface Model {
  readonly listeners: Table<Listener>;
  /** By `inFleet(fleet, name)`. */
  readonly hosts: Table<Host>;
  readonly endpoints: Source<readonly Endpoint[]>;
  readonly keyPairs: Source<KeyPair>;
  /** CA bundles, as PEM. */
  readonly authorities: Source<string>;
}

export const DEFAULT_FLEET = "default";

/** A key for something that each fleet has its own of. */
export function inFleet(fleet: string, key: string): string {
  return `${fleet} ${key}`;
}

export function splitFleetKey(fleetKey: string): { fleet: string; key: string } {
  const space = fleetKey.indexOf(" ");
  return { fleet: fleetKey.slice(0, space), key: fleetKey.slice(space + 1) };
}

export function isWildcard(hostName: string): boolean {
  return hostName.startsWith("*.");
}

export function isWorking(node: TreeNode): boolean {
  return node.verdict === "serving" || node.verdict === "degraded";
}

/** A member, then those above it, up to the root. */
export function* lineage(member: Member): Generator<Member> {
  for (let next: Member | undefined = member; next; next = next.parent?.member) yield next;
}
