import { allProblems } from "../inspect/all-problems.ts";
import type { View } from "../inspect/view.ts";
import {
  DEFAULT_FLEET,
  formatPath,
  idOf,
  inFleet,
  isError,
  losesRequests,
  mainCause,
  type NodeReport,
  type Report,
  type RouteReport,
  splitCode,
  splitObjectId,
} from "../model/index.ts";
import type { Metrics } from "../telemetry/index.ts";
import type { Pipeline } from "./pipeline.ts";

type Gauges = Metrics["objects"];

/** Counts the objects from scratch. It runs at each scrape, so that no change pays for it. */
export function measureObjects(pipeline: Pipeline, view: View, { objects: gauges }: Metrics): void {
  const { reports, inputs } = pipeline;
  for (const gauge of Object.values(gauges)) gauge.reset();
  for (const [key, report] of reports.httpProxies.entries())
    countProxy(report, inputs.httpProxies.get(key)?.spec.virtualhost?.fqdn, gauges);
  for (const [, { object, nodes }] of reports.ingresses.entries())
    countDropped(object.namespace, nodes.filter(isDropped), gauges);
  for (const [, report] of reports.gatewayRoutes.entries()) countRoute(report, gauges);
  countByKind(view, gauges);
  countWithoutEndpoints(pipeline, gauges);
  const cached = {
    HTTPProxy: inputs.httpProxies,
    TLSCertificateDelegation: inputs.delegations,
    Service: inputs.services,
    Secret: inputs.secrets,
    Namespace: inputs.namespaces,
  };
  for (const [kind, table] of Object.entries(cached))
    gauges.cached.set({ kind }, [...table.entries()].length);
}

function countProxy(report: Report, fqdn: string | undefined, gauges: Gauges): void {
  const { namespace } = report.object;
  gauges.proxies.inc({ namespace });
  gauges.roots.inc({ namespace }, Number(fqdn !== undefined));
  gauges.orphans.inc({ namespace }, Number(report.isOrphan));
  gauges.fallingBack.inc({ namespace }, Number(report.fallback !== undefined));
  if (report.isOrphan) return;

  const validity = report.problems.some(isError) ? gauges.invalid : gauges.valid;
  validity.inc({ namespace, vhost: fqdn ?? "" });
  countDropped(
    namespace,
    report.nodes.filter((node) => node.match && isDropped(node)),
    gauges,
  );
}

/** A rule counts once, on however many parents, hostnames and matches it is lost. */
function countRoute({ object: { namespace }, parents }: RouteReport, gauges: Gauges): void {
  const byRule = new Map<string, Pick<NodeReport, "problems">>();
  for (const { report } of parents) {
    const isOnNoHost = report.hasOwnLoss && report.nodes.length === 0;
    for (let rule = 0; isOnNoHost && rule < report.score.total; rule++)
      byRule.set(formatPath(["spec", "rules", rule]), report);
    for (const node of report.nodes.filter(isDropped)) byRule.set(formatPath(node.at), node);
  }
  countDropped(namespace, [...byRule.values()], gauges);
  gauges.fallingBack.inc({ namespace }, Number(parents.some(({ report }) => report.fallback)));
}

function isDropped({ verdict }: NodeReport): boolean {
  return verdict !== "degraded";
}

function countDropped(
  namespace: string,
  nodes: readonly Pick<NodeReport, "problems">[],
  gauges: Gauges,
): void {
  for (const { problems } of nodes) {
    const cause = mainCause(problems);
    if (cause) gauges.droppedRoutes.inc({ namespace, reason: splitCode(cause.code).reason });
  }
}

function countByKind(view: View, gauges: Gauges): void {
  for (const { id, problems } of allProblems(view)) {
    const { kind, namespace } = splitObjectId(id);
    gauges.all.inc({ kind, namespace });
    const cause = mainCause(problems.filter(losesRequests));
    if (cause) gauges.broken.inc({ kind, namespace, reason: splitCode(cause.code).reason });
  }
}

/** It leaves out the objects that have asked Ready to ignore their endpoints. */
function countWithoutEndpoints({ reports, desiredConfigs }: Pipeline, gauges: Gauges): void {
  const count = ({ object: { kind, namespace } }: Pick<Report, "object">, isLacking: boolean): void => {
    if (isLacking) gauges.withoutEndpoints.inc({ kind, namespace });
  };
  const lacks = (
    { object, readyMode }: Pick<Report, "object" | "readyMode">,
    fleet = DEFAULT_FLEET,
  ): boolean =>
    readyMode === "Full" &&
    Boolean(desiredConfigs.get(inFleet(fleet, idOf(object)))?.missingEndpoints.length);
  for (const table of [reports.httpProxies, reports.extensionServices])
    for (const [, report] of table.entries()) count(report, lacks(report));
  for (const [, report] of reports.ingresses.entries())
    count(
      report,
      lacks(report) || (report.readyMode === "Full" && Boolean(report.canary?.missingEndpoints.length)),
    );
  for (const [, route] of reports.gatewayRoutes.entries())
    count(
      route,
      route.parents.some(({ report, fleet }) => lacks(report, fleet)),
    );
  for (const [, policy] of reports.routePolicies.entries())
    count(policy, policy.readyMode === "Full" && policy.missingEndpoints.length > 0);
}
