import type { Source, Table } from "../incremental/index.ts";
import type { ChainPolicy } from "./access-control.ts";
import type { Action, Backend, DirectResponse } from "./action.ts";
import { backendsOf, unavailable } from "./action.ts";
import type { Match } from "./match.ts";
import { describeObject, type FieldPath, formatPath, type ObjectId } from "./object.ts";
import type { Policy, PolicyUpstream, Scheme } from "./policy.ts";
import { NO_POLICY } from "./policy.ts";
import type { Problem } from "./problem.ts";
import type { Upstream } from "./upstream.ts";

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
  readonly fallBackFaults: readonly Problem[] | undefined;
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
export interface RejectedChild {
  readonly parent: Member;
  readonly child: ObjectId;
  /** Otherwise it would pass a limit. */
  readonly isCycle: boolean;
  readonly message: string;
}

/** One thing that an access control requires. A route that lacks it could be used to bypass a route that has it. */
export interface Requirement {
  /** For messages. */
  readonly name: string;
  /** Requirements with the same key are equally strict. */
  readonly key: string;
  /** It decides which clients get in, as opposed to how the backend is reached. */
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
  readonly requirements: readonly Requirement[];
  /** Overrides the host's `policy`, key by key. Empty unless the route works. */
  readonly policy: Policy;
  readonly policyUpstreams?: readonly PolicyUpstream[] | undefined;
  /** The only scheme that it is served on, if not both. */
  readonly scheme?: Scheme | undefined;
  /** Plain HTTP is redirected even if the host has no TLS, which something in front may have. */
  readonly forceSslRedirect?: boolean | undefined;
  /** It shares its match by weight with the routes of the same `id`. Its action has only the backends that take part. */
  readonly split?: { readonly id: string; readonly written: readonly Backend[] };
  /** On a host with TLS: plain HTTP gets the action too, and not a redirect. */
  readonly permitInsecure: boolean;
  /** The match is wider than the author meant, so it gives way to a working route with the same one. */
  readonly isWidened: boolean;
  /** A further match of a node that is listed already. It is not counted or reported again. */
  readonly isAlias: boolean;
  readonly precedence?: Precedence;
  /** What it answers if it is held later on, where that is not 503. */
  readonly errorResponse?: DirectResponse;
}

/** How Gateway API ranks a route, beside its match. The greater number comes first. */
export interface Precedence {
  /** How specific the host name is that the route asked for. */
  readonly host: number;
  /** How specific a gRPC match is. Zero for any other. */
  readonly grpcMethod: number;
  /** Sorts the senior first. */
  readonly age: string;
}

export type TlsVersion = "1.2" | "1.3";

export interface ClientValidation {
  readonly ca: string | undefined;
  /** A client gets in with no certificate. */
  readonly isOptional: boolean;
  /** A client gets in with a bad one. */
  readonly isAdvisory: boolean;
  /** Its issuers are not looked for among the revoked. */
  readonly revokesLeafOnly?: boolean | undefined;
  /** What the backend is told of the certificate, if anything. */
  readonly forwarded:
    | Readonly<Partial<Record<"subject" | "cert" | "chain" | "dns" | "uri", boolean>>>
    | undefined;
}

export interface Termination {
  /** The keys of its key pairs. */
  readonly keyPairs: readonly string[];
  readonly clientValidation?: ClientValidation | undefined;
  readonly minimumVersion: TlsVersion;
  readonly maximumVersion: TlsVersion;
}

export interface Https extends TreeNode {
  readonly listener: string;
  /** Absent while held: the name stays taken, and its connections are closed. */
  readonly termination: Termination | undefined;
  readonly chainPolicy?: ChainPolicy | undefined;
  /** Its connections carry requests for other hosts, and for none of its own. */
  readonly sharedChain?: SharedChain | undefined;
}

export interface SharedChain {
  readonly tables: TableSet;
  /** The names that belong on another connection. */
  readonly misdirected: readonly string[];
}

/** Route tables that many hosts fill. */
export interface TableSet {
  readonly name: string;
  /** Otherwise there is one. */
  readonly isSharded: boolean;
}

/** Where a host's routes go, other than in an HTTPS table of its own. */
export interface Http {
  readonly listener: string;
  readonly tables: TableSet;
  /** That of the front which leads to these tables, if one does. */
  readonly termination?: Termination | undefined;
}

