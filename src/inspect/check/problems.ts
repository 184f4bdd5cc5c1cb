/* Turns the problems that status would show into findings. */
import {
  type Code,
  concernOf,
  type FieldPath,
  type ObjectId,
  type Problem,
  splitObjectId,
} from "../../model/index.ts";
import type { Admitted } from "../admission/index.ts";
import { hasRoutes, isParentKind, type MissingRef, NOT_IN_FILES, notInFiles } from "../dry-run/missing.ts";
import { type Finding, findingOn, type Subject } from "../finding.ts";
import { type ObjectStatus, statusesIn, type View } from "../view.ts";
import { Costs } from "./cost.ts";
import { parentNotFound } from "./unclaimed.ts";

/**
 * - lenient: objects outside the files may exist.
 * - strict: the files are the whole cluster.
 * - cluster: every other object has been read from the cluster.
 */
type Mode = "lenient" | "strict" | "cluster";

export class Evaluation {
  private readonly statuses: ReadonlyMap<ObjectId, ObjectStatus>;
  private readonly costs: Costs;

  constructor(
    view: View,
    private readonly mode: Mode,
  ) {
    this.statuses = new Map([...statusesIn(view)].map((status) => [status.id, status]));
    this.costs = new Costs(view);
  }

  /** These findings have no file and line. */
  ofCluster(isWanted: (id: ObjectId, problem: Problem) => boolean): Finding[] {
    return [...this.statuses].flatMap(([id, status]) =>
      status.problems.flatMap((problem) =>
        isWanted(id, problem) ? this.asFinding({ id }, status, problem) : [],
      ),
    );
  }

  ofFiles(objects: readonly Admitted[], allMissing: readonly MissingRef[]): Finding[] {
    const missingFrom = new Map<ObjectId, MissingRef[]>(objects.map(({ id }) => [id, []]));
    for (const reference of allMissing) missingFrom.get(reference.from.id)?.push(reference);
    const hasSelector = objects.some(
      ({ kind, stored }) =>
        kind !== "Service" && /"(namespaceS|s)elector"/.test(JSON.stringify(stored.spec ?? {})),
    );
    return objects.flatMap((object) => {
      const [status, missing = []] = [this.statuses.get(object.id), missingFrom.get(object.id)];
      const mayBeSelected =
        hasSelector && !missingFrom.has(`Namespace//${splitObjectId(object.id).namespace}`);
      if (status)
        return [...this.ofObject(object, status, missing, mayBeSelected), ...ofMissing(missing, this.mode)];
      const parents = missing.filter(({ target }) => isParentKind(splitObjectId(target).kind));
      if (parents.length > 0) return ofMissing(parents, this.mode);
      return isOfAnotherClass(object) ? [findingOn(object, [], NOT_OURS)] : [];
    });
  }

  /** `mayBeSelected`: the object's Namespace is not among the files, and may have labels that a selector matches. */
  private ofObject(
    object: Admitted,
    status: ObjectStatus,
    missing: readonly MissingRef[],
    mayBeSelected: boolean,
  ): Finding[] {
    const isLenient = this.mode === "lenient";
    return status.problems.flatMap((problem) => {
      const isUnreadable = problem.code === "SpecError/SpecNotReadable";
      if (object.refusals.some((at) => isUnreadable || isWithin(problem.at, at))) return [];
      const reference = missing.find(({ at }) => isWithin(problem.at, at) || isWithin(at, problem.at));
      if (reference && isExplainedBy(reference, problem, this.mode)) return [];
      // The child's own findings report these errors.
      if (isLenient && problem.code === "IncludeError/ChildHasErrors") return [];
      const doubt = isLenient && doubtAbout(problem, mayBeSelected);
      if (doubt)
        return findingOn(object, problem.at, { severity: "warning", code: NOT_IN_FILES, message: doubt });
      const isDangling = reference && !reference.isAssumed && concernOf(problem) === "reference";
      return {
        ...this.asFinding(object, status, problem),
        ...(isDangling && { suggestion: reference.suggestion }),
      };
    });
  }

  private asFinding(subject: Subject, status: ObjectStatus, problem: Problem): Finding {
    const { severity, code, message, at } = problem;
    return findingOn(subject, at, { severity, code, message, cost: this.costs.of(status, problem) });
  }
}

/** Whether the problem may come from the missing object alone. A placeholder parent can refuse a route that the real one accepts. */
function isExplainedBy({ target, isAssumed, at }: MissingRef, problem: Problem, mode: Mode): boolean {
  const { kind } = splitObjectId(target);
  if (isAssumed) return isParentKind(kind) && isWithin(problem.at, at);
  return mode === "lenient" && hasRoutes(kind) && problem.code.endsWith("NotFound");
}

const BY_SELECTOR: readonly Code[] = [
  "AttachmentError/NotAllowedByParent",
  "GatewayError/NotAllowedByListeners",
  "GatewayError/NotAllowed",
];

/** Returns a warning's text if an object outside the files could fix the problem. */
function doubtAbout({ code, message }: Problem, mayBeSelected: boolean): string | undefined {
  if (code === "Orphaned/Orphaned") return "no root among the files reaches this object";
  if (code === "AttachmentError/ParentNotServing" && message.includes("no place"))
    return "no root among the files reaches this parent";
  return mayBeSelected && BY_SELECTOR.includes(code)
    ? `${message} (unless a selector matches its Namespace, which is not among the files)`
    : undefined;
}

/** Outside lenient mode, status reports a missing object itself. A missing parent is the exception: its route gets no status. */
function ofMissing(missing: readonly MissingRef[], mode: Mode): Finding[] {
  if (mode === "lenient") return missing.map((one) => notInFiles(one, "warning"));
  const parents = missing.filter(({ target }) => isParentKind(splitObjectId(target).kind));
  return parents.map((one) => (mode === "cluster" ? parentNotFound(one) : notInFiles(one, "error")));
}

export const OTHER_CLASS = "File/OtherClass";

const NOT_OURS = {
  severity: "warning",
  code: OTHER_CLASS,
  message: "is left to another controller by its class or its parents, so only its schema is checked",
} as const;

function isOfAnotherClass({ kind, refusals }: Admitted): boolean {
  return refusals.length === 0 && /^(HTTPProxy|Ingress|Gateway|.*Route)$/.test(kind);
}

function isWithin(inner: FieldPath, outer: FieldPath): boolean {
  return outer.every((step, index) => inner[index] === step);
}
