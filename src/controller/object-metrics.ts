import { isError, type Report, splitCode } from "../model/index.ts";
import type { Metrics } from "../telemetry/index.ts";
import type { Pipeline } from "./pipeline.ts";

/** Counts the objects from scratch. It runs at each scrape, so that no change pays for it. */
export function measureObjects({ reports, inputs }: Pipeline, metrics: Metrics): void {
  const { objects } = metrics;
  for (const gauge of Object.values(objects)) gauge.reset();
  for (const [key, report] of reports.httpProxies.entries()) {
    countProxy(report, inputs.httpProxies.get(key)?.spec.virtualhost?.fqdn, objects);
  }
  const cached = {
    HTTPProxy: inputs.httpProxies,
    TLSCertificateDelegation: inputs.delegations,
    Service: inputs.services,
    Secret: inputs.secrets,
    Namespace: inputs.namespaces,
  };
  for (const [kind, table] of Object.entries(cached))
    objects.cached.set({ kind }, [...table.entries()].length);
}

function countProxy(report: Report, fqdn: string | undefined, objects: Metrics["objects"]): void {
  const { namespace } = report.object;
  objects.proxies.inc({ namespace });
  objects.roots.inc({ namespace }, Number(fqdn !== undefined));
  objects.orphans.inc({ namespace }, Number(report.isOrphan));
  objects.fallingBack.inc({ namespace }, Number(report.fallback !== undefined));
  if (report.isOrphan) return;

  const validity = report.problems.some(isError) ? objects.invalid : objects.valid;
  validity.inc({ namespace, vhost: fqdn ?? "" });
  for (const { match, verdict, problems } of report.nodes) {
    const cause = problems.find(isError) ?? problems.at(-1);
    if (match && cause && verdict !== "degraded")
      objects.droppedRoutes.inc({ namespace, reason: splitCode(cause.code).reason });
  }
}
