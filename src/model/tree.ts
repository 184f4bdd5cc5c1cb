import type { Source, Table } from "../incremental/index.ts";
import type { ChainPolicy } from "./access-control.ts";
import type { Action, Backend, DirectResponse, HttpsRedirect } from "./action.ts";
import { backendsOf, unavailable } from "./action.ts";
import type { Endpoint, Location } from "./endpoint.ts";
import { inFleet } from "./fleet.ts";
import type { Match } from "./match.ts";
import { describeObject, type FieldPath, formatPath, type ObjectId } from "./object.ts";
import type { PathRewrite, Policy, PolicyUpstream, Scheme } from "./policy.ts";
import { NO_POLICY } from "./policy.ts";
import type { Problem } from "./problem.ts";
import type { PolicySource } from "./route-policy.ts";
import type { KeyPair, Termination } from "./tls.ts";
import type { Upstream } from "./upstream.ts";

/**
 * - serving: works as written.
 * - degraded: works, but a part of it is lost.
 * - held: still matches its requests, and answers them with 5xx.
 * - dropped: left out.
 */
export type Verdict = "serving" | "degraded" | "held" | "dropped";

/** One inclusion of an object in a host's tree. An object that is included twice has two. */
export interface Member {
  readonly object: ObjectId;
  readonly generation: number;
  readonly inherited: Match;
  /** The member that includes it, and the field that does so. A root has none. */
  readonly parent: { readonly member: Member; readonly at: FieldPath } | undefined;
  /** That of the nearest attached child at or above it. The objects that an attached child includes share it. */
  readonly attachment: Attachment | undefined;
  /** While an older spec serves: the errors of the current one. */
  readonly fallBackFaults: readonly Problem[] | undefined;
}

/** What ranks a child that attached itself among the other children. */
export interface Attachment {
  readonly namespace: string;
  /** Every path that it serves starts with this. */
  readonly prefix: string;
  /** The creation time that decides its age. */
  readonly since: string;
  /** The names of the attached children that lead to it, which break ties in age. */
  readonly trail: string;
}

/** A child that has a grant, and still cannot attach to this parent. */
export interface RejectedChild {
  readonly parent: Member;
  readonly child: ObjectId;
  /** If false, it would exceed a limit. */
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
  /**
   * Set if another namespace's route may take requests from under it without meeting it.
   * - always: it only protects this route's backends, as a rate limit does.
   * - ifDelegated: where this route's object has granted a narrower prefix.
   */
  readonly isWaived?: "always" | "ifDelegated" | undefined;
}

export interface TreeNode {
  /** The object that has this node, and the field where it is written. */
  readonly member: Member;
  readonly at: FieldPath;
  readonly verdict: Verdict;
  readonly problems: readonly Problem[];
}

/** A route, or a broken include that answers in place of the routes that it should have added. */
export interface Route extends TreeNode {
  readonly match: Match;
  readonly action: Action;
  readonly requirements: readonly Requirement[];
  /** Overrides the host's `policy`, key by key. Empty unless the route works. */
  readonly policy: Policy;
  readonly policyUpstreams?: readonly PolicyUpstream[] | undefined;
  /** The RoutePolicies at and above it, the outermost first. A held route keeps them. */
  readonly policySources?: readonly PolicySource[] | undefined;
  /** The only scheme that it is served on, if not both. */
  readonly scheme?: Scheme | undefined;
  /** Plain HTTP is redirected even if the host has no TLS, since a load balancer in front may terminate it. */
  readonly forceSslRedirect?: boolean | undefined;
  readonly httpsRedirect?: HttpsRedirect | undefined;
  /** It splits its match by weight with the routes of the same `id`. Its action has only the backends that get traffic. */
  readonly split?: { readonly id: string; readonly written: readonly Backend[] };
  /** On a host with TLS, plain HTTP gets the action too, and not a redirect. */
  readonly permitInsecure: boolean;
  /** Part of the match could not be read and was left out, so a working route with the same match comes first. */
  readonly isWidened: boolean;
  /** An additional match of a node that is already listed. It is not counted or reported again. */
  readonly isAlias: boolean;
  /** The rewrite that a held route would have if it worked. */
  readonly heldRewrite?: PathRewrite | undefined;
  readonly precedence?: Precedence;
  /** What it answers while it is held, if not 503. */
  readonly errorResponse?: DirectResponse;
}

