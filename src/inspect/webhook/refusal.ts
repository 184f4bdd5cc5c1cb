/* Which faults are new, and which of those are a reason to refuse. */
import { type Code, concernOf, describeProblem, isError, type Problem } from "../../model/index.ts";
import type { ObjectStatus } from "../view.ts";

/** Besides the faults of references, these too can be solved by an object that is applied a moment later. */
const MAY_BE_A_MATTER_OF_ORDER: ReadonlySet<Code> = new Set<Code>([
  "AttachmentError/ParentNotServing",
  "GatewayError/InvalidParameters",
  "GatewayError/ListenerNotServing",
  "GatewayError/NoMatchingListenerHostname",
  "GatewayError/NoMatchingParent",
  "GatewayError/NotAllowed",
  "GatewayError/NotAllowedByListeners",
  "GatewayError/NoValidCACertificate",
  "GatewayError/TargetNotFound",
  "JWTVerificationError/JWTProviderNotDefined",
  "Orphaned/Orphaned",
  "RouteError/UnderStricterGuard",
  "VirtualHostError/HostNotGranted",
]);

export function isReasonToRefuse(problem: Problem): boolean {
  const isOurBug = problem.code === "SpecError/InternalError";
  return (
    isError(problem) &&
    concernOf(problem) === "spec" &&
    !isOurBug &&
    !MAY_BE_A_MATTER_OF_ORDER.has(problem.code)
  );
}

/** A fault stays the same one when its route moves in a list, or a size in its message changes. A second one like it is new. */
export function newProblems(before: ObjectStatus | undefined, after: ObjectStatus | undefined): Problem[] {
  const [old, next] = [before?.problems ?? [], after?.problems ?? []];
  const unmoved = withoutThoseIn(old, next, describeProblem);
  const gone = withoutThoseIn(next, old, describeProblem);
  return withoutThoseIn(gone, unmoved, (problem) => describeProblem(problem).replace(/\d+/g, "0"));
}

/** Each of `known` takes out one equal problem. */
function withoutThoseIn(
  known: readonly Problem[],
  problems: readonly Problem[],
  identityOf: (problem: Problem) => string,
): Problem[] {
  const counts = new Map<string, number>();
  for (const identity of known.map(identityOf)) counts.set(identity, (counts.get(identity) ?? 0) + 1);
  if (counts.size === 0) return [...problems];
  return problems.filter((problem) => {
    const identity = identityOf(problem);
    const left = counts.get(identity) ?? 0;
    counts.set(identity, left - 1);
    return left <= 0;
  });
}
