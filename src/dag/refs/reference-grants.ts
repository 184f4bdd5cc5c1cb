/* ReferenceGrants, which let an object refer to one in another namespace. */

import { GATEWAY_GROUP, type ObjectReference, resources } from "../../api/index.ts";
import type { Graph, Source } from "../../incremental/index.ts";
import { type ObjectRef, quote } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import type { Inputs } from "../inputs/index.ts";

/** The context of an object that refers to others. */
export interface Referrer extends Context {
  readonly object: ObjectRef;
}

/** All that a ReferenceGrant says about who may refer. */
interface Grantee extends Pick<Context, "read" | "referenceGrants"> {
  readonly object: Pick<ObjectRef, "kind" | "namespace">;
}

export function defineReferenceGrants(graph: Graph, inputs: Inputs): Source<true> {
  return graph.distinct(inputs.referenceGrants, function* ({ metadata, spec }) {
    for (const from of spec.from.filter(({ group, kind }) => group === groupOf(kind))) {
      for (const to of spec.to)
        yield [grantKey(from, { ...to, namespace: metadata.namespace }), true as const];
    }
  });
}

function groupOf(kind: string): string {
  return kind === "RoutePolicy" ? resources.hostGrant.group : GATEWAY_GROUP;
}

/** A target without a name stands for all of its kind. */
function grantKey(from: { kind: string; namespace: string }, to: Partial<ObjectReference>): string {
  return JSON.stringify([from.kind, from.namespace, to.group, to.kind, to.namespace, to.name || null]);
}

/** Call this before reading the target, so that status reveals nothing about an object that was not shared. */
export function isPermitted(
  target: ObjectReference,
  { read, referenceGrants, object }: Grantee,
  findings: Findings,
): boolean {
  const { namespace = object.namespace, kind, name } = target;
  if (namespace === object.namespace) return true;
  if ([name, undefined].some((named) => read(referenceGrants, grantKey(object, { ...target, name: named }))))
    return true;
  findings.error(
    "GatewayError/RefNotPermitted",
    `no ReferenceGrant in namespace ${namespace} lets a ${object.kind} in ${object.namespace} use ${kind} ${quote(name)}`,
  );
  return false;
}

export function describeKind({ group, kind }: Pick<ObjectReference, "group" | "kind">): string {
  return quote(group ? `${kind}.${group}` : kind);
}