/** How Gateway API ranks a route, besides by its match. The greater number comes first. */
export interface Precedence {
  /** How specific the route's hostname is. */
  readonly host: number;
  /** How specific a gRPC match is. Zero for any other. */
  readonly grpcMethod: number;
  /** Sorts the older route first. */
  readonly age: string;
}

export interface Https extends TreeNode {
  readonly listener: string;
  /** Absent while held: the SNI still selects this host, and its connections are closed. */
  readonly termination: Termination | undefined;
  readonly chainPolicy?: ChainPolicy | undefined;
  /** Set for a Gateway's HTTPS listener, whose one filter chain serves many hosts. */
  readonly sharedChain?: SharedChain | undefined;
}

export interface SharedChain {
  readonly tables: TableSet;
  /** The host names outside the chain's own that belong to another, and so get 421. */
  readonly misdirected: readonly string[];
}

/** Route tables that many hosts share. */
export interface TableSet {
  readonly name: string;
  /** If false, there is a single table. */
  readonly isSharded: boolean;
}

/** The shared route tables that a host's routes go into. */
export interface Http {
  readonly listener: string;
  readonly tables: TableSet;
  /** The TLS of the shared filter chain that uses these tables. Absent on plain HTTP. */
  readonly termination?: Termination | undefined;
  /** The SNI that selects that chain, for a Gateway's HTTPS listener. */
  readonly serverName?: string;
}

/** Proxies TCP, TLS or UDP without reading it. On a host with `https`, Envoy terminates TLS first. */
export interface L4Proxy extends TreeNode {
  readonly listener: string;
  /** With `tls`, the SNI selects the host. */
  readonly transport: "tcp" | "tls" | "udp";
  readonly backends: readonly Backend[];
  /** The weight of the backends that do not resolve. Their share of the connections is closed. */
  readonly lostWeight: number;
  /** The RoutePolicies for which its connections are closed. */
  readonly policySources?: readonly PolicySource[] | undefined;
}

/** The name of the catch-all host. */
export const ANY_HOST = "*";

export interface Host {
  readonly fleet: string;
  /** In lower case. The `*` of `*.example.com` matches one label, unless `spansLabels` is set. */
  readonly name: string;
  readonly spansLabels?: boolean;
  readonly http: Http | undefined;
  readonly https: Https | undefined;
  readonly l4?: L4Proxy | undefined;
  /** The tables behind the filter chain for clients with no SNI, or an unknown one. With a `termination`, the host needs no TLS of its own. */
  readonly fallback?: Http | undefined;
  /** Set on Envoy's virtual host, so that all routes share its state, such as a rate limit's bucket. */
  readonly policy?: Policy | undefined;
  /** In the order in which Envoy tries them. Dropped routes are included, for status only. */
  readonly routes: readonly Route[];
  /** The nodes that have problems and no match, such as an invalid policy of the host. */
  readonly otherNodes: readonly TreeNode[];
  /** The root comes first. */
  readonly members: readonly Member[];
  /** Set for a root with many children. Its member's generation is 0 instead, so that its edits need not rebuild them. */
  readonly rootGeneration?: number;
  readonly rejectedChildren: readonly RejectedChild[];
  /** For a Gateway's host: the key of its active listener, the namespace that wrote that, and the Gateway's. */
  readonly parentListener?: {
    readonly key: string;
    readonly namespace: string;
    readonly gatewayNamespace: string;
  };
  /** Set on a host that keeps other namespaces' wildcards off an owned name: the HostGrant, or the name's oldest object. */
  readonly reservedFor?: ObjectId;
}

export interface Listener {
  readonly fleet: string;
  readonly name: string;
  /** `https` is any listener whose connections start with a TLS handshake. */
  readonly protocol: "http" | "https" | "tcp" | "udp";
  /** Envoy's `stat_prefix`. */
  readonly label: string;
  readonly address: string;
  readonly port: number;
  /** The port that clients use, for a Gateway's listener that HTTPProxies do not share. */
  readonly gatewayPort?: number;
  /** Overrides the configuration, on whether connections start with a PROXY protocol header. */
  readonly readsProxyProtocol?: boolean;
  /** Overrides the configuration too. */
  readonly trustedHops?: number;
}

