/* Policy attachment as Gateway API defines it: targets, conflicts and ancestors, for a policy of any kind. */
import { type AttachedPolicy, type ObjectReference, objectKey } from "../../api/index.ts";
import type { Graph, Reader, Source, Table } from "../../incremental/index.ts";
import type { ObjectRef, PolicyReport, Problem } from "../../model/index.ts";
import { error, isError, quote, warning } from "../../model/index.ts";
import { oldest } from "../hosts/age.ts";
import { describeKind } from "../refs/reference-grants.ts";
import { type Ancestors, warningsOfLeftOut, withinAncestorLimit } from "./ancestors.ts";

/** The target is always in the policy's own namespace. */
type TargetRef = Omit<ObjectReference, "namespace"> & { readonly sectionName?: string | undefined };

/** A kind that a policy may target. */
export interface TargetKind extends Pick<ObjectReference, "group" | "kind"> {
  /** What a `sectionName` names, such as "port" or "listener". */
  readonly section: string;
  /** Returns undefined if there is no object with this `namespace/name`. */
  sectionNames(read: Reader, key: string): readonly string[] | undefined;
}

export interface CompiledPolicy<Value> extends Omit<PolicyReport, "gateways"> {
  /** From `ageOf`. */
  readonly age: string;
  readonly targetRefs: readonly TargetRef[];
  readonly value: Value;
}

/** The policy that applies to a target. It leaves out the rest, so that few edits recompute its readers. */
interface AppliedPolicy<Value> {
  readonly name: string;
  readonly value: Value;
}

export interface PolicyAttachment<Value> {
  /** `key` is the target's `namespace/name`. A policy for the section wins over one for the whole object. */
  policyFor(read: Reader, kind: string, key: string, sectionName?: string): AppliedPolicy<Value> | undefined;
  /** By the policy's key. `gatewaysUsing` returns the Gateways that use a target, each as `namespace/name`. */
  defineAncestors(
    gatewaysUsing: (read: Reader, kind: string, key: string) => readonly string[],
  ): Table<Ancestors>;
  defineReports(ancestors: Source<Ancestors>): Table<PolicyReport>;
}

interface PolicyStatuses {
  /** The policies as they were read, under the same keys. */
  readonly objects: Source<Pick<AttachedPolicy<unknown>, "shownAncestors">>;
  readonly controllerName: string;
}

/** If several policies have the same target, the oldest wins, even if it is invalid. */
export function definePolicyAttachment<Value>(
  graph: Graph,
  policies: Table<CompiledPolicy<Value>>,
  kinds: readonly TargetKind[],
  status: PolicyStatuses,
): PolicyAttachment<Value> {
  const targetsOf = ({ object, targetRefs }: CompiledPolicy<Value>): (TargetRef & { key: string })[] =>
    targetRefs
      .filter((ref) => kindOf(ref, kinds))
      .map((ref) => ({ ...ref, key: objectKey(object.namespace, ref.name) }));
  const byTarget = graph.group(policies, (policy) =>
    targetsOf(policy).map(
      ({ kind, key, sectionName }) => [targetKey(kind, key, sectionName), policy] as const,
    ),
  );
  const applied = graph.map(byTarget, (_read, candidates) => {
    const winner = oldest(candidates);
    return winner && { name: winner.object.name, value: winner.value };
  });
  return {
    policyFor: (read, kind, key, sectionName) =>
      read(applied, targetKey(kind, key, sectionName)) ?? read(applied, targetKey(kind, key)),
    defineAncestors: (gatewaysUsing) =>
      graph.map(policies, (read, policy, own) =>
        withinAncestorLimit(
          targetsOf(policy).flatMap(({ kind, key }) => gatewaysUsing(read, kind, key)),
          read(status.objects, own)?.shownAncestors ?? [],
          status.controllerName,
        ),
      ),
    defineReports: (ancestors) =>
      graph.map(policies, (read, policy, own) => {
        const { object, targetRefs } = policy;
        const { listed = [], leftOut = [] } = read(ancestors, own) ?? {};
        const errors = targetRefs.flatMap(
          (ref, index) => checkTarget(object, ref, index, kinds, read, applied) ?? [],
        );
        // The policy is accepted as long as it applies to one of its targets.
        const problems =
          errors.length === targetRefs.length
            ? errors
            : errors.map(({ code, at, message }) => warning(code, at, message));
        return {
          object,
          gateways: listed,
          notAccepted: [...problems.filter(isError), ...policy.notAccepted],
          problems: [...problems, ...policy.problems, ...warningsOfLeftOut(leftOut)],
        };
      }),
  };
}

function kindOf(ref: TargetRef, kinds: readonly TargetKind[]): TargetKind | undefined {
  return kinds.find(({ group, kind }) => group === ref.group && kind === ref.kind);
}

function targetKey(kind: string, key: string, sectionName = ""): string {
  return `${kind}/${key}/${sectionName}`;
}

/** Returns the reason if the policy does not apply to this target. */
function checkTarget(
  policy: ObjectRef,
  ref: TargetRef,
  index: number,
  kinds: readonly TargetKind[],
  read: Reader,
  applied: Source<AppliedPolicy<unknown>>,
): Problem | undefined {
  const [at, key] = [["spec", "targetRefs", index], objectKey(policy.namespace, ref.name)];
  const kind = kindOf(ref, kinds);
  if (!kind) {
    const supported = `${kinds.map((one) => one.kind).join(", ")} ${kinds.length > 1 ? "are" : "is"}`;
    return error("GatewayError/Invalid", at, `${describeKind(ref)} is not supported; only ${supported}`);
  }
  const sections = kind.sectionNames(read, key);
  if (!sections || (ref.sectionName && !sections.includes(ref.sectionName))) {
    const fault = sections
      ? `has no ${kind.section} named ${quote(ref.sectionName ?? "")}`
      : "does not exist";
    return error("GatewayError/TargetNotFound", at, `${ref.kind} ${quote(ref.name)} ${fault}`);
  }
  const winner = read(applied, targetKey(ref.kind, key, ref.sectionName))?.name;
  if (winner === policy.name) return undefined;
  return error("GatewayError/Conflicted", at, `the older ${policy.kind} ${winner} has the same target`);
}
