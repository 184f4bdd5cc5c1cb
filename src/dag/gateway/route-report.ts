import type { Reader, Source } from "../../incremental/index.ts";
import {
  error,
  formatPath,
  type Hold,
  isError,
  type Problem,
  type Report,
  type RouteReport,
  uniqueProblems,
  warning,
} from "../../model/index.ts";
import type { Placement } from "../reports/placements.ts";
import { hostKey } from "./attached-routes.ts";
import type { AttachedHostname, Attachment } from "./attachment.ts";
import { type Grounds, whoElseHas } from "./hosts.ts";
import type { CompiledRoute } from "./route.ts";
import { isMiswritten } from "./rule.ts";

export interface Aftermath {
  readonly grounds: Grounds;
  /** By an object's id. */
  readonly placements: Source<readonly Placement[]>;
  /** By a host's key. */
  readonly holds: Source<readonly Hold[]>;
}

export function reportOnRoute(route: CompiledRoute, read: Reader, aftermath: Aftermath): RouteReport {
  const { object, recording, attachments } = route;
  const parents = attachments.map((attachment) => ({
    ref: attachment.ref,
    fleet: attachment.fleet,
    report: reportOnParent(route, attachment, read, aftermath),
  }));
  return { object, recording, parents };
}

/** A route whose every rule is miswritten is not accepted, though it still holds its matches. */
export function hasSoundRule({ rules }: CompiledRoute): boolean {
  return rules.length === 0 || rules.some(({ problems }) => !problems.some(isMiswritten));
}

function reportOnParent(
  route: CompiledRoute,
  attachment: Attachment,
  read: Reader,
  aftermath: Aftermath,
): Report {
  const { object, options, rules, recording, fallback } = route;
  const hosts = new Set(attachment.seats.map(hostKey));
  const places = (read(aftermath.placements, route.id) ?? []).filter(({ host = "" }) => hosts.has(host));
  const nodes = places.flatMap((place) => place.nodes);
  const ofRules = rules.flatMap((rule) => rule.problems);
  const obstacles = attachment.refusal ? [attachment.refusal] : obstaclesTo(attachment, read, aftermath);
  const ofServing = [...obstacles, ...ofRules, ...places.flatMap((place) => place.problems)];
  const dropped = [...rules, ...nodes].filter(
    ({ verdict, problems }) => verdict === "held" && problems.some(isError),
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
      : hasSoundRule(route)
        ? []
        : ofRules.filter(isMiswritten),
    isOrphan: false,
    problems: uniqueProblems([...(fallback?.problems ?? []), ...ofServing, ...options.problems]),
    nodes,
    parents: [],
    shares: [],
    score: { serving, total: rules.length },
    servesAny: serving > 0 && !attachment.refusal,
    losses,
    hasOwnLoss: places.length === 0 || places.some((place) => place.hasOwnLoss),
  };
}

/** What keeps requests from a route that its parent has accepted. */
function obstaclesTo(
  { at, seats, listeners }: Attachment,
  read: Reader,
  { grounds, holds }: Aftermath,
): Problem[] {
  const broken = error(
    "GatewayError/ListenerNotServing",
    at,
    "a listener that it attaches to does not serve; see that parent's status",
  );
  const obstacleAt = ({ section: key, name }: AttachedHostname): Problem[] => {
    const section = read(grounds.sections, key);
    if (!section?.isServing) return [broken];
    const [refusal] = read(holds, key) ?? [];
    if (refusal) return [error(refusal.code, at, `its listener is down. ${refusal.message}`)];
    const rival = whoElseHas(name, section, read, grounds);
    if (!rival) return [];
    const message = `gets no requests for ${name} on port ${section.port}, because ${rival} has that name`;
    // With no sectionName, a route is on the narrower listener too, and has lost nothing.
    if (!rival.startsWith("HTTPProxy"))
      return seats.some((other) => other.name === name && other.section !== key)
        ? []
        : [warning("RouteError/RouteOverridden", at, message)];
    return [error("GatewayError/HostnameConflict", at, message)];
  };
  const lacksGround = new Set(seats.map(({ section }) => section)).size < listeners.length;
  return [...(lacksGround ? [broken] : []), ...seats.flatMap(obstacleAt)];
}
