import type {
  LoadBalancerIngress,
  MatchCondition,
  NodeStatus,
  ParentStatus,
  ShareStatus,
} from "../../api/index.ts";
import { POLICY_AFFECTED } from "../../api/index.ts";
import { type Fields, fieldsOf, itemsOf } from "../../api/lenient.ts";
import {
  describeMatch,
  formatPath,
  isError,
  type Match,
  type NodeReport,
  type ParentReport,
  type Report,
  type ShareReport,
  splitObjectId,
  type ValueMatch,
} from "../../model/index.ts";
import { shorten, withinBudget } from "../budget.ts";
import {
  type DesiredCondition,
  fromFaults,
  listProblems,
  mergeConditions,
  NACK_REASONS,
  partiallyInvalid,
  resolvedRefs,
  shownCondition,
  subCondition,
} from "../conditions.ts";

/** The fields that Contour's own CRD lacks, and so prunes. */
export const ADDED_FIELDS: readonly string[] = ["observedGeneration", "routes", "nodes", "parents", "shares"];

export const CONDITION_TYPES = [
  "Valid",
  "Accepted",
  "ResolvedRefs",
  "PartiallyInvalid",
  "Ready",
  POLICY_AFFECTED,
];
const LIST_BUDGET = 64 * 1024;
const MAX_NODE_CONDITIONS = 10;

export interface StatusInput {
  readonly report: Report;
  readonly ready: DesiredCondition | undefined;
  /** It names the RoutePolicies that apply. */
  readonly affected?: DesiredCondition | undefined;
  /** Undefined while unknown. The current addresses are then kept. */
  readonly addresses: readonly LoadBalancerIngress[] | undefined;
}

/** Every status field that we own. An undefined field is to be removed. */
export function httpProxyStatus({ report, ready, affected, addresses }: StatusInput, shown: Fields): Fields {
  const { generation } = report.object;
  const { serving, total } = report.score;
  const validity = valid(report);
  const orphaned = report.isOrphan ? report.notAccepted.map(subCondition)[0] : undefined;
  const accepted = fromFaults("Accepted", report.notAccepted, "The object has a place in a host");
  const conditions = [
    validity,
    accepted,
    resolvedRefs(report.problems),
    partiallyInvalid(report),
    ready,
    affected,
  ];
  return {
    currentStatus: orphaned ? "orphaned" : validity.status === "True" ? "valid" : "invalid",
    description: (orphaned ?? validity).message,
    observedGeneration: generation,
    conditions: mergeConditions(conditions, generation, shown.conditions, CONDITION_TYPES),
    routes: { serving, total, score: `${serving}/${total}` },
    nodes: unlessEmpty(withinBudget(report.nodes, nodeStatus, LIST_BUDGET)),
    parents: unlessEmpty(withinBudget(report.parents, parentStatus, LIST_BUDGET)),
    shares: unlessEmpty(withinBudget(report.shares, shareStatus, LIST_BUDGET)),
    loadBalancer: addresses ? unlessEmpty(addresses) && { ingress: addresses } : shown.loadBalancer,
  };
}

export function mayShowNack(shown: Fields): boolean {
  const { errors, warnings } = shownCondition(shown.conditions, "Valid");
  const reasons = [...itemsOf(errors), ...itemsOf(warnings)].map((entry) => fieldsOf(entry).reason);
  return NACK_REASONS.some((reason) => reasons.includes(reason));
}

/** Other tools read these reasons and messages, so they are Contour's to the letter. */
export function valid({ problems, object }: Report): DesiredCondition {
  const errors = unlessEmpty(listProblems(problems.filter(isError), LIST_BUDGET));
  const warnings = unlessEmpty(
    listProblems(
      problems.filter((problem) => !isError(problem)),
      LIST_BUDGET,
    ),
  );
  const verdict: Omit<DesiredCondition, "type"> = errors
    ? {
        status: "False",
        reason: "ErrorPresent",
        message: "At least one error present, see Errors for details",
      }
    : { status: "True", reason: "Valid", message: `Valid ${object.kind}` };
  return {
    type: "Valid",
    ...verdict,
    ...(errors && { errors: [...errors] }),
    ...(warnings && { warnings: [...warnings] }),
  };
}

const verdicts = { degraded: "Degraded", held: "Held", dropped: "Dropped" } as const;

function nodeStatus({ at, match, verdict, problems }: NodeReport): NodeStatus {
  return {
    path: formatPath(at),
    ...(match && { match: shorten(describeMatch(match)) }),
    verdict: verdicts[verdict],
    ...(problems.length > 0 && { conditions: problems.slice(0, MAX_NODE_CONDITIONS).map(subCondition) }),
  };
}

function parentStatus({ host, parent, inherited }: ParentReport): ParentStatus {
  const { namespace, name } = splitObjectId(parent);
  const conditions = asConditions(inherited);
  return { host, name, namespace, ...(conditions.length > 0 && { conditions }) };
}

function shareStatus({ at, host, match, weight, total }: ShareReport): ShareStatus {
  const whole = (value: number): number => Math.min(Math.round(value), Number.MAX_SAFE_INTEGER);
  return {
    path: formatPath(at),
    host,
    match: shorten(describeMatch(match)),
    weight: whole(weight),
    totalWeight: whole(total),
    share: `${total > 0 ? Number(((100 * weight) / total).toFixed(1)) : 0}%`,
  };
}

/** A match as its author would write it. */
function asConditions({ path, headers, query }: Match): MatchCondition[] {
  return [
    ...(path.value === "/" ? [] : [{ [path.kind]: path.value }]),
    ...headers.map((test) => ({ header: asTest(test) })),
    ...query.map((test) => ({ queryParameter: asTest(test) })),
  ];
}

function asTest({ name, kind, value, invert, ignoreCase, missingAsEmpty }: ValueMatch): { name: string } {
  return {
    name,
    [invert ? `not${kind}` : kind]: kind === "present" || value,
    ...(ignoreCase && { ignoreCase }),
    ...(missingAsEmpty && { treatMissingAsEmpty: true }),
  };
}

function unlessEmpty<Item>(items: readonly Item[]): readonly Item[] | undefined {
  return items.length > 0 ? items : undefined;
}
