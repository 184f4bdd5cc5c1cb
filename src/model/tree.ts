import type { Source, Table } from "../incremental/index.ts";
import type { Action, Backend } from "./action.ts";
import type { Match } from "./match.ts";
import { describeObject, type FieldPath, formatPath, type ObjectId } from "./object.ts";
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
  /** The nearest attachment at or above it. Those that an attached child includes share its own. */
  readonly attachment: Attachment | undefined;
  /** While an older spec serves: the faults of the current one. */
  readonly setAside: readonly Problem[] | undefined;
}

/** How a child that attached itself stands among the others. */
export interface Attachment {
  readonly namespace: string;
  /** Every path that it serves starts with this. */
  readonly prefix: string;
  /** A creation time, which decides seniority. */
  readonly since: string;
  /** The attached children that lead to it, which settles ties. */
  readonly trail: string;
}

/** A child that has a grant, and still cannot attach at this place. */
export interface TurnedAway {
  readonly parent: Member;
  readonly child: ObjectId;
  /** Otherwise it would pass a limit. */
  readonly isCycle: boolean;
  readonly message: string;
}

export interface Guard {
  /** For messages. */
  readonly name: string;
  /** Guards with the same key are equally strict. */
  readonly key: string;
  /** It decides who gets in, as opposed to how the backend is reached. */
  readonly limitsClients: boolean;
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
  readonly guards: readonly Guard[];
  /** It shares its match by weight with the routes of the same `id`. Its action has only the backends that take part. */
  readonly split?: { readonly id: string; readonly written: readonly Backend[] };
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
  readonly turnedAway: readonly TurnedAway[];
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
  readonly hasEndpoints: Source<boolean>;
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

/** For people: `spec.routes[1] of HTTPProxy team/app`. */
export function describeNode({ member, at }: TreeNode): string {
  return `${formatPath(at)} of ${describeObject(member.object)}`;
}

/** For a match by prefix or exact path. A regex has its fence. */
export function staysInGrant({ path }: Match, { attachment }: Member): boolean {
  return path.kind === "regex" || path.value.startsWith(attachment?.prefix ?? "");
}

/** A member, then those above it, up to the root. */
export function* lineage(member: Member): Generator<Member> {
  for (let next: Member | undefined = member; next; next = next.parent?.member) yield next;
}
