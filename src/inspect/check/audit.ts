/* What would change in a cluster that switches from Contour. */
import { type HTTPProxy, objectKey, type ServiceSpec } from "../../api/index.ts";
import { type Fields, fieldsOf, itemsOf } from "../../api/lenient.ts";
import { limitsIn } from "../../config/index.ts";
import { Findings } from "../../dag/findings.ts";
import { resolveServicePort } from "../../dag/refs/services.ts";
import { defineDesiredConfigs } from "../../delivery/desired-config.ts";
import {
  DEFAULT_FLEET,
  type FieldPath,
  type Host,
  inFleet,
  isError,
  isWorking,
  lineage,
  type ObjectId,
  objectId,
  splitCode,
} from "../../model/index.ts";
import { whyNotReady } from "../../status/ready.ts";
import type { DryRun } from "../dry-run/dry-run.ts";
import { type Finding, findingOn } from "../finding.ts";
import { counted } from "../terminal.ts";
import { hostsIn, type ObjectStatus, statusesIn, takesTraffic } from "../view.ts";

export function audit(dryRun: DryRun): Finding[] {
  const statuses = [...statusesIn(dryRun)];
  return [
    ...goingLive(dryRun, statuses),
    ...[...dryRun.inputs.httpProxies.entries()].flatMap(([key, proxy]) =>
      dryRun.reports.httpProxies.get(key) ? turningToTls(proxy, dryRun) : [],
    ),
    ...notReady(dryRun, statuses),
  ];
}

/** With only these errors, Contour serves the rest of an object. With any other, it serves none of it. */
const NON_FATAL = [
  "DuplicateMatchConditions",
  "IncludeNotFound",
  "RootIncludesRoot",
  "ServiceUnresolvedReference",
];

function isFatal({ type, reason }: Fields, isOnInclude = false): boolean {
  const isOfConditions =
    String(reason).endsWith("MatchConditionsNotValid") && (isOnInclude || type === "IncludeError");
  return !isOfConditions && !(NON_FATAL.includes(String(reason)) && !String(type).startsWith("TCPProxy"));
}

/** Uses the status that Contour wrote for this generation, if there is one. Otherwise predicts it from the errors that we find. */
function isOffline({ id, problems }: ObjectStatus, { objects }: DryRun, hasHostConflict: boolean): boolean {
  const { metadata, status } = fieldsOf(objects.get(id));
  const conditions = itemsOf(fieldsOf(status).conditions).map(fieldsOf);
  const valid = conditions.find(
    ({ type, observedGeneration }) =>
      type === "Valid" && observedGeneration === fieldsOf(metadata).generation,
  );
  // Contour writes no Accepted, so Bulkhead serves such an object already.
  const isOurs = conditions.some(({ type }) => type === "Accepted");
  if (valid) return !isOurs && itemsOf(valid.errors).some((error) => isFatal(fieldsOf(error)));
  const errors = problems.filter(isError);
  return hasHostConflict || errors.some(({ code, at }) => isFatal(splitCode(code), at[1] === "includes"));
}

function goingLive(dryRun: DryRun, statuses: readonly ObjectStatus[]): Finding[] {
  const claims = new Map<string, number>();
  const nameOf = (id: ObjectId): string =>
    dryRun.inputs.httpProxies.get(id.slice("HTTPProxy/".length))?.spec.virtualhost?.fqdn?.toLowerCase() ?? id;
  const proxies = statuses.filter(({ id }) => id.startsWith("HTTPProxy/"));
  for (const { id } of proxies) claims.set(nameOf(id), (claims.get(nameOf(id)) ?? 0) + 1);
  const offline = new Set(
    proxies.filter((one) => isOffline(one, dryRun, claims.get(nameOf(one.id)) !== 1)).map(({ id }) => id),
  );
  return [...hostsIn(dryRun, takesTraffic)].flatMap(([, host]) => goingLiveOn(host, offline));
}

/** Counts each working route against the highest object above it that Contour does not serve. */
function goingLiveOn({ name, routes, l4, members: [root] }: Host, offline: ReadonlySet<ObjectId>): Finding[] {
  const counts = new Map<ObjectId, number>();
  const nodes = [...routes.filter(({ isAlias }) => !isAlias), ...(l4 ? [l4] : [])];
  for (const { member } of nodes.filter(isWorking)) {
    const id = [...lineage(member)].findLast(({ object }) => offline.has(object))?.object;
    if (id) counts.set(id, (counts.get(id) ?? 0) + 1);
  }
  return [...counts].map(([id, count]) =>
    findingOn({ id }, [], {
      severity: "warning",
      code: "Migration/GoesLive",
      message: `Contour does not serve ${id === root?.object ? "" : "its part of "}${name}`,
      cost: `${counted(count, "route")} would go live`,
      suggestion: "delete what must stay offline before you switch",
    }),
  );
}

function turningToTls({ metadata, spec }: HTTPProxy, { read, inputs, settings }: DryRun): Finding[] {
  const { namespace, name } = metadata;
  const id = objectId("HTTPProxy", namespace, name);
  const context = { read, inputs, settings, limits: limitsIn(settings.routing.limits, namespace) };
  const ofOwner = (services: readonly ServiceSpec[] = [], ...at: FieldPath): Finding[] =>
    services.flatMap((service, index) => {
      const port =
        service.validation &&
        !service.protocol &&
        resolveServicePort(context, { ...service, namespace }, new Findings([]));
      if (!port || port.protocol) return [];
      return findingOn({ id }, [...at, "services", index, "validation"], {
        severity: "warning",
        code: "Migration/TurnsToTLS",
        message: `Contour ignores this and speaks plain text to Service ${objectKey(namespace, service.name)}; Bulkhead would speak TLS`,
        cost: "its requests fail if that backend has no TLS",
        suggestion: "remove validation, or give the backend TLS and write protocol: tls",
      });
    });
  return [
    ...(spec.routes ?? []).flatMap(({ services }, index) => ofOwner(services, "spec", "routes", index)),
    ...ofOwner(spec.tcpproxy?.services, "spec", "tcpproxy"),
  ];
}

function notReady(dryRun: DryRun, statuses: readonly ObjectStatus[]): Finding[] {
  const desiredConfigs = defineDesiredConfigs(dryRun.graph, dryRun.model, dryRun.settings.envoy);
  dryRun.settle();
  return statuses.flatMap(({ id, reports }) => {
    const [obstacle] = reports.flatMap(({ report, fleet = DEFAULT_FLEET }) =>
      report.readyMode === "Off" ? [] : (whyNotReady(report, desiredConfigs.get(inFleet(fleet, id))) ?? []),
    );
    if (!obstacle) return [];
    const detail = reports.some(({ report }) => report.problems.some(isError))
      ? "it has errors"
      : obstacle.message;
    return findingOn({ id }, [], {
      severity: "warning",
      code: "Migration/NotReady",
      message: `would not be Ready (${obstacle.reason}): ${detail}`,
    });
  });
}
