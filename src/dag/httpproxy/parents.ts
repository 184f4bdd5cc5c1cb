import { error, isError, type ObjectId, type Problem, quote } from "../../model/index.ts";
import type { Placement } from "../reports/placements.ts";
import type { ParentRequest } from "./attachment.ts";
import type { CompiledProxy } from "./compile.ts";
import type { ProxyLookup } from "./proxy-index.ts";

export type PlacementsOf = (object: ObjectId) => readonly Placement[];

/** One error for each entry of `from` that the child could not attach to. */
export function unmetRequests(
  child: CompiledProxy,
  lookup: ProxyLookup,
  placementsOf: PlacementsOf,
): Problem[] {
  const attachedTo = new Set(
    placementsOf(child.id).flatMap((place) => (place.isAttached ? (place.parent?.parent ?? []) : [])),
  );
  return child.parents.flatMap((request) => {
    const parent = lookup.proxy(request.parent);
    return parent && attachedTo.has(parent.id) ? [] : [whyUnmet(child, request, lookup, placementsOf)];
  });
}

function whyUnmet(
  child: CompiledProxy,
  request: ParentRequest,
  lookup: ProxyLookup,
  placementsOf: PlacementsOf,
): Problem {
  const { at } = request;
  const name = `HTTPProxy ${quote(request.parent)}`;
  const parent = lookup.proxy(request.parent);
  if (!parent)
    return error("AttachmentError/ParentNotFound", at, `${name} does not exist, or is of another class`);

  const admitted = lookup.admittedBy(parent);
  const grants = parent.grants.filter((_, index) => admitted[index]?.includes(child.key));
  if (!grants.some(({ problems }) => !problems.some(isError))) {
    const reason =
      grants.length > 0 ? "has an error in its grant to" : "has no entry in spec.allowChildren for";
    return error(
      "AttachmentError/NotAllowedByParent",
      at,
      `${name} ${reason} namespace ${child.ref.namespace}; ask its owner`,
    );
  }

  const places = placementsOf(parent.id);
  const rejection = places.flatMap((place) => place.rejectedChildren).find((one) => one.child === child.id);
  if (rejection) {
    return error(
      rejection.isCycle ? "AttachmentError/ParentCreatesCycle" : "AttachmentError/TreeTooLarge",
      at,
      rejection.message,
    );
  }
  if (places.length === 0 && descendsFrom(parent, child.key, lookup)) {
    return error(
      "AttachmentError/ParentCreatesCycle",
      at,
      `${name} is itself attached to this object, and no root is above them`,
    );
  }
  const reason =
    places.length === 0
      ? "is not part of any host"
      : "has a grant that cannot be used where the parent is included";
  return error("AttachmentError/ParentNotServing", at, `${name} ${reason}; see its status`);
}

function descendsFrom(proxy: CompiledProxy, ancestorKey: string, lookup: ProxyLookup): boolean {
  const above = new Set([proxy.key]);
  for (const key of above) {
    for (const { parent } of lookup.proxy(key)?.parents ?? []) above.add(parent);
  }
  return above.has(ancestorKey);
}
