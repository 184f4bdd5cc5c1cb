/* The tree's problems as findings on the given objects. */
import {
  type Code,
  concernOf,
  type FieldPath,
  type ObjectId,
  type Problem,
  splitObjectId,
} from "../../model/index.ts";
import type { Admitted } from "../admission/index.ts";
import type { World } from "../dry-run/dry-run.ts";
import { type Gap, isParentKind } from "../dry-run/missing.ts";
import { type Finding, findingOn, type Subject } from "../finding.ts";
import { type Judged, judgedIn } from "../view.ts";
import { Costs } from "./cost.ts";

/**
 * - open: other objects exist, and cannot be seen.
 * - closed: the files are all that there is.
 * - cluster: all others have been read.
 */
export type Horizon = "open" | "closed" | "cluster";

interface Grounds {
  readonly horizon: Horizon;
  readonly costs: Costs;
  /** Whether the object's namespace might have labels that we do not know, and that a selector tests. */
  isUnlabelled(id: ObjectId): boolean;
}

export function judge(
  world: World,
  objects: readonly Admitted[],
  gaps: readonly Gap[],
  horizon: Horizon,
): Finding[] {
  const judged = new Map([...judgedIn(world)].map((one) => [one.id, one]));
  const gapsOf = new Map<ObjectId, Gap[]>(objects.map(({ id }) => [id, []]));
  for (const gap of gaps) gapsOf.get(gap.from.id)?.push(gap);
  const given = new Set(objects.map(({ id }) => id));
  const hasSelector = objects.some(
    ({ kind, stored }) =>
      kind !== "Service" && /"(namespaceS|s)elector"/.test(JSON.stringify(stored.spec ?? {})),
  );
  const grounds: Grounds = {
    horizon,
    costs: new Costs(world),
    isUnlabelled: (id) => hasSelector && !given.has(`Namespace//${splitObjectId(id).namespace}`),
  };
  return objects.flatMap((object) => {
    const [verdict, own = []] = [judged.get(object.id), gapsOf.get(object.id)];
    if (verdict)
      return [...ofProblems(object, verdict, own, grounds), ...own.flatMap((gap) => ofGap(gap, horizon))];
    const lostParents = own.filter(({ target }) => isParentKind(splitObjectId(target).kind));
    if (lostParents.length > 0) return lostParents.flatMap((gap) => ofGap(gap, horizon));
    return isOfAnotherClass(object) ? [findingOn(object, [], NOT_OURS)] : [];
  });
}

export function asFinding(subject: Subject, judged: Judged, problem: Problem, costs: Costs): Finding {
  const { severity, code, message, at } = problem;
  return findingOn(subject, at, { severity, code, message, cost: costs.of(judged, problem) });
}

function ofProblems(object: Admitted, judged: Judged, gaps: readonly Gap[], grounds: Grounds): Finding[] {
  return judged.problems.flatMap((problem) => {
    if (
      object.refusals.some((at) => isWithin(problem.at, at) || problem.code === "SpecError/SpecNotReadable")
    )
      return [];
    const gap = gaps.find(({ at }) => isWithin(problem.at, at) || isWithin(at, problem.at));
    if (gap && isExplainedBy(gap, problem, grounds.horizon)) return [];
    // The child tells of it itself.
    if (grounds.horizon === "open" && problem.code === "IncludeError/ChildHasErrors") return [];
    const doubt = grounds.horizon === "open" && doubtAbout(problem, grounds.isUnlabelled(object.id));
    if (doubt)
      return findingOn(object, problem.at, { severity: "warning", code: NOT_IN_FILES, message: doubt });
    const suggestion =
      gap && !gap.isAssumed && concernOf(problem) === "reference" ? gap.suggestion : undefined;
    return { ...asFinding(object, judged, problem, grounds.costs), suggestion };
  });
}

/** A stand-in parent may refuse what the real one takes. */
function isExplainedBy({ target, isAssumed, at }: Gap, problem: Problem, horizon: Horizon): boolean {
  const { kind } = splitObjectId(target);
  if (isAssumed) return isParentKind(kind) && isWithin(problem.at, at);
  return horizon === "open" && kind === "HTTPProxy" && problem.code.endsWith("NotFound");
}

const NOT_IN_FILES = "Outside/NotInFiles";
const BY_SELECTOR: readonly Code[] = [
  "AttachmentError/NotAllowedByParent",
  "GatewayError/NotAllowedByListeners",
  "GatewayError/NotAllowed",
];

/** For a problem that an object outside the files may mend. */
function doubtAbout({ code, message }: Problem, isUnlabelled: boolean): string | undefined {
  if (code === "Orphaned/Orphaned") return "no root among the files reaches this object";
  if (code === "AttachmentError/ParentNotServing" && message.includes("no place"))
    return "no root among the files reaches this parent";
  return isUnlabelled && BY_SELECTOR.includes(code)
    ? `${message} (unless a selector takes its Namespace, which is not among the files)`
    : undefined;
}

/** Where nothing stands in, the tree tells of the gap, unless it is a parent: a route without one gets no status. */
function ofGap(gap: Gap, horizon: Horizon): Finding[] {
  if (horizon === "open") return [notInFiles(gap, "warning")];
  if (!isParentKind(splitObjectId(gap.target).kind)) return [];
  if (horizon === "closed") return [notInFiles(gap, "error")];
  const { from, at, lack, suggestion } = gap;
  const cost = "nothing is served through it, and no status says so";
  return [
    findingOn(from, at, {
      severity: "error",
      code: "Outside/NotFound",
      message: `${lack} does not exist`,
      cost,
      suggestion,
    }),
  ];
}

export function notInFiles({ from, at, lack, suggestion }: Gap, severity: Finding["severity"]): Finding {
  return findingOn(from, at, {
    severity,
    code: NOT_IN_FILES,
    message: `${lack} is not among the files`,
    suggestion,
  });
}

const NOT_OURS = {
  severity: "warning",
  code: "File/OtherClass",
  message: "is left to another controller by its class or its parents, so only its shape is checked",
} as const;

function isOfAnotherClass({ kind, refusals }: Admitted): boolean {
  return refusals.length === 0 && /^(HTTPProxy|Ingress|Gateway|.*Route)$/.test(kind);
}

function isWithin(inner: FieldPath, outer: FieldPath): boolean {
  return outer.every((step, index) => inner[index] === step);
}
