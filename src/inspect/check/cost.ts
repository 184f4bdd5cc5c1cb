/* A problem's effect on traffic, read from the nodes that have the problem. */
import { dequal } from "dequal";
import { objectKey } from "../../api/index.ts";
import { covers, overlap } from "../../dag/hosts/bypass.ts";
import {
  describeMatch,
  describeNode,
  describeProblem,
  everyRequest,
  formatPath,
  type Host,
  isError,
  isWorking,
  type ObjectId,
  type Problem,
  ROUTE_POLICY,
  type Route,
  splitObjectId,
  type TreeNode,
} from "../../model/index.ts";
import { listSome } from "../../status/budget.ts";
import { describeHost, hostsIn, type ObjectStatus, takesTraffic, type View } from "../view.ts";

export function problemKey(id: ObjectId, problem: Problem): string {
  return `${id} ${describeProblem(problem)}`;
}

export class Costs {
  private readonly byProblem = new Map<string, Set<string>>();

  /** By a RoutePolicy's id: the routes that answer 5xx because of it. */
  private readonly byPolicy = new Map<ObjectId, Set<string>>();

  constructor(private readonly view: View) {
    for (const [, host] of hostsIn(view)) {
      const name = (): string => describeHost(host, view);
      for (const route of host.routes)
        this.note(route, () => (takesTraffic(host) ? ofRoute(route, host, name()) : ofExtension(route)));
      for (const route of host.routes) this.notePolicies(route, () => ofRoute(route, host, name()));
      for (const policy of host.otherNodes) this.note(policy, () => ofPolicy(policy, host, name()));
      const { https, l4 } = host;
      if (https)
        this.note(https, () => (isWorking(https) ? undefined : `${name()} refuses HTTPS connections`));
      if (l4) this.note(l4, () => ofL4Proxy(l4, name()));
    }
  }

  of({ id, reports, listenerProblems }: ObjectStatus, problem: Problem): string | undefined {
    const fallback = reports.find(({ report }) => report.fallback)?.report.fallback;
    if (fallback && isError(problem))
      return `none: generation ${fallback.generation} keeps serving, and this edit waits`;
    const costs = this.byProblem.get(problemKey(id, problem));
    if (costs) return listSome([...costs], 3, "; ");
    if (!isError(problem)) return undefined;
    const ofPolicy = this.ofRoutePolicy(id, problem);
    if (ofPolicy) return ofPolicy;
    if (listenerProblems?.some((one) => describeProblem(one) === describeProblem(problem)))
      return problem.at[1] === "listeners" ? "this listener serves nothing" : "none of its listeners serves";
    const ofOrphan = reports.some(({ report }) => report.isOrphan) && onceIncluded(problem);
    if (ofOrphan) return ofOrphan;
    if (reports.length > 0 && reports.every(({ report }) => !report.servesAny))
      return "the object serves nothing";
    return /^(parentRefs|virtualhost)$/.test(String(problem.at[1]))
      ? "it gets no requests through this parent"
      : "this field has no effect";
  }

  private ofRoutePolicy(id: ObjectId, problem: Problem): string | undefined {
    const { kind, namespace, name } = splitObjectId(id);
    const report =
      kind === ROUTE_POLICY ? this.view.reports.routePolicies.get(objectKey(namespace, name)) : undefined;
    if (!report?.notAccepted.some((one) => dequal(one, problem))) return undefined;
    if (problem.at[1] === "targetRefs") return "the policy applies to nothing";
    return listSome([...(this.byPolicy.get(id) ?? ["its routes answer 5xx"])], 3, "; ");
  }

  private notePolicies({ verdict, policySources = [] }: Route, describe: () => string | undefined): void {
    for (const { policy, invalid } of policySources) {
      const cost = verdict === "held" && invalid.length > 0 && describe();
      if (cost) this.byPolicy.set(policy, (this.byPolicy.get(policy) ?? new Set<string>()).add(cost));
    }
  }

  private note({ member, problems }: TreeNode, describe: () => string | undefined): void {
    for (const problem of problems) {
      const [key, cost] = [problemKey(member.object, problem), describe()];
      if (cost) this.byProblem.set(key, (this.byProblem.get(key) ?? new Set<string>()).add(cost));
    }
  }
}

/** A child is often checked without its root. It then has no nodes, so the cost is inferred from the field. */
function onceIncluded({ code, at }: Problem): string | undefined {
  if (at[1] === "includes") return "under a root, this include answers 502";
  if (at[1] !== "routes") return undefined;
  return code === "ServiceError/ServiceUnresolvedReference"
    ? "under a root, this route answers 503 unless it has another backend"
    : "under a root, this route answers 503";
}

function ofRoute(route: Route, host: Host, hostName: string): string | undefined {
  const { verdict, match, action } = route;
  const requests = `${hostName} (${describeMatch(match)})`;
  if (verdict === "dropped") return `it gets no requests for ${requests}`;
  if (verdict === "held") return ofHeldRoute(route, host, requests);
  if (verdict !== "degraded") return undefined;
  const isPartlyRefused =
    action.kind === "weighted" && action.actions.some((choice) => choice.action.kind === "respond");
  return isPartlyRefused
    ? `this backend's share of the requests for ${requests} fails`
    : `${requests} is still served, without this part`;
}

/** A held route answers only the requests that no working route ranked above it matches. */
function ofHeldRoute(held: Route, { routes }: Host, requests: string): string {
  const { match, action } = held;
  const above = routes
    .slice(0, routes.indexOf(held))
    .filter((route) => isWorking(route) && (overlap(route.match, match) || overlap(match, route.match)));
  const winner = above.find((route) => shadows(route, held));
  if (winner)
    return `it gets no requests: those for ${requests} go to ${describeNode(winner)}, which ranks higher`;
  const exceptions = listSome([...new Set(above.map((route) => describeMatch(route.match)))], 3, " or ");
  const status = action.kind === "respond" ? action.status : "an error";
  return `requests for ${requests} get ${status}${exceptions && `, unless they match ${exceptions}`}`;
}

function shadows({ match, scheme }: Route, held: Route): boolean {
  const hasLimits =
    match.excludedPrefixes || match.path.kind === "regex" || (scheme && scheme !== held.scheme);
  const path = dequal(match.path, held.match.path) ? everyRequest.path : match.path;
  return !hasLimits && covers({ ...match, path }, held.match);
}

function ofExtension({ verdict }: Route): string | undefined {
  if (verdict === "serving") return undefined;
  return verdict === "held" ? "the routes that it protects get 503" : "its other Services take all the calls";
}

function ofPolicy(policy: TreeNode, { routes }: Host, host: string): string | undefined {
  if (policy.verdict === "serving") return undefined;
  const isBehindIt = ({ code, message }: Problem): boolean =>
    code === "RouteError/HostNotServing" && message.includes(formatPath(policy.at));
  const held = routes.filter(({ isAlias, problems }) => !isAlias && problems.some(isBehindIt)).length;
  return held > 0
    ? `${held} of the routes of ${host} ${held === 1 ? "answers" : "answer"} 503`
    : `${host} is served without this part`;
}

function ofL4Proxy({ verdict }: TreeNode, host: string): string | undefined {
  if (verdict === "serving") return undefined;
  return verdict === "degraded"
    ? `this backend gets none of the connections to ${host}`
    : `connections to ${host} are closed`;
}
