/* The three ways in which an object becomes a member of a tree. */
import { compareText, type FieldPath, type Match, type Member, splitObjectId } from "../../model/index.ts";
import { firstMember } from "../hosts/members.ts";
import { hasRegexSyntax, stemOf } from "../hosts/paths.ts";
import type { CompiledProxy } from "./compile.ts";

export function rootMember({ id, ref, fallback }: CompiledProxy): Member {
  return { ...firstMember(id, ref.generation), fallBackFaults: fallback?.faults };
}

export function includedMember(child: CompiledProxy, parent: Member, at: FieldPath, match: Match): Member {
  const isForeign = splitObjectId(parent.object).namespace !== child.ref.namespace;
  return {
    ...rootMember(child),
    inherited: isForeign ? confinedTo(match.path.value, match) : confinedInOwnNamespace(match),
    parent: { member: parent, at },
    attachment: parent.attachment,
  };
}

/** A child counts as no older than its attached parent. Otherwise a new object could gain precedence through an old one. */
export function attachedMember(child: CompiledProxy, parent: Member, at: FieldPath, match: Match): Member {
  const { since = "", trail = "" } = parent.attachment ?? {};
  return {
    ...rootMember(child),
    inherited: confinedTo(match.path.value, match),
    parent: { member: parent, at },
    attachment: {
      namespace: child.ref.namespace,
      prefix: match.path.value,
      since: compareText(child.createdAt, since) > 0 ? child.createdAt : since,
      trail: `${trail} ${child.key}`,
    },
  };
}

/**
 * As in Contour, a child of the same namespace may also match `/a` under the include `/a/`, and its regexes may use
 * a prefix that is written as a regex.
 */
function confinedInOwnNamespace(match: Match): Match {
  const { value } = match.path;
  return confinedTo(hasRegexSyntax(value) ? "/" : stemOf(value), match);
}

/** A child's regex is appended to its prefix, so `/x|/login` would otherwise match outside it. */
function confinedTo(prefix: string, match: Match): Match {
  return prefix.length > (match.requiredPrefix ?? "/").length ? { ...match, requiredPrefix: prefix } : match;
}
