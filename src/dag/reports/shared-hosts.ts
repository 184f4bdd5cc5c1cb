/* Where no HostGrant covers a name and one object takes requests from another namespace's, each gets a warning that names the other. */
import {
  type Graph,
  Memo,
  type Reader,
  type Source,
  type Steps,
  type Table,
} from "../../incremental/index.ts";
import {
  ANY_HOST,
  broaderNames,
  DEFAULT_FLEET,
  describeObject,
  type FieldPath,
  type Host,
  inFleet,
  isDefaultBackend,
  isWildcard,
  lineage,
  type Member,
  type ObjectId,
  type Problem,
  quote,
  type Route,
  type TreeNode,
  warning,
} from "../../model/index.ts";
import { isChallenge } from "../hosts/acme.ts";
import { namespaceOf } from "../hosts/members.ts";
import { type Overlap, OverlapMemo, overlapsAmong } from "../hosts/overlaps.ts";
import type { Ownership } from "../hosts/ownership.ts";

const MAX_WARNINGS = 5;
/** The most objects of one host that are named on another host's objects. */
const MAX_NAMED = 3;

/** An object, and the field where it asks for the requests. */
interface Party {
  readonly object: ObjectId;
  readonly at: FieldPath;
}

/** An object that gets nothing on a name of the default fleet, because another API or an older root has it. */
export interface Displaced extends Party {
  readonly name: string;
}

export interface SharedHostWarning {
  readonly fleet: string;
  readonly problem: Problem;
}

/** By an object's id. */
export type SharedHostWarnings = Source<readonly SharedHostWarning[]>;

type Contest = readonly [winner: Party, loser: Party];

/** What other hosts read of a host. Few of its edits change this. */
interface Summary {
  readonly key: string;
  readonly listeners: readonly string[];
  readonly parentListener: string | undefined;
  readonly isOneLabel: boolean;
  readonly parties: readonly Party[];
}

export function defineSharedHostWarnings(
  graph: Graph,
  hosts: Table<Host>,
  displaced: readonly Table<readonly Displaced[]>[],
  ownership: Ownership,
): SharedHostWarnings {
  const summaries = defineSummaries(graph, hosts);
  const warn = (
    read: Reader,
    { fleet, name }: Pick<Host, "fleet" | "name">,
    contests: Contest[],
  ): Warnings =>
    contests.length > 0 && !ownership.isGranted(read, name)
      ? contests.flatMap((one) => warningsOf(one, fleet, name))
      : [];

  const onHosts = graph.mapInSteps(hosts, function* (read, host) {
    const within = hasStrangers(host) && !ownership.isGranted(read, host.name) ? yield* warningsOn(host) : [];
    return ifAny(within.concat(warn(read, host, contestsWithWildcard(host, read, hosts, summaries))));
  });
  const ofDisplaced = displaced.map((table) =>
    graph.map(table, (read, losers) =>
      ifAny(
        losers.flatMap((loser) => {
          const winners = winnersOf(loser.name, read, summaries).filter(
            (one) => namespaceOf(one) !== namespaceOf(loser),
          );
          return warn(
            read,
            { fleet: DEFAULT_FLEET, name: loser.name },
            winners.map((winner) => [winner, loser]),
          );
        }),
      ),
    ),
  );
  const byText = [onHosts, ...ofDisplaced].map((table) => graph.distinct(table, (warnings) => warnings));
  return graph.first(
    graph.merge(...byText),
    ({ object, fleet, problem }) => [[object, { fleet, problem }]],
    MAX_WARNINGS,
  );
}

/** Each under a key that is the same for equal ones. */
type Warnings = (readonly [string, SharedHostWarning & { readonly object: ObjectId }])[];

function ifAny(warnings: Warnings): Warnings | undefined {
  return warnings.length > 0 ? warnings : undefined;
}

