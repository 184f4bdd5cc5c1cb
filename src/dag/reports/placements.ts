import { endsStep, Memo, type Steps } from "../../incremental/index.ts";
import {
  describeNode,
  describeObject,
  describeProblem,
  formatPath,
  type Host,
  isError,
  isWorking,
  lineage,
  losesRequests,
  type Match,
  type Member,
  type NodeReport,
  type ObjectId,
  type ObjectOnHost,
  objectsOn,
  type ParentReport,
  type Problem,
  type RejectedChild,
  type Route,
  type ShareReport,
  splitsAmong,
  type TreeNode,
  warning,
  weightOf,
} from "../../model/index.ts";

/** The result for one member of a host's tree. */
export interface Placement {
  /** The host's key in the model. */
  readonly host: string;
  readonly parent: ParentReport | undefined;
  readonly isAttached: boolean;
  readonly rejectedChildren: Omit<RejectedChild, "parent">[];
  readonly shares: ShareReport[];
  readonly problems: Problem[];
  readonly nodes: NodeReport[];
  readonly losses: string[];
  serving: number;
  total: number;
  hasOwnLoss: boolean;
}

export type PlacementsOfObject = readonly [ObjectId, readonly Placement[]];

/** The placements of the members that have more to report than how many of their own routes serve. */
class Placements {
  readonly byMember = new Map<Member, Placement>();

  constructor(
    private readonly host: Host,
    private readonly key: string,
  ) {}

  get(member: Member): Placement {
    const known = this.byMember.get(member);
    if (known) return known;
    const placement = emptyPlacement(this.host, this.key, member);
    this.byMember.set(member, placement);
    return placement;
  }
}

/** An object's placements if nothing else is recorded in them. They count its faultless routes. */
interface Plain {
  readonly entry: PlacementsOfObject;
  /** For each of its members that has a parent: that parent, and the count. */
  readonly above: readonly (readonly [Member, number])[];
}

const plainPlacements = new Memo<ObjectOnHost, Plain>();

/** Returns each object's placements in a host's tree, in no fixed order. `key` is the host's in the model. */
export function* placementsIn(host: Host, key: string): Steps<PlacementsOfObject[]> {
  const placements = new Placements(host, key);
  yield* recordFaults(host, placements);
  const objects = objectsOn(host);
  const plain = yield* plainPlacements.mapInSteps(objects, [key, isTlsBroken(host)], (object) =>
    plainOf(object, host, key),
  );
  const byParent = new Map<Member, number>();
  for (const { above } of plain)
    for (const [parent, routes] of above) byParent.set(parent, (byParent.get(parent) ?? 0) + routes);
  for (const [parent, routes] of byParent)
    for (const member of lineage(parent)) addServing(placements.get(member), routes);

  const recorded = new Set([...placements.byMember.keys()].map(({ object }) => object));
  return plain.map(({ entry }, index) => {
    if (!recorded.has(entry[0])) return entry;
    const [object, counted] = entry;
    const members = objects[index]?.members ?? [];
    return [object, members.map((member, n) => addServing(placements.get(member), counted[n]?.serving ?? 0))];
  });
}

function plainOf({ object, members, routes }: ObjectOnHost, host: Host, key: string): Plain {
  const counts = new Map<Member, number>();
  for (const route of routes)
    if (!route.isAlias && isFaultless(route, host))
      counts.set(route.member, (counts.get(route.member) ?? 0) + 1);
  return {
    entry: [
      object,
      members.map((member) => addServing(emptyPlacement(host, key, member), counts.get(member) ?? 0)),
    ],
    above: [...counts]
      .flatMap(([{ parent }, count]) => (parent ? [[parent.member, count] as const] : []))
      .slice(),
  };
}

function addServing(placement: Placement, routes: number): Placement {
  placement.serving += routes;
  placement.total += routes;
  return placement;
}

function isTlsBroken({ https }: Host): boolean {
  return https !== undefined && !isWorking(https);
}

