import { error, isError, type ObjectId, type Problem, quote } from "../../model/index.ts";
import type { Placement } from "../reports/placements.ts";
import type { ParentRequest } from "./attachment.ts";
import type { CompiledProxy } from "./compile.ts";
import type { ProxyLookup } from "./proxy-index.ts";

export type PlacesOf = (object: ObjectId) => readonly Placement[];

/** One error for each entry of `from` that gives the child no place. */
export function unmetRequests(child: CompiledProxy, directory: ProxyLookup, placesOf: PlacesOf): Problem[] {
  const attachedTo = new Set(
    placesOf(child.id).flatMap((place) => (place.isAttached ? (place.parent?.parent ?? []) : [])),
  );
  return child.parents.flatMap((request) => {
    const parent = directory.proxy(request.parent);
    return parent && attachedTo.has(parent.id) ? [] : [whyUnmet(child, request, directory, placesOf)];
  });
}

function whyUnmet(
  child: CompiledProxy,
  request: ParentRequest,
  directory: ProxyLookup,
  placesOf: PlacesOf,
): Problem {
  const { at } = request;
  const name = `HTTPProxy ${quote(request.parent)}`;
  const parent = directory.proxy(request.parent);
  if (!parent)
    return error("AttachmentError/ParentNotFound", at, `${name} does not exist, or is of another class`);

  const admitted = directory.admittedBy(parent);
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

  const places = placesOf(parent.id);
  const refusal = places.flatMap((place) => place.rejectedChildren).find((one) => one.child === child.id);
  if (refusal) {
    return error(
      refusal.isCycle ? "AttachmentError/ParentCreatesCycle" : "AttachmentError/TreeTooLarge",
      at,
      refusal.message,
    );
  }
  if (places.length === 0 && hangsFrom(parent, child.key, directory)) {
    return error(
      "AttachmentError/ParentCreatesCycle",
      at,
      `${name} is itself attached to this object, and no root is above them`,
    );
  }
  const reason =
    places.length === 0 ? "has no place in any host" : "cannot hand its grant on where it stands";
  return error("AttachmentError/ParentNotServing", at, `${name} ${reason}; see its status`);
}

function hangsFrom(proxy: CompiledProxy, ancestorKey: string, directory: ProxyLookup): boolean {
  const above = new Set([proxy.key]);
  for (const key of above) {
    for (const { parent } of directory.proxy(key)?.parents ?? []) above.add(parent);
  }
  return above.has(ancestorKey);
}
