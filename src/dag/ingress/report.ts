import type { Ingress } from "../../api/index.ts";
import {
  DEFAULT_FLEET,
  describeObject,
  error,
  everyRequest,
  type FieldPath,
  formatPath,
  type IngressReport,
  idOf,
  inFleet,
  losesRequests,
  type NodeReport,
  type ObjectId,
  type Problem,
  quote,
  uniqueProblems,
  warning,
} from "../../model/index.ts";
import { Findings } from "../findings.ts";
import type { Options } from "../inputs/options.ts";
import type { Placement } from "../reports/placements.ts";
import { type GrantedIngress, notGrantedProblems } from "./host-grants.ts";
import type { CanaryOutcome } from "./nginx/canaries.ts";
import { pathsOf, readMatch } from "./paths.ts";

export interface ReportContext {
  readonly written: Ingress;
  readonly options: Pick<Options, "readyMode" | "problems">;
  /** Those of the objects that share a host with it. */
  readonly warnings: readonly Problem[];
  placementsOf(id: ObjectId): readonly Placement[];
  hasGateway(name: string): boolean;
}

export function reportOnIngress(ingress: GrantedIngress, context: ReportContext): IngressReport {
  const { object, canary } = ingress;
  const places = context.placementsOf(idOf(object));
  const placed = new Set(places.map(({ host }) => host));
  const unserved = unservedHosts(ingress, (name) => placed.has(inFleet(DEFAULT_FLEET, name)), context);
  const problems = uniqueProblems([
    ...ingress.problems,
    ...places.flatMap((place) => place.problems),
    ...unserved.values(),
    ...(canary ? lostWithPrimaries(canary, context) : []),
    ...context.warnings,
    ...context.options.problems,
  ]);
  const { nodes, total } = judgePaths(context.written, places, unserved, canary ? problems : []);
  const serving = total - nodes.filter(({ verdict }) => verdict !== "degraded").length;
  return {
    object,
    readyMode: context.options.readyMode,
    problems,
    nodes,
    score: { serving, total },
    hasOwnLoss: places.some((place) => place.hasOwnLoss) || problems.some(losesRequests),
    isRefusedEveryHost:
      places.length === 0 &&
      !canary?.joins.length &&
      problems.some(({ code }) => code === "VirtualHostError/HostNotGranted"),
    canary: canary && {
      primaries: [...new Set(canary.joins.map(({ primary }) => primary))],
      missingEndpoints: canary.missingEndpoints,
    },
  };
}

/** One node for each written path that does not fully serve, however many routes and hosts it became. */
function judgePaths(
  written: Ingress,
  places: readonly Placement[],
  unserved: ReadonlyMap<string, Problem>,
  ofCanary: readonly Problem[],
): { nodes: NodeReport[]; total: number } {
  const byField = new Map<string, NodeReport>();
  for (const node of places.flatMap((place) => place.nodes)) {
    const field = formatPath(node.at);
    if ((byField.get(field)?.verdict ?? "degraded") === "degraded") byField.set(field, node);
  }
  const lostByCanary = new Map(
    ofCanary.filter(losesRequests).map((problem) => [pathOf(problem.at), problem]),
  );
  const paths = [...pathsOf(written)];
  const nodes = paths.flatMap(([host, at, path]): NodeReport[] | NodeReport => {
    const cause = unserved.get(host) ?? lostByCanary.get(formatPath(at));
    if (!cause) return byField.get(formatPath(at)) ?? [];
    const match = { ...everyRequest, path: readMatch(path, new Findings(at)) ?? everyRequest.path };
    return { at, match, verdict: "dropped", problems: [cause] };
  });
  return { nodes, total: paths.length };
}

/** The `spec.rules[0].http.paths[0]` that a field is in. */
function pathOf(at: FieldPath): string {
  return formatPath(at.slice(0, 6));
}

/** Why the Ingress is not served on a host, by the host's name. */
function unservedHosts(
  ingress: GrantedIngress,
  isPlacedOn: (name: string) => boolean,
  { hasGateway }: ReportContext,
): Map<string, Problem> {
  const unserved = new Map(notGrantedProblems(ingress, isPlacedOn));
  for (const [name, { routes, tls, isOnlyForAcme, isTlsUsedElsewhere }] of ingress.byHost) {
    const at = (routes[0] ?? tls)?.at;
    if (!at || isOnlyForAcme || isTlsUsedElsewhere || isPlacedOn(name)) continue;
    unserved.set(name, hasGateway(name) ? takenByGateway(name, at) : unusedTls(name, at));
  }
  return unserved;
}

function takenByGateway(name: string, at: FieldPath): Problem {
  const message = `gets no requests for ${quote(name)}, which the Gateway on these Envoys has`;
  return error("IngressError/HostTaken", at, message);
}

function unusedTls(name: string, at: FieldPath): Problem {
  const message = `is not used for ${quote(name)}, because no rule or default backend of this namespace serves that host`;
  return warning("TLSError/IgnoredField", at, message);
}

/** A canary gets its requests through the route of its primary Ingress. */
function lostWithPrimaries({ joins }: CanaryOutcome, { placementsOf }: ReportContext): Problem[] {
  const lostBy = new Map(
    [...new Set(joins.map(({ primary }) => primary))].map((primary) => {
      const lost = placementsOf(primary).flatMap(({ nodes }) => nodes.filter(isLost));
      return [primary, new Set(lost.map(({ at }) => formatPath(at)))];
    }),
  );
  return joins.flatMap(({ at, primary, primaryAt }) => {
    if (!lostBy.get(primary)?.has(formatPath(primaryAt))) return [];
    const message = `gets no requests, because ${formatPath(primaryAt)} of ${describeObject(primary)} does not serve`;
    return warning("RouteError/HostNotServing", at, message);
  });
}

function isLost({ verdict }: NodeReport): boolean {
  return verdict !== "degraded";
}
