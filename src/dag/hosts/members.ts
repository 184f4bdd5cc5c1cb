import {
  everyRequest,
  isIngress,
  type Member,
  type ObjectId,
  type Route,
  splitObjectId,
} from "../../model/index.ts";

/** A member without a parent. */
export function firstMember(object: ObjectId, generation: number): Member {
  return {
    object,
    generation,
    inherited: everyRequest,
    parent: undefined,
    attachment: undefined,
    fallBackFaults: undefined,
  };
}

/** Who controls a route: an Ingress itself, or a namespace. A route that another namespace's attached child includes has both namespaces. */
export function tenantOf({ member }: Route): string {
  if (isIngress(member)) return member.object;
  const { namespace } = splitObjectId(member.object);
  const attacher = member.attachment?.namespace ?? namespace;
  return attacher === namespace ? namespace : `${attacher} ${namespace}`;
}

export function namespaceOf({ object }: Pick<Member, "object">): string {
  return splitObjectId(object).namespace;
}
