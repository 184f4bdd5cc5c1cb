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
  type TreeNode,
  teamsAmong,
  warning,
  weightOf,
} from "../../model/index.ts";

/** How one object fares at one place in a tree. */
export interface Placement {
  /** The host's key in the model. Only those that reports read have it. */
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

/** Reads a host's tree once, and gives each member what concerns it. */
export function placementsIn(host: Host): Map<Member, Placement> {
  const placements = new Map(host.members.map((member) => [member, emptyPlacement(host, member)]));
  for (const node of [host.https, host.l4, ...host.otherNodes]) {
    if (node) record(node, undefined, placements);
  }
  for (const { parent, ...refusal } of host.rejectedChildren)
    placements.get(parent)?.rejectedChildren.push(refusal);
  for (const member of host.members)
    tellOfFault(member, member.fallBackFaults?.[0], "falls back over", placements);
  recordShares(host, placements);
  // A TCP proxy is one more route of its HTTPProxy.
  if (host.l4 && host.http) count(host.l4, placements);
  for (const ranked of host.routes) {
    // A further match of a node counts for nothing, but a fault found on it alone must still be told.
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

/** A sound route still does not serve when its requests are sent to an HTTPS that is down. */
function asReached(route: Route, { https, name }: Host): Route {
  if (!https || route.scheme === "http" || isWorking(https) || !isWorking(route)) return route;
  const verdict = route.permitInsecure ? "degraded" : "held";
  const message = `cannot be reached over HTTPS on ${name}; see ${describeObject(https.member.object)}`;
  const problem = warning("RouteError/HostNotServing", route.at, message);
  return { ...route, verdict, problems: [...route.problems, problem] };
}

function recordShares({ name: host, routes }: Host, placements: Map<Member, Placement>): void {
  for (const team of teamsAmong(routes).values()) {
    for (const route of team.filter(({ isAlias }) => !isAlias)) {
      const { member, at, match } = route;
      placements
        .get(member)
        ?.shares.push({ at, host, match, weight: weightOf([route]), total: weightOf(team) });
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
  // A root knows from its own errors why its host is down.
  own.problems.push(
    ...problems.filter(({ code }) => node.member.parent || code !== "RouteError/HostNotServing"),
  );
  if (verdict === "serving") return;

  own.nodes.push({ at, match, verdict, problems });
  own.losses.push(formatPath(at));
  own.hasOwnLoss ||= !problems.every(isHarmless);
  tellAncestors(node, placements);
}

const COSTLY_WARNINGS: readonly Code[] = [
  "RouteError/HostNotServing",
  "RouteError/RouteOverridden",
  "RouteError/NoBackends",
  "GatewayError/NoBackends",
];

/** What leaves the object's own requests with the answers that its author wrote. */
function isHarmless({ code, severity }: Problem): boolean {
  return severity === "warning" && !COSTLY_WARNINGS.includes(code);
}

function tellAncestors(node: TreeNode, placements: Map<Member, Placement>): void {
  for (const { parent } of lineage(node.member)) {
    if (parent) placements.get(parent.member)?.losses.push(describeNode(node));
  }
  tellOfFault(node.member, node.problems.find(isError), "has", placements);
}

function tellOfFault(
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
