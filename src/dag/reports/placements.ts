import { Memo } from "../../incremental/index.ts";
import {
  type Code,
  describeNode,
  describeObject,
  describeProblem,
  formatPath,
  type Host,
  isError,
  isWorking,
  lineage,
  type Match,
  type Member,
  type NodeReport,
  type ObjectId,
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

/** How many routes at and below a member serve with nothing to report, as nearly all do. */
interface Faultless {
  count: number;
  first: Route | undefined;
}

/** The placements of the members that have more to report than a count. */
class Placements {
  readonly faultless = new Map<Member, Faultless>();
  readonly detailed = new Map<Member, Placement>();

  constructor(
    private readonly host: Host,
    private readonly key: string,
  ) {
    for (const member of host.members) this.faultless.set(member, { count: 0, first: undefined });
  }

  /** Undefined if the member is another host's. */
  get(member: Member): Placement | undefined {
    if (!this.faultless.has(member)) return undefined;
    const placement = this.detailed.get(member) ?? emptyPlacement(this.host, this.key, member);
    this.detailed.set(member, placement);
    return placement;
  }

  countFaultless(route: Route): void {
    const own = this.faultless.get(route.member);
    if (own) own.first ??= route;
    for (let next: Member | undefined = route.member; next; next = next.parent?.member) {
      const faultless = this.faultless.get(next);
      if (faultless) faultless.count++;
    }
  }
}

/** By a member's first route, since an Ingress is the same member on all its hosts. */
const faultlessPlacements = new Memo<Route, PlacementsOfObject>();

/** Reads a host's tree once, and returns each object's placements in it. `key` is the host's in the model. */
export function placementsIn(host: Host, key: string): PlacementsOfObject[] {
  const placements = new Placements(host, key);
  recordAll(host, placements);
  const recall = faultlessPlacements.over(host.members.length, key);
  const byObject = new Map<ObjectId, PlacementsOfObject>();
  placements.faultless.forEach(({ count, first }, member) => {
    const detailed = placements.detailed.get(member);
    const counted = (): PlacementsOfObject => {
      const placement = detailed ?? emptyPlacement(host, key, member);
      placement.serving += count;
      placement.total += count;
      return [member.object, [placement]];
    };
    const entry = detailed || !first ? counted() : recall(first, [count], counted);
    const earlier = byObject.get(member.object);
    byObject.set(member.object, earlier ? [member.object, earlier[1].concat(entry[1])] : entry);
  });
  return [...byObject.values()];
}

function recordAll(host: Host, placements: Placements): void {
  for (const node of [host.https, host.l4, ...host.otherNodes]) {
    if (node) record(node, undefined, placements);
  }
  for (const { parent, ...rejection } of host.rejectedChildren)
    placements.get(parent)?.rejectedChildren.push(rejection);
  for (const member of host.members)
    warnAncestors(member, member.fallBackFaults?.[0], "falls back because of", placements);
  recordShares(host, placements);
  // A TCP proxy is one more route of its HTTPProxy.
  if (host.l4 && host.http) count(host.l4, placements);
  for (const ranked of host.routes) {
    // An alias is not counted, but an error that only the alias has must still be reported.
    if (ranked.isAlias && isWorking(ranked)) continue;
    const route = asReached(ranked, host);
    if (route.verdict === "serving" && route.problems.length === 0) {
      placements.countFaultless(route);
      continue;
    }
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
        ?.shares.push({ at, host, match, weight: weightOf([route]), total: weightOf(split) });
    }
  }
}

function count(route: TreeNode, placements: Placements): void {
  for (const member of lineage(route.member)) {
    const placement = placements.get(member);
    if (!placement) continue;
    placement.total++;
    if (isWorking(route)) placement.serving++;
  }
}

function record(node: TreeNode, match: Match | undefined, placements: Placements): void {
  const own = placements.get(node.member);
  if (!own) return;
  const { at, verdict, problems } = node;
  // A root's own errors already say why its host is down.
  own.problems.push(
    ...problems.filter(({ code }) => node.member.parent || code !== "RouteError/HostNotServing"),
  );
  if (verdict === "serving") return;

  own.nodes.push({ at, match, verdict, problems });
  own.losses.push(formatPath(at));
  own.hasOwnLoss ||= !problems.every(isHarmless);
  reportToAncestors(node, placements);
}

const TRAFFIC_WARNINGS: readonly Code[] = [
  "RouteError/HostNotServing",
  "RouteError/RouteOverridden",
  "RouteError/NoBackends",
  "GatewayError/NoBackends",
];

/** Whether requests still get the responses that the object's author intended. */
function isHarmless({ code, severity }: Problem): boolean {
  return severity === "warning" && !TRAFFIC_WARNINGS.includes(code);
}

function reportToAncestors(node: TreeNode, placements: Placements): void {
  for (const { parent } of lineage(node.member)) {
    if (parent) placements.get(parent.member)?.losses.push(describeNode(node));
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
      placements
        .get(parent.member)
        ?.problems.push(warning("IncludeError/ChildHasErrors", parent.at, message));
  }
}