/** Bytes that are passed on unread. On a host with `https`, they are those inside its TLS. */
export interface L4Proxy extends TreeNode {
  readonly listener: string;
  /** `tls` is chosen by the host's name in the SNI. */
  readonly transport: "tcp" | "tls" | "udp";
  readonly backends: readonly Backend[];
  /** The weight of the backends that do not resolve. Their share is refused. */
  readonly lostWeight: number;
}

/** The name of a host that takes every name which no other has. */
export const ANY_HOST = "*";

export interface Host {
  readonly fleet: string;
  /** In lower case. `*.example.com` stands for one label, unless the host `spansLabels`. */
  readonly name: string;
  readonly spansLabels?: boolean;
  readonly http: Http | undefined;
  readonly https: Https | undefined;
  readonly l4?: L4Proxy | undefined;
  /** Where clients that send no SNI find it. */
  readonly fallback?: Http | undefined;
  /** Set on Envoy's virtual host, so that all routes share its state, such as a rate limit's bucket. */
  readonly policy?: Policy | undefined;
  /** In the order that they are tried. Dropped ones are among them, for status alone. */
  readonly routes: readonly Route[];
  /** What does not work and has no match, such as a host-wide policy. */
  readonly otherNodes: readonly TreeNode[];
  /** The root comes first. */
  readonly members: readonly Member[];
  readonly rejectedChildren: readonly RejectedChild[];
}

export interface Listener {
  readonly fleet: string;
  readonly name: string;
  /** `https` stands for all that starts with a TLS handshake. */
  readonly protocol: "http" | "https" | "tcp" | "udp";
  /** Names its stats. */
  readonly label: string;
  readonly address: string;
  readonly port: number;
  /** The port that clients use, for a Gateway's listener that HTTPProxies do not share. */
  readonly gatewayPort?: number;
}

export interface Endpoint {
  readonly address: string;
  readonly port: number;
  readonly healthPort?: number | undefined;
  /** Its share, from 0 to 1. Absent where all share alike. */
  readonly share?: number | undefined;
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
  /** Has the name of each fleet that exists. */
  readonly fleets: Table<true>;
  readonly listeners: Table<Listener>;
  /** By `inFleet(fleet, …)`. An HTTPProxy's host has its name there. */
  readonly hosts: Table<Host>;
  readonly endpoints: Source<readonly Endpoint[]>;
  readonly hasEndpoints: Source<boolean>;
  readonly keyPairs: Source<KeyPair>;
  /** CA bundles, as PEM. */
  readonly caBundles: Source<string>;
}

export const DEFAULT_FLEET = "default";

/** The ports that the Pods of a Gateway's own fleet keep for themselves. */
export const OWN_PORTS = { stats: 19001, admin: 19002, shutdown: 19003 } as const;

/** A key for something that each fleet has its own of. */
export function inFleet(fleet: string, key: string): string {
  return `${fleet} ${key}`;
}

export function splitFleetKey(fleetKey: string): { fleet: string; key: string } {
  const space = fleetKey.indexOf(" ");
  return { fleet: fleetKey.slice(0, space), key: fleetKey.slice(space + 1) };
}

export function isWildcard(hostName: string): boolean {
  return hostName.startsWith(ANY_HOST);
}

/** The tables of a plain listener. */
export function plainHttp(listener: string): Http {
  return { listener, tables: { name: listener, isSharded: true } };
}

/** Whether plain HTTP is sent to HTTPS, and not given the route's action. */
export function redirectsToHttps({ permitInsecure, forceSslRedirect }: Route, { https, l4 }: Host): boolean {
  return forceSslRedirect || (!permitInsecure && Boolean(https || l4));
}

/** Its backends, and the servers that its policies call. */
export function upstreamsOfRoute({ action, policyUpstreams = [] }: Route): Upstream[] {
  return [...backendsOf(action), ...policyUpstreams].map(({ upstream }) => upstream);
}

/** The route, answering its match with an error status. */
export function asHeld(route: Route): Route {
  const action = route.verdict === "held" ? route.action : (route.errorResponse ?? unavailable);
  return { ...route, verdict: "held", action, policy: NO_POLICY, policyUpstreams: undefined };
}

export function isIngress({ object }: Member): boolean {
  return object.startsWith("Ingress/");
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
