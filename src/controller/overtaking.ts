/*
 * A change may be committed before another namespace's earlier one, unless its author may have relied on their order: as when a
 * child is created and then included, or a root gains an IP filter and then its child a route.
 */
import type { Overtaking } from "../incremental/index.ts";
import {
  type GatewayReport,
  type Host,
  isError,
  isWorking,
  type ListenerSetReport,
  type Problem,
  splitObjectId,
} from "../model/index.ts";
import type { Pipeline } from "./pipeline.ts";

/** A lane of the rebuilder, with a name that no namespace can have. Status waits for it, or Ready could miss a NACK. */
export const REJECTIONS = "Envoy's rejections";

export function mayOvertake(pipeline: Pipeline, overtaking: Overtaking): boolean {
  const { lanes, earlierLanes, changesOf } = overtaking;
  if (lanes.includes(REJECTIONS) || earlierLanes.every((lane) => lane === REJECTIONS)) return true;
  const hosts = changesOf(pipeline.model.hosts);
  // A ListenerSet's routes, and a route whose own policy goes, may rely on a RoutePolicy of the Gateway.
  const { gatewayRoutes, routePolicies } = pipeline.inputs;
  const mayRelyOnGateway = changesOf(gatewayRoutes).length + changesOf(routePolicies).length > 0;
  const listeners = mayRelyOnGateway ? hosts.flatMap(([host]) => host?.parentListener ?? []) : [];
  const above = new Set([
    ...listeners.flatMap(({ namespace, gatewayNamespace }) => [namespace, gatewayNamespace]),
    ...hosts.flatMap(([host]) => (host ? namespacesAbove(host) : [])),
    ...changesOf(gatewayRoutes).flatMap(
      ([route]) => route?.spec.parentRefs.flatMap(({ namespace }) => namespace ?? []) ?? [],
    ),
  ]);
  return (
    !earlierLanes.some((lane) => above.has(lane) && !lanes.includes(lane)) &&
    !hosts.some(([host, before]) => servingNodes(host) < servingNodes(before)) &&
    !addsErrors(pipeline, overtaking)
  );
}

/** Those of its root, and of every other HTTPProxy that has children. */
function namespacesAbove({ members }: Host): string[] {
  const root = members.slice(0, 1).filter(({ object }) => splitObjectId(object).kind === "HTTPProxy");
  const parents = new Set([...root, ...members.flatMap(({ parent }) => parent?.member ?? [])]);
  return [...parents].map(({ object }) => splitObjectId(object).namespace);
}

function servingNodes(host: Host | undefined): number {
  return [host?.https, host?.l4, ...(host?.routes ?? [])].filter((node) => node && isWorking(node)).length;
}

function addsErrors({ reports }: Pipeline, { changesOf }: Overtaking): boolean {
  const adds = <Report>(
    changes: readonly (readonly [Report | undefined, Report | undefined])[],
    problemsOf: (report: Report) => readonly Problem[],
  ): boolean => {
    const errorsIn = (report: Report | undefined): number =>
      report ? problemsOf(report).filter(isError).length : 0;
    return changes.some(([report, before]) => errorsIn(report) > errorsIn(before));
  };
  return (
    adds(changesOf(reports.httpProxies), ({ problems }) => problems) ||
    adds(changesOf(reports.extensionServices), ({ problems }) => problems) ||
    adds(changesOf(reports.routePolicies), ({ problems }) => problems) ||
    adds(changesOf(reports.ingresses), ({ problems }) => problems) ||
    adds(changesOf(reports.routePolicies), ({ problems }) => problems) ||
    adds(changesOf(reports.gatewayRoutes), ({ parents }) =>
      parents.flatMap(({ report }) => report.problems),
    ) ||
    adds<GatewayReport | ListenerSetReport>(
      [...changesOf(reports.gateways), ...changesOf(reports.listenerSets)],
      ({ notAccepted, listeners }) => [...notAccepted, ...listeners.flatMap(({ problems }) => problems)],
    )
  );
}
