/* The status of a Gateway or a ListenerSet has no field for its controller, so the message of Programmed names it. */
import { textOf } from "../../api/lenient.ts";
import { type ObjectId, splitObjectId } from "../../model/index.ts";
import type { DesiredStatus } from "../builder.ts";
import { type DesiredCondition, shownCondition } from "../conditions.ts";
import type { Observed } from "../observed.ts";
import { mergeLimited, pending } from "./conditions.ts";

export function signedBy(controllerName: string, programmed: DesiredCondition): DesiredCondition {
  return { ...programmed, message: `${controllerName}: ${programmed.message}` };
}

/** For an object that is not ours. If we wrote its status, that goes back to what a new object has. */
export function resetIfOurs(
  id: ObjectId,
  { status, uid, generation }: Observed,
  controllerName: string,
  ownTypes: readonly string[],
): DesiredStatus | undefined {
  const message = textOf(shownCondition(status.conditions, "Programmed").message);
  if (!message?.startsWith(`${controllerName}: `)) return undefined;
  const waiting = ["Accepted", "Programmed"].map((type) => pending(type, "Waiting for controller"));
  const conditions = mergeLimited(waiting, generation, status.conditions, ownTypes);
  return {
    object: { ...splitObjectId(id), uid, generation },
    problems: [],
    status: () => ({ conditions, listeners: undefined, attachedListenerSets: undefined }),
  };
}
