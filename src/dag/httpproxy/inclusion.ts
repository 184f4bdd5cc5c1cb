import { dequal } from "dequal";
import { Memo, NO_INPUTS } from "../../incremental/index.ts";
import { describeObject, lineage, type Match, type Member } from "../../model/index.ts";
import type { CompiledGrant } from "./attachment.ts";
import type { CompiledProxy } from "./compile.ts";
import type { CompiledInclude } from "./include.ts";
import { attachedMember, includedMember, rootMember } from "./members.ts";
import { type Charge, chargeOf } from "./tree-limits.ts";

/** A child in one place of a tree. It stays the same object until the child, or an object above it, is compiled again. */
export interface Inclusion {
  /** A large root keeps its member when it is compiled again, so this may be replaced by an equal one. */
  link: CompiledInclude | CompiledGrant;
  readonly member: Member;
  /** The message, if the child is above its own parent. */
  readonly cycle: string | undefined;
  readonly charge: Charge;
}

/** Stands for one compiled version of an object. Fall Back makes copies that differ only in what no tree reads. */
function versionOf({ fallback, ref }: CompiledProxy): object {
  return fallback ?? ref;
}

/** Of one child under one parent. It bounds those that a large root's edits leave behind. */
const MAX_KEPT = 8;

const roots = new Memo<object, Member>();
const childrenOf = new WeakMap<Member, WeakMap<object, readonly Inclusion[]>>();

/** `size` is the number of nodes that its host is expected to have. */
export function memberOfRoot(root: CompiledProxy, size: number): Member {
  return roots.over(size)(versionOf(root), NO_INPUTS, () => rootMember(root));
}

/** `inherited` is what the link's conditions come to under `parent`. RoutePolicies below the root add `perRoute` bytes to each route. */
export function inclusionOf(
  child: CompiledProxy,
  link: Inclusion["link"],
  inherited: Match,
  parent: Member,
  root: CompiledProxy,
  perRoute: number,
): Inclusion {
  let children = childrenOf.get(parent);
  if (!children) {
    children = new WeakMap();
    childrenOf.set(parent, children);
  }
  const inclusions = children.get(versionOf(child)) ?? [];
  const known =
    inclusions.find((one) => one.link === link) ?? inclusions.find((one) => dequal(one.link, link));
  if (known) {
    known.link = link;
    return known;
  }

  const isAttached = !("target" in link);
  const above = [...lineage(parent)].map((member) => member.object).reverse();
  const cycle = above.includes(child.id) ? [...above.slice(above.indexOf(child.id)), child.id] : undefined;
  const inclusion = {
    link,
    member: (isAttached ? attachedMember : includedMember)(child, parent, link.at, inherited),
    cycle: cycle && `closes a cycle: ${cycle.map(describeObject).join(" -> ")}`,
    charge: chargeOf(child, inherited, above, isAttached, root, perRoute),
  };
  children.set(versionOf(child), inclusions.slice(1 - MAX_KEPT).concat(inclusion));
  return inclusion;
}
