/* Puts the effects of an edit into words. Of another namespace it gives only names: none of its paths, backends or policies. */
import {
  type Code,
  dropsRule,
  isError,
  namespaceOfId,
  type ObjectId,
  type Problem,
} from "../../model/index.ts";
import { listSome, shorten } from "../../status/budget.ts";
import type { Traffic, TrafficChange } from "../check/blast-radius.ts";
import { statement } from "../check/print.ts";
import { findingOn, nameOf } from "../finding.ts";
import { counted, escapeControls } from "../terminal.ts";
import type { Edit } from "./edit.ts";
import type { Answer } from "./protocol.ts";
import type { Effects } from "./trial.ts";

/*
 * Once a response has over 4,096 characters of warnings, the API server cuts each to 256 and drops the last ones.
 * Ours are 15 at most, so they all arrive.
 */
const MAX_WARNING_LENGTH = 256;
const MAX_FAULTS = 8;
const MAX_CHANGES = 3;
const MAX_NAMESPACES = 5;
const MAX_NAME_LENGTH = 80;

export function answerTo(edit: Edit, effects: Effects, mayRefuse: boolean): Answer {
  const refused = new Set(mayRefuse && edit.changesSpec ? effects.refusable : []);
  const subject = shorten(nameOf(edit.id), MAX_NAME_LENGTH);
  const faults = faultsOf(edit, effects).filter(({ problem }) => !refused.has(problem));
  const harm = harmToOthers(edit.namespace, effects);
  // A write that has no fault and concerns nobody else gets no warning, so that `--warnings-as-errors` can be used.
  if (refused.size + faults.length + harm.length === 0) return { warnings: [] };

  const notes = [...ownTraffic(edit.namespace, effects), ...harm].map((note) => `${subject}: ${note}`);
  const reasons = [...refused].map((problem) => ({ id: edit.id, problem }));
  return {
    warnings: [...listFaults(faults, subject), ...notes].map((line) =>
      shorten(escapeControls(line), MAX_WARNING_LENGTH),
    ),
    refusal: refused.size > 0 ? listFaults(reasons, subject).join("\n") : undefined,
  };
}

interface Fault {
  readonly id: ObjectId;
  readonly problem: Problem;
}

/** The object's own, and those that it gives to other objects of its namespace. Errors come first. */
function faultsOf({ id, namespace }: Edit, { problems, elsewhere }: Effects): Fault[] {
  const all = [
    ...problems.map((problem) => ({ id, problem })),
    ...elsewhere.filter(
      (one) => namespaceOfId(one.id) === namespace && one.problem.code !== "IncludeError/ChildHasErrors",
    ),
  ];
  return [
    ...all.filter(({ problem }) => isError(problem)),
    ...all.filter(({ problem }) => !isError(problem)),
  ];
}

function listFaults(faults: readonly Fault[], subject: string): string[] {
  return firstOf(
    faults,
    MAX_FAULTS,
    describeFault,
    (rest) => `${subject}: and ${counted(rest, "more fault")}`,
  );
}

function firstOf<Item>(
  items: readonly Item[],
  count: number,
  describe: (item: Item) => string,
  describeRest: (rest: number) => string,
): string[] {
  const shown = items.length > count ? items.slice(0, count - 1) : items;
  return [...shown.map(describe), ...(shown === items ? [] : [describeRest(items.length - shown.length)])];
}

function describeFault({ id, problem }: Fault): string {
  const finding = findingOn({ id }, problem.at, {
    ...problem,
    message: messageFor(namespaceOfId(id), problem),
  });
  const text = statement({ ...finding, object: shorten(nameOf(id), MAX_NAME_LENGTH) });
  const withReason = `${text} [${problem.code}]`;
  return withReason.length <= MAX_WARNING_LENGTH ? withReason : text;
}

/** In status, these messages quote the spec of another object. */
const WITHOUT_QUOTES: Partial<Record<Code, (other: string) => string>> = {
  "IncludeError/ChildHasErrors": (other) => `${other} has an error; see its status`,
  "IngressError/AnnotationDiffers": (other) => `does not apply as written, because of ${other}`,
  "RouteError/RoutePolicyIgnored": (other) => `serves without a part of ${other}; see its status`,
  "RouteError/RoutePolicyNotValid": (other) => `does not serve, because of ${other}; see its status`,
  "RouteError/HostNotServing": (other) => `does not serve in full, because of ${other}`,
  "RouteError/UnderStricterGuard": (other) =>
    `loses the requests that ${other} protects more strictly than this route does`,
};

function messageFor(namespace: string, { code, message }: Problem): string {
  const reword = WITHOUT_QUOTES[code];
  const named = reword ? [...message.matchAll(/\b[A-Z]\w+ ([-a-z0-9]+)\/[-.a-z0-9]+/g)] : [];
  const other = named.find(([, itsNamespace]) => itsNamespace !== namespace);
  return reword && other ? reword(other[0]) : message;
}

const WORST_FIRST: readonly TrafficChange["change"][] = ["stop", "change", "start"];

function ownTraffic(namespace: string, { traffic, fallsBackTo }: Effects): string[] {
  const lines = WORST_FIRST.flatMap((change) => traffic.filter((one) => one.change === change)).flatMap(
    ({ host, route, old, next, had, gets, unmatched }) => {
      if (old?.owner !== namespace && next?.owner !== namespace) return [];
      const describe = (side: Traffic | undefined): string => describeFor(namespace, side) ?? unmatched;
      const [now, then] = [describe(had), describe(gets)];
      if (now === then && !next?.isWorking) return [];
      const change = now === then ? "would get other settings" : `would change from ${now} to ${then}`;
      return `traffic for ${host} (${route}) ${change}`;
    },
  );
  return [
    ...(fallsBackTo === undefined ? [] : [`generation ${fallsBackTo} would keep serving (Fall Back)`]),
    ...firstOf(lines, MAX_CHANGES, String, (rest) => `and ${counted(rest, "more change")} to its traffic`),
  ];
}

function describeFor(namespace: string, traffic: Traffic | undefined): string | undefined {
  if (!traffic || traffic.owner === namespace) return traffic?.action;
  return traffic.isWorking ? `a route of namespace ${traffic.owner}` : "an error";
}

/** A new route below another namespace's broader one is what delegation is for. Where it is not delegated, a fault says so. */
function harmToOthers(namespace: string, { traffic, elsewhere }: Effects): string[] {
  const losing = (wanted: TrafficChange["change"]): string[] =>
    traffic.flatMap(({ change, had }) => (change === wanted && had?.namespaces) || []);
  const say = (namespaces: readonly string[], sentence: (names: string) => string): string[] => {
    const others = [...new Set(namespaces)].filter((one) => one && one !== namespace).sort();
    const names = `namespace${others.length === 1 ? "" : "s"} ${listSome(others, MAX_NAMESPACES)}`;
    return others.length > 0 ? [sentence(names)] : [];
  };
  const broken = elsewhere.flatMap(({ id, problem }) => (dropsRule(problem) ? namespaceOfId(id) : []));
  const stopped = new Set(losing("stop"));
  const changed = losing("change").filter((one) => !stopped.has(one));
  return [
    ...say([...stopped], (names) => `some traffic of ${names} would stop`),
    ...say(changed, (names) => `some traffic of ${names} would change`),
    ...say(broken, (names) => `objects in ${names} would get new errors`),
  ];
}