function warningsOf([winner, loser]: Contest, fleet: string, name: string): Warnings {
  const requests = name === ANY_HOST ? "requests that no host has" : `requests for ${quote(name)}`;
  const on = ({ object, at }: Party, text: string): Warnings[number] => {
    const message = `${text}, in another namespace; a HostGrant settles who may use a name`;
    const problem = warning("VirtualHostError/HostShared", at, message);
    return [JSON.stringify([object, problem.message, at, fleet]), { object, fleet, problem }];
  };
  return [
    on(winner, `takes ${requests} from ${describeObject(loser.object)}`),
    on(loser, `loses ${requests} to ${describeObject(winner.object)}`),
  ];
}

/** By `inFleet(fleet, name)`. Of exact names, only those of the default fleet are ever asked for. */
function defineSummaries(graph: Graph, hosts: Table<Host>): Source<readonly Summary[]> {
  return graph.group(hosts, (host, key) => {
    const { fleet, name, parentListener, spansLabels, l4 } = host;
    if (fleet !== DEFAULT_FLEET && !isWildcard(name)) return [];
    const summary = {
      key,
      listeners: listenersOf(host),
      parentListener: l4 ? undefined : parentListener?.key,
      isOneLabel: !spansLabels && !l4,
      parties: partiesOn(host, MAX_NAMED),
    };
    return summary.parties.length > 0 ? [[inFleet(fleet, name), summary]] : [];
  });
}

/** A root has the name before any Gateway's route. */
function winnersOf(name: string, read: Reader, summaries: Source<readonly Summary[]>): Party[] {
  const parties = (read(summaries, inFleet(DEFAULT_FLEET, name)) ?? []).flatMap((one) => one.parties);
  const root = parties.find(({ object }) => object.startsWith("HTTPProxy/"));
  return root ? [root] : parties;
}

function listenersOf({ http, https, l4 }: Host): string[] {
  return [http, https, l4].flatMap((one) => one?.listener ?? []);
}