/**
 * What `dag` makes of a cluster. Endpoints and key material change often, so hosts only refer to them by key: a
 * new Pod or a renewal rebuilds no host.
 */
export interface Model {
  readonly fleets: Table<true>;
  readonly listeners: Table<Listener>;
  /** Keyed by `inFleet(fleet, …)`. An HTTPProxy's or an Ingress's host is keyed by its name. */
  readonly hosts: Table<Host>;
  readonly endpoints: Source<readonly Endpoint[]>;
  readonly hasEndpoints: Source<boolean>;
  /** By the `namespace/name` of an Envoy's Pod. */
  readonly envoyLocations: Table<Location>;
  readonly keyPairs: Source<KeyPair>;
  /** CA bundles, as PEM. */
  readonly caBundles: Source<string>;
  readonly genericSecrets: Source<string>;
}

/** The key of a listener that serves the host. The hosts of a Gateway have only one. */
export function listenerKeyOf({ fleet, http, https, l4 }: Host): string {
  return inFleet(fleet, (https ?? l4 ?? http)?.listener ?? "");
}

/** A placeholder is in one set of route tables, or is one filter chain. That of a chain with its own table is found by its name alone. */
export function placeholderKey({
  fleet,
  name,
  http,
  https,
  l4,
}: Pick<Host, "fleet" | "name"> & Partial<Host>): string {
  const hasOwnTable = https?.termination && !https.sharedChain && !l4;
  const slot = http?.tables.name ?? (hasOwnTable ? undefined : (https ?? l4)?.listener);
  return inFleet(fleet, `placeholder ${slot ?? ""} ${name}`);
}

/** The key of the host that has the route table `https/NAME`. */
export function keyOfTlsHost({ hosts }: Model, fleet: string, name: string): string {
  const placeholder = placeholderKey({ fleet, name });
  return hosts.get(placeholder) ? placeholder : inFleet(fleet, name);
}

export function isWildcard(hostName: string): boolean {
  return hostName.startsWith(ANY_HOST);
}

/** The route tables of a plain HTTP listener. */
export function plainHttp(listener: string): Http {
  return { listener, tables: { name: listener, isSharded: true } };
}

export function hasTls({ https, l4 }: Host): boolean {
  return Boolean(https || l4);
}

export function redirectsToHttps({ permitInsecure, forceSslRedirect }: Route, host: Host): boolean {
  return forceSslRedirect || (!permitInsecure && hasTls(host));
}

/** Its backends, and the servers that its policies call. */
export function upstreamsOfRoute({ action, policyUpstreams = [] }: Route): Upstream[] {
  return [...backendsOf(action), ...policyUpstreams].map(({ upstream }) => upstream);
}

/** The route, answering its match with an error status. */
export function asHeld(route: Route): Route {
  const action = route.verdict === "held" ? route.action : (route.errorResponse ?? unavailable);
  const heldRewrite = route.policy.rewrite ?? route.heldRewrite;
  return { ...route, verdict: "held", action, policy: NO_POLICY, policyUpstreams: undefined, heldRewrite };
}

export function generationOf(member: Member, { members, rootGeneration }: Host): number {
  return member === members[0] ? (rootGeneration ?? member.generation) : member.generation;
}

export function isIngress({ object }: Member): boolean {
  return object.startsWith("Ingress/");
}

export function isDefaultBackend({ at }: Pick<TreeNode, "at">): boolean {
  return at.at(-1) === "defaultBackend";
}

export function isWorking(node: TreeNode): boolean {
  return node.verdict === "serving" || node.verdict === "degraded";
}

/** For people: `spec.routes[1] of HTTPProxy team/app`. */
export function describeNode({ member, at }: TreeNode): string {
  return `${formatPath(at)} of ${describeObject(member.object)}`;
}

/** Whether a match is inside what was delegated to a member. A regex always is, because of its `requiredPrefix`. */
export function isDelegatedTo({ path }: Match, { inherited }: Member): boolean {
  return path.kind === "regex" || path.value.startsWith(inherited.requiredPrefix ?? "");
}

/** A member, then those above it, up to the root. */
export function* lineage(member: Member): Generator<Member> {
  for (let next: Member | undefined = member; next; next = next.parent?.member) yield next;
}
