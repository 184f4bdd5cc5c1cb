import {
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
  type Route,
  type TreeNode,
  warning,
} from "../model/index.ts";

/** How one object fares at one place in a tree. */
export interface Placement {
  readonly parent: ParentReport | undefined;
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
  for (const node of [...(host.https ? [host.https] : []), ...host.lostPolicies]) {
    record(node, undefined, placements);
  }
  for (const ranked of host.routes) {
    // A further match of a node counts for nothing, but a fault found on it alone must still be told.
    if (ranked.isAlias && isWorking(ranked)) continue;
    const route = asReached(ranked, host);
    record(route, route.match, placements);
    if (!route.isAlias) count(route, placements);
  }
  return placements;
}

function emptyPlacement(host: Host, { parent, inherited }: Member): Placement {
  return {
    parent: parent && { host: host.name, parent: parent.member.object, inherited },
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
  if (!https || isWorking(https) || !isWorking(route)) return route;
  const verdict = route.allowsPlain ? "degraded" : "held";
  const message = `cannot be reached over HTTPS on ${name}; see ${describeObject(https.member.object)}`;
  const problem = warning("RouteError/HostNotServing", route.at, message);
  return { ...route, verdict, problems: [...route.problems, problem] };
}

function count(route: Route, placements: Map<Member, Placement>): void {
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

/** What leaves the object's own requests with the answers that its author wrote. */
function isHarmless({ code, severity }: Problem): boolean {
  return (
    severity === "warning" && code !== "RouteError/HostNotServing" && code !== "RouteError/RouteOverridden"
  );
}

function tellAncestors(node: TreeNode, placements: Map<Member, Placement>): void {
  const child = describeObject(node.member.object);
  const fault = node.problems.find(isError);
  for (const { parent } of lineage(node.member)) {
    const ancestor = parent && placements.get(parent.member);
    if (!ancestor) continue;
    ancestor.losses.push(`${formatPath(node.at)} of ${child}`);
    if (!fault) continue;
    const message = `${child} has an error at ${describeProblem(fault)}`;
    ancestor.problems.push(warning("IncludeError/ChildHasErrors", parent.at, message));
  }
}
