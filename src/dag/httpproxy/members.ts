/* The three ways in which an object gets a place in a tree. */
import { compareText, type FieldPath, type Match, type Member, splitObjectId } from "../../model/index.ts";
import { firstMember } from "../hosts/members.ts";
import type { CompiledProxy } from "./compile.ts";

export function rootMember({ id, ref, fallback }: CompiledProxy): Member {
  return { ...firstMember(id, ref.generation), fallBackFaults: fallback?.faults };
}

/**
 * A child's regex is appended to its prefix as it is, so `/x|/login` would reach outside that prefix.
 * Another namespace is kept inside. A prefix that is itself written as a regex cannot be a fence.
 */
export function includedMember(child: CompiledProxy, parent: Member, at: FieldPath, match: Match): Member {
  const isForeign = splitObjectId(parent.object).namespace !== child.ref.namespace;
  const isLiteral = !/[\\^$*+?()[\]{}|]/.test(match.path.value);
  return {
    ...rootMember(child),
    inherited: isForeign && isLiteral ? fenced(match) : match,
    parent: { member: parent, at },
    attachment: parent.attachment,
  };
}

/** It is no older than the child that it hangs under, or an old object could lend its age to a newcomer. */
export function attachedMember(child: CompiledProxy, parent: Member, at: FieldPath, match: Match): Member {
  const { since = "", trail = "" } = parent.attachment ?? {};
  return {
    ...rootMember(child),
    inherited: fenced(match),
    parent: { member: parent, at },
    attachment: {
      namespace: child.ref.namespace,
      prefix: match.path.value,
      since: compareText(child.createdAt, since) > 0 ? child.createdAt : since,
      trail: `${trail} ${child.key}`,
    },
  };
}

function fenced(match: Match): Match {
  return match.path.value === "/" ? match : { ...match, requiredPrefix: match.path.value };
}
