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
  /** The host's key in the model. Set by `definePlacements`. */
  readonly host?: string;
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

/** Reads a host's tree once, and returns the placement of each member. */
export function placementsIn(host: Host): Map<Member, Placement> {
  const placements = new Map(host.members.map((member) => [member, emptyPlacement(host, member)]));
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
    record(route, route.match, placements);
    if (!route.isAlias) count(route, placements);
  }
  return placements;
}

function emptyPlacement(host: Host, { parent, inherited, attachment }: Member): Placement {
  return {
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

function recordShares({ name: host, routes }: Host, placements: Map<Member, Placement>): void {
  for (const split of splitsAmong(routes).values()) {
    for (const route of split.filter(({ isAlias }) => !isAlias)) {
      const { member, at, match } = route;
      placements
        .get(member)
        ?.shares.push({ at, host, match, weight: weightOf([route]), total: weightOf(split) });
    }
  }
}

function count(route: TreeNode, placements: Map<Member, Placement>): void {
  for (const member of lineage(route.member)) {
    const placement = placements.get(member);
    if (!placement) continue;
    placement.total++;
    if (isWorking(route)) placement.serving++;
  }
}

function record(node: TreeNode, match: Match | undefined, placements: Map<Member, Placement>): void {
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

function reportToAncestors(node: TreeNode, placements: Map<Member, Placement>): void {
  for (const { parent } of lineage(node.member)) {
    if (parent) placements.get(parent.member)?.losses.push(describeNode(node));
  }
  warnAncestors(node.member, node.problems.find(isError), "has", placements);
}

function warnAncestors(
  child: Member,
  fault: Problem | undefined,
  verb: string,
  placements: Map<Member, Placement>,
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
