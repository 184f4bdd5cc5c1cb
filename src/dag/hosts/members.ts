import { everyRequest, type Member, type ObjectId } from "../../model/index.ts";

/** A place that no other object has given. */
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
