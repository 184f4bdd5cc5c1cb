import {
  everyRequest,
  isIngress,
  type Member,
  namespaceOfId,
  type ObjectId,
  type Route,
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
  const namespace = namespaceOf(member);
  const attacher = member.attachment?.namespace ?? namespace;
  return attacher === namespace ? namespace : `${attacher} ${namespace}`;
}

export function namespaceOf({ object }: Pick<Member, "object">): string {
  return namespaceOfId(object);
}