function isFaultless({ verdict, problems, scheme }: Route, host: Host): boolean {
  return verdict === "serving" && problems.length === 0 && (scheme === "http" || !isTlsBroken(host));
}

function* recordFaults(host: Host, placements: Placements): Steps<void> {
  for (const node of [host.https, host.l4, ...host.otherNodes]) {
    if (node) record(node, undefined, placements);
  }
  for (const { parent, ...rejection } of host.rejectedChildren)
    placements.get(parent).rejectedChildren.push(rejection);
  for (const member of host.members)
    warnAncestors(member, member.fallBackFaults?.[0], "falls back because of", placements);
  recordShares(host, placements);
  // A TCP proxy is one more route of its HTTPProxy.
  if (host.l4 && host.http) count(host.l4, placements);
  let faults = 0;
  for (const ranked of host.routes) {
    // An alias is not counted, but an error that only the alias has must still be reported.
    if (isFaultless(ranked, host) || (ranked.isAlias && isWorking(ranked))) continue;
    if (endsStep(faults++)) yield;
    const route = asReached(ranked, host);
    record(route, route.match, placements);
    if (!route.isAlias) count(route, placements);
  }
}

function emptyPlacement(host: Host, key: string, { parent, inherited, attachment }: Member): Placement {
  return {
    host: key,
    parent: parent && { host: host.name, parent: parent.member.object, inherited },
    isAttached: attachment !== parent?.member.attachment,
    rejectedChildren: [],
    shares: [],
    problems: [],
    nodes: [],
    losses: [],
    serving: 0,
    total: 0,
    hasOwnLoss: false,
  };
}

/** A valid route does not serve if its requests are redirected to HTTPS and the host's TLS is broken. */
function asReached(route: Route, { https, name }: Host): Route {
  if (!https || route.scheme === "http" || isWorking(https) || !isWorking(route)) return route;
  const verdict = route.permitInsecure ? "degraded" : "held";
  const message = `cannot be reached over HTTPS on ${name}; see ${describeObject(https.member.object)}`;
  const problem = warning("RouteError/HostNotServing", route.at, message);
  return { ...route, verdict, problems: [...route.problems, problem] };
}

function recordShares({ name: host, routes }: Host, placements: Placements): void {
  for (const split of splitsAmong(routes).values()) {
    for (const route of split.filter(({ isAlias }) => !isAlias)) {
      const { member, at, match } = route;
      placements
        .get(member)
        .shares.push({ at, host, match, weight: weightOf([route]), total: weightOf(split) });
    }
  }
}

function count(route: TreeNode, placements: Placements): void {
  for (const member of lineage(route.member)) {
    const placement = placements.get(member);
    placement.total++;
    if (isWorking(route)) placement.serving++;
  }
}

function record(node: TreeNode, match: Match | undefined, placements: Placements): void {
  const own = placements.get(node.member);
  const { at, verdict, problems } = node;
  // A root's own errors already say why its host is down.
  own.problems.push(
    ...problems.filter(({ code }) => node.member.parent || code !== "RouteError/HostNotServing"),
  );
  if (verdict === "serving") return;

  own.nodes.push({ at, match, verdict, problems });
  own.losses.push(formatPath(at));
  own.hasOwnLoss ||= problems.some(losesRequests);
  reportToAncestors(node, placements);
}

function reportToAncestors(node: TreeNode, placements: Placements): void {
  for (const { parent } of lineage(node.member)) {
    if (parent) placements.get(parent.member).losses.push(describeNode(node));
  }
  warnAncestors(node.member, node.problems.find(isError), "has", placements);
}

function warnAncestors(
  child: Member,
  fault: Problem | undefined,
  verb: string,
  placements: Placements,
): void {
  if (!fault) return;
  const message = `${describeObject(child.object)} ${verb} an error at ${describeProblem(fault)}`;
  for (const { parent } of lineage(child)) {
    if (parent)
      placements.get(parent.member).problems.push(warning("IncludeError/ChildHasErrors", parent.at, message));
  }
}
