import { compareText, isIngress, type Member, type Route, splitObjectId } from "../../model/index.ts";

/** A parent and all that it includes come before any attached child. Among those, the older comes first. */
export function compareAge({ attachment: a }: Member, { attachment: b }: Member): number {
  if (!a || !b) return Number(Boolean(a)) - Number(Boolean(b));
  return compareText(a.since, b.since) || compareText(a.trail, b.trail);
}

/** Who answers for a route. An Ingress stands alone, and one that another namespace's child includes is neither namespace's alone. */
export function partyOf({ member }: Route): string {
  if (isIngress(member)) return member.object;
  const { namespace } = splitObjectId(member.object);
  const attacher = member.attachment?.namespace ?? namespace;
  return attacher === namespace ? namespace : `${attacher} ${namespace}`;
}
