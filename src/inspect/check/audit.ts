/* What someone who leaves Contour should know first. */
import { type HTTPProxy, objectKey, type ServiceSpec } from "../../api/index.ts";
import { fieldsOf, itemsOf } from "../../api/lenient.ts";
import { limitsIn } from "../../config/index.ts";
import { Findings } from "../../dag/findings.ts";
import { resolveServicePort } from "../../dag/refs/services.ts";
import { defineDesiredConfigs } from "../../delivery/desired-config.ts";
import type { Reader } from "../../incremental/index.ts";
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
import type { World } from "../dry-run/dry-run.ts";
import { type Finding, findingOn } from "../finding.ts";
import { hostsIn, type Judged, judgedIn, takesTraffic } from "../view.ts";

export function audit(world: World): Finding[] {
  const judged = [...judgedIn(world)];
  return [
    ...goingLive(world, judged),
    ...[...world.inputs.httpProxies.entries()].flatMap(([key, proxy]) =>
      world.reports.httpProxies.get(key) ? turningToTls(proxy, world) : [],
    ),
    ...notReady(world, judged),
  ];
}

/** Contour serves the rest of an object that has only these. For any other error it serves none of it. */
const SURVIVABLE = [
  "DuplicateMatchConditions",
  "IncludeNotFound",
  "RootIncludesRoot",
  "ServiceUnresolvedReference",
];

function isFatal({ type, reason }: { type: unknown; reason: unknown }, isOnInclude: boolean): boolean {
  const isOfConditions =
    String(reason).endsWith("MatchConditionsNotValid") && (isOnInclude || type === "IncludeError");
  return !isOfConditions && !(SURVIVABLE.includes(String(reason)) && !String(type).startsWith("TCPProxy"));
}

/** Contour's own word, if the object shows it for this generation. Otherwise what Contour does with the faults that we find. */
function isDark({ id, problems }: Judged, { objects }: World, isContested: boolean): boolean {
  const { metadata, status } = fieldsOf(objects.get(id));
  const conditions = itemsOf(fieldsOf(status).conditions).map(fieldsOf);
  const valid = conditions.find(
    ({ type, observedGeneration }) =>
      type === "Valid" && observedGeneration === fieldsOf(metadata).generation,
  );
  if (valid && !conditions.some(({ type }) => type === "Accepted"))
    return itemsOf(valid.errors)
      .map(fieldsOf)
      .some(({ type, reason }) => isFatal({ type, reason }, false));
  return (
    isContested ||
    problems.filter(isError).some(({ code, at }) => isFatal(splitCode(code), at[1] === "includes"))
  );
}

function goingLive(world: World, judged: readonly Judged[]): Finding[] {
  const claims = new Map<string, number>();
  const nameOf = (id: ObjectId): string =>
    world.inputs.httpProxies.get(id.slice("HTTPProxy/".length))?.spec.virtualhost?.fqdn?.toLowerCase() ?? id;
  const proxies = judged.filter(({ id }) => id.startsWith("HTTPProxy/"));
  for (const { id } of proxies) claims.set(nameOf(id), (claims.get(nameOf(id)) ?? 0) + 1);
  const dark = new Set(
    proxies.filter((one) => isDark(one, world, claims.get(nameOf(one.id)) !== 1)).map(({ id }) => id),
  );
  return [...hostsIn(world, takesTraffic)].flatMap(([, host]) => wakingOn(host, dark));
}

/** One finding for the highest dark object above each part that would serve. */
function wakingOn({ name, routes, l4, members: [root] }: Host, dark: ReadonlySet<ObjectId>): Finding[] {
  const counts = new Map<ObjectId, number>();
  for (const { member } of [...routes.filter(({ isAlias }) => !isAlias), ...(l4 ? [l4] : [])].filter(
    isWorking,
  )) {
    const id = [...lineage(member)].findLast(({ object }) => dark.has(object))?.object;
    if (id) counts.set(id, (counts.get(id) ?? 0) + 1);
  }
  return [...counts].map(([id, count]) =>
    findingOn({ id }, [], {
      severity: "warning",
      code: "Migration/GoesLive",
      message:
        id === root?.object ? `${name} is dark under Contour` : `its part of ${name} is dark under Contour`,
      cost: `${count} ${count === 1 ? "route" : "routes"} would go live`,
      suggestion: "delete what must stay dark before you switch",
    }),
  );
}

function turningToTls(
  { metadata: { namespace, name }, spec }: HTTPProxy,
  { inputs, settings }: World,
): Finding[] {
  const read: Reader = (source, key) => source.peek(key);
  const context = { read, inputs, limits: limitsIn(settings.routing.limits, namespace) };
  const ofOwner = (services: readonly ServiceSpec[] = [], ...at: FieldPath): Finding[] =>
    services.flatMap((service, index) => {
      const port =
        service.validation &&
        !service.protocol &&
        resolveServicePort(context, { ...service, namespace }, new Findings([]));
      if (!port || port.protocol) return [];
      return findingOn(
        { id: objectId("HTTPProxy", namespace, name) },
        [...at, "services", index, "validation"],
        {
          severity: "warning",
          code: "Migration/TurnsToTLS",
          message: `Contour ignores this and speaks plain text to Service ${objectKey(namespace, service.name)}; Bulkhead would speak TLS`,
          cost: "its requests fail if that backend has no TLS",
          suggestion: "remove validation, or give the backend TLS and write protocol: tls",
        },
      );
    });
  return [
    ...(spec.routes ?? []).flatMap(({ services }, index) => ofOwner(services, "spec", "routes", index)),
    ...ofOwner(spec.tcpproxy?.services, "spec", "tcpproxy"),
  ];
}

function notReady(world: World, judged: readonly Judged[]): Finding[] {
  const desiredConfigs = defineDesiredConfigs(world.graph, world.model);
  world.settle();
  return judged.flatMap(({ id, reports }) => {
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
