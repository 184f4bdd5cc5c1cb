import type { Reader, Source } from "../../incremental/index.ts";
import {
  dropsRule,
  error,
  formatPath,
  type Hold,
  type Problem,
  type Report,
  type RouteReport,
  uniqueProblems,
  warning,
} from "../../model/index.ts";
import type { Placement } from "../reports/placements.ts";
import type { Displaced, SharedHostWarnings } from "../reports/shared-hosts.ts";
import { hostKey } from "./attached-routes.ts";
import type { AttachedHostname, Attachment } from "./attachment.ts";
import { type HostnameOwners, otherOwnerOf } from "./hosts.ts";
import type { CompiledRoute } from "./route.ts";
import { isSpecError } from "./rule.ts";

export interface RouteReportSources {
  readonly owners: HostnameOwners;
  /** By an object's id. */
  readonly placements: Source<readonly Placement[]>;
  /** By a host's key. */
  readonly holds: Source<readonly Hold[]>;
  readonly warnings: SharedHostWarnings;
}

export function reportOnRoute(route: CompiledRoute, read: Reader, sources: RouteReportSources): RouteReport {
  const { object, recording, attachments } = route;
  const parents = attachments.map((attachment) => ({
    ref: attachment.ref,
    fleet: attachment.fleet,
    report: reportOnParent(
      attachment.rules ? { ...route, rules: attachment.rules } : route,
      attachment,
      read,
      sources,
    ),
  }));
  return { object, recording, parents };
}

/** A route with a spec error in every rule is not accepted, though its matches still answer 5xx. */
export function hasValidRule({ rules }: CompiledRoute): boolean {
  return rules.length === 0 || rules.some(({ problems }) => !problems.some(isSpecError));
}

export function lostToRoots(
  { id, attachments }: CompiledRoute,
  read: Reader,
  owners: HostnameOwners,
): Displaced[] | undefined {
  const lost = attachments.flatMap(({ at, namesBesideRoots }) =>
    namesBesideRoots
      .filter((name) => owners.proxyOwning(read, name))
      .map((name) => ({ object: id, at, name })),
  );
  return lost.length > 0 ? lost : undefined;
}

function reportOnParent(
  route: CompiledRoute,
  attachment: Attachment,
  read: Reader,
  sources: RouteReportSources,
): Report {
  const { object, options, rules, recording, fallback } = route;
  const hosts = new Set(attachment.hostnames.map(hostKey));
  const places = (read(sources.placements, route.id) ?? []).filter(({ host }) => hosts.has(host));
  const nodes = places.flatMap((place) => place.nodes);
  const ofRules = rules.flatMap((rule) => rule.problems);
  const listenerProblems = attachment.refusal
    ? [attachment.refusal]
    : [...attachment.notGranted, ...route.problems, ...listenerProblemsOf(attachment, read, sources)];
  const ofServing = [...listenerProblems, ...ofRules, ...places.flatMap((place) => place.problems)];
  const shared = (read(sources.warnings, route.id) ?? []).flatMap(({ fleet, problem }) =>
    fleet === attachment.fleet && attachment.listeners.length > 0 ? problem : [],
  );
  const dropped = [...rules, ...nodes].filter(
    ({ verdict, problems }) => verdict === "held" && problems.some(dropsRule),
  );
  const losses = [...new Set(dropped.map(({ at }) => formatPath(at)))];
  const serving = rules.filter(
    ({ at, verdict }) => verdict !== "held" && !losses.includes(formatPath(at)),
  ).length;
  return {
    object,
    readyMode: options.readyMode,
    recording,
    fallback: fallback && { generation: fallback.generation, faults: fallback.faults },
    notAccepted: attachment.refusal
      ? [attachment.refusal]
      : hasValidRule(route)
        ? []
        : ofRules.filter(isSpecError),
    isOrphan: false,
    problems: uniqueProblems([...(fallback?.problems ?? []), ...ofServing, ...shared, ...options.problems]),
    nodes,
    parents: [],
    shares: [],
    score: { serving, total: rules.length },
    servesAny: serving > 0 && !attachment.refusal,
    losses,
    hasOwnLoss: places.length === 0 || places.some((place) => place.hasOwnLoss),
  };
}

/** Why a route that its parent has accepted still gets no requests. */
function listenerProblemsOf(
  { at, hostnames, listeners }: Attachment,
  read: Reader,
  { owners, holds }: RouteReportSources,
): Problem[] {
  const broken = error(
    "GatewayError/ListenerNotServing",
    at,
    "a listener that it attaches to does not serve; see that parent's status",
  );
  const problemsAt = ({ listener: key, name }: AttachedHostname): Problem[] => {
    const listener = read(owners.activeListeners, key);
    if (!listener?.isServing) return [broken];
    const [refusal] = read(holds, key) ?? [];
    if (refusal) return [error(refusal.code, at, `its listener is down. ${refusal.message}`)];
    const otherOwner = otherOwnerOf(name, listener, read, owners);
    if (!otherOwner) return [];
    const message = `gets no requests for ${name} on port ${listener.port}, because ${otherOwner} has that name`;
    // With no sectionName, a route is on the narrower listener too, and has lost nothing.
    if (!otherOwner.startsWith("HTTPProxy"))
      return hostnames.some((other) => other.name === name && other.listener !== key)
        ? []
        : [warning("RouteError/RouteOverridden", at, message)];
    return [error("GatewayError/HostnameConflict", at, message)];
  };
  const hasInactiveListener = new Set(hostnames.map(({ listener }) => listener)).size < listeners.length;
  return [...(hasInactiveListener ? [broken] : []), ...hostnames.flatMap(problemsAt)];
}
