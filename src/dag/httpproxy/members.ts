/* The three ways in which an object becomes a member of a tree. */
import { compareText, type FieldPath, type Match, type Member, splitObjectId } from "../../model/index.ts";
import { firstMember } from "../hosts/members.ts";
import type { CompiledProxy } from "./compile.ts";

export function rootMember({ id, ref, fallback }: CompiledProxy): Member {
  return { ...firstMember(id, ref.generation), fallBackFaults: fallback?.faults };
}

/**
 * A child's regex is appended to its prefix as it is, so `/x|/login` would reach outside that prefix.
 * `requiredPrefix` confines a child from another namespace, unless the prefix itself is written as a regex.
 */
export function includedMember(child: CompiledProxy, parent: Member, at: FieldPath, match: Match): Member {
  const isForeign = splitObjectId(parent.object).namespace !== child.ref.namespace;
  const isLiteral = !/[\\^$*+?()[\]{}|]/.test(match.path.value);
  return {
    ...rootMember(child),
    inherited: isForeign && isLiteral ? confinedToPrefix(match) : match,
    parent: { member: parent, at },
    attachment: parent.attachment,
  };
}

/** A child counts as no older than its attached parent. Otherwise a new object could gain precedence through an old one. */
export function attachedMember(child: CompiledProxy, parent: Member, at: FieldPath, match: Match): Member {
  const { since = "", trail = "" } = parent.attachment ?? {};
  return {
    ...rootMember(child),
    inherited: confinedToPrefix(match),
    parent: { member: parent, at },
    attachment: {
      namespace: child.ref.namespace,
      prefix: match.path.value,
      since: compareText(child.createdAt, since) > 0 ? child.createdAt : since,
      trail: `${trail} ${child.key}`,
    },
  };
}

function confinedToPrefix(match: Match): Match {
  return match.path.value === "/" ? match : { ...match, requiredPrefix: match.path.value };
}
