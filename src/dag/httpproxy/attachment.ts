/* Both sides of an attachment: the child's `from`, and the parent's `allowChildren`. */
import {
  type GrantSpec,
  type HTTPProxySpec,
  type LabelSelector,
  type Labels,
  objectKey,
  selects,
} from "../../api/index.ts";
import type { FieldPath, Problem } from "../../model/index.ts";
import type { Context } from "../context.ts";
import { Findings } from "../findings.ts";
import { type Conditions, noConditions, readConditions } from "./conditions.ts";

export interface ParentRequest {
  readonly at: FieldPath;
  /** `namespace/name`. */
  readonly parent: string;
}

/** An entry of `allowChildren`: like an include, but the child names the parent. */
export interface CompiledGrant {
  readonly at: FieldPath;
  readonly namespaces: readonly string[];
  readonly selector: LabelSelector | undefined;
  readonly conditions: Conditions;
  readonly problems: readonly Problem[];
}

export const FROM_FIELD: FieldPath = ["spec", "virtualhost", "from"];
const GRANTS_FIELD: FieldPath = ["spec", "allowChildren"];
const EVERY_NAMESPACE = "*";

/** `fqdn` takes precedence over `from`, so adding `from` to a root by mistake does not take its host down. */
export function isChild({ virtualhost }: HTTPProxySpec): boolean {
  return !virtualhost || (Boolean(virtualhost.from?.length) && !virtualhost.fqdn);
}

export function readParents(spec: HTTPProxySpec, namespace: string): ParentRequest[] {
  const written = isChild(spec) ? (spec.virtualhost?.from ?? []) : [];
  return written.map((reference, index) => ({
    at: [...FROM_FIELD, index],
    parent: objectKey(reference.namespace || namespace, reference.name),
  }));
}

export function compileGrants(written: readonly GrantSpec[] | undefined, context: Context): CompiledGrant[] {
  if (written) return written.map((grant, index) => compileGrant(grant, [...GRANTS_FIELD, index], context));
  const namespaces = [context.namespace];
  return [{ at: GRANTS_FIELD, namespaces, selector: undefined, conditions: noConditions, problems: [] }];
}

function compileGrant(spec: GrantSpec, at: FieldPath, context: Context): CompiledGrant {
  const findings = new Findings(at);
  const { namespaces = [], namespaceSelector: selector } = spec;
  if (namespaces.length === 0 && !selector) {
    findings.warn(
      "SpecError/IgnoredField",
      'allows no child to attach; give namespaces, which may be ["*"], or namespaceSelector',
    );
  }
  if (selector) checkSelector(selector, context, findings.at("namespaceSelector"));
  const conditions = readConditions(spec.conditions ?? [], "include", findings);
  return { at, namespaces, selector, conditions, problems: findings.problems };
}

function checkSelector(
  { matchExpressions = [] }: LabelSelector,
  { read, inputs }: Context,
  findings: Findings,
): void {
  if (read(inputs.unreadableKinds, "Namespace")) {
    findings.error(
      "AttachmentError/GrantNotValid",
      "cannot be used, because Bulkhead may not list Namespaces",
    );
  }
  for (const [index, { operator, values = [] }] of matchExpressions.entries()) {
    const takesValues = operator === "In" || operator === "NotIn";
    if (takesValues === values.length > 0) continue;
    findings
      .at("matchExpressions", index, "values")
      .error("AttachmentError/GrantNotValid", `must ${takesValues ? "not " : ""}be empty with ${operator}`);
  }
}

/** `labelsOf` is called only for a selector, so relabelling a namespace rebuilds only the parents that use one. */
export function admits(
  grant: CompiledGrant,
  namespace: string,
  labelsOf: (namespace: string) => Labels | undefined,
): boolean {
  if (grant.namespaces.includes(namespace) || grant.namespaces.includes(EVERY_NAMESPACE)) return true;
  // A namespace that we have not seen yet must not satisfy NotIn just because it has no labels.
  const labels = grant.selector && labelsOf(namespace);
  return Boolean(grant.selector && labels && selects(grant.selector, labels));
}