/** The objects that ask for the host's name themselves: its root, Ingresses and Gateway API routes. */
function partiesOn({ members, routes }: Host, limit = Infinity): Party[] {
  let fields: Map<Member, FieldPath> | undefined;
  const ingressField = (member: Member): FieldPath | undefined => {
    if (limit < Infinity) return routes.findLast((route) => route.member === member)?.at;
    fields ??= new Map(routes.map((route) => [route.member, route.at]));
    return fields.get(member);
  };
  const parties: Party[] = [];
  for (const member of members) {
    const { object, parent } = member;
    if (parties.length >= limit) break;
    if (parent) continue;
    if (object.startsWith("HTTPProxy/")) parties.push({ object, at: ["spec", "virtualhost", "fqdn"] });
    else if (object.startsWith("Ingress/"))
      parties.push({ object, at: ingressField(member) ?? ["spec", "tls"] });
    else if (/^\w+Route\//.test(object)) parties.push({ object, at: ["spec", "hostnames"] });
  }
  return parties;
}

function hasStrangers({ members }: Host): boolean {
  const first = members.find(({ parent }) => !parent);
  const namespace = first && namespaceOf(first);
  return members.some((member) => !member.parent && namespaceOf(member) !== namespace);
}

/** The warnings about one contest, with a key for its two objects. */
type Verdicts = readonly (readonly [pair: string, Warnings])[];

const [withinHost, besideWildcard] = [new OverlapMemo(), new OverlapMemo()];
const ofOverlaps = new Memo<readonly Overlap[], Verdicts>();
const ofTls = new Memo<TreeNode, Verdicts>();

/** For the objects of one host. Only the first contest between two objects counts. */
function* warningsOn(host: Host): Steps<Warnings> {
  const { fleet, name, parentListener, routes, otherNodes, https, l4 } = host;
  const [seen, warnings]: [Set<string>, Warnings] = [new Set(), []];
  const add = (verdicts: Verdicts): void => {
    for (const [pair, its] of verdicts) {
      if (seen.has(pair)) continue;
      seen.add(pair);
      warnings.push(...its);
    }
  };
  const judge = (pairs: readonly (readonly [TreeNode, TreeNode])[]): Verdicts =>
    betweenStrangers(host, pairs).map((one) => [
      `${one[0].object} ${one[1].object}`,
      warningsOf(one, fleet, name),
    ]);
  const shared = [fleet, name, parentListener];

  // A root admits these ACME challenges.
  const solvers = new Set(routes.filter((one) => one.isAlias && isChallenge(one)).map(({ at }) => at));
  const own = routes.filter((one) => (!one.isAlias || isDefaultBackend(one)) && !solvers.has(one.at));
  const overlaps = overlapsAmong(own, withinHost).filter(({ length }) => length > 0);
  for (const verdicts of yield* ofOverlaps.mapInSteps(overlaps, shared, judge)) add(verdicts);

  // Whoever has the host's TLS gets every connection, whatever the paths are.
  const tls = l4 ?? https;
  if (!tls) return warnings;
  const nodes = [...own, ...(l4 ? otherNodes.filter(({ verdict }) => verdict === "dropped") : [])];
  const ofNodes = yield* ofTls.mapInSteps(
    nodes,
    [shared, [...lineage(tls.member)].map(({ object }) => object), tls.at],
    (node) => judge([[tls, node]]),
  );
  for (const verdicts of ofNodes) add(verdicts);
  return warnings;
}

/** A catch-all is left out: it is there for the names that nobody has. */
function contestsWithWildcard(
  host: Host,
  read: Reader,
  hosts: Source<Host>,
  summaries: Source<readonly Summary[]>,
): Contest[] {
  if (host.members.length === 0) return [];
  const listeners = listenersOf(host);
  for (const [depth, name] of broaderNames(host.name).slice(0, -1).entries()) {
    const wildcards = (read(summaries, inFleet(host.fleet, name)) ?? []).filter(
      (one) =>
        one.listeners.some((listener) => listeners.includes(listener)) &&
        (!one.isOneLabel || (depth === 0 && !isWildcard(host.name))),
    );
    if (wildcards.length > 0)
      return wildcards.flatMap((wildcard) => contestsWith(host, wildcard, () => read(hosts, wildcard.key)));
  }
  return [];
}

/** On one listener of a Gateway the wildcard keeps the paths that the narrower name leaves. Anywhere else it loses the whole name. */
function contestsWith(host: Host, wildcard: Summary, readWildcard: () => Host | undefined): Contest[] {
  if (wildcard.parentListener === undefined || wildcard.parentListener !== host.parentListener?.key) {
    return partiesOn(host).flatMap((winner) =>
      wildcard.parties
        .filter((loser) => areStrangers(winner, loser, host))
        .map((loser): Contest => [winner, loser]),
    );
  }
  const isWritten = ({ isAlias }: Route): boolean => !isAlias;
  const own = new Set(host.routes.filter(isWritten));
  const overlaps = overlapsAmong(
    [...own, ...(readWildcard()?.routes.filter(isWritten) ?? [])],
    besideWildcard,
  ).flat();
  return betweenStrangers(
    host,
    overlaps.filter(([winner, loser]) => own.has(winner) && !own.has(loser)),
  );
}

/** Keeps one contest for each two objects that no delegation joins. */
function betweenStrangers(host: Host, pairs: readonly (readonly [TreeNode, TreeNode])[]): Contest[] {
  const contests = new Map<string, Contest>();
  const partyOf = ({ member: { object }, at }: TreeNode): Party => ({ object, at });
  for (const [winner, loser] of pairs) {
    const key = `${winner.member.object} ${loser.member.object}`;
    if (contests.has(key)) continue;
    const isDelegated = [...lineage(winner.member)].some((a) =>
      [...lineage(loser.member)].some((b) => !areStrangers(a, b, host)),
    );
    if (!isDelegated) contests.set(key, [partyOf(winner), partyOf(loser)]);
  }
  return [...contests.values()];
}

/** A Gateway's `allowedRoutes` delegates from the routes of its own namespace to the others. */
function areStrangers(a: Pick<Party, "object">, b: Pick<Party, "object">, { parentListener }: Host): boolean {
  const namespaces = [a, b].map(namespaceOf);
  const areRoutes = [a, b].every(({ object }) => /^\w+Route\//.test(object));
  return (
    namespaces[0] !== namespaces[1] &&
    !(areRoutes && namespaces.includes(parentListener?.gatewayNamespace ?? ""))
  );
}
