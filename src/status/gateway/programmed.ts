import { targetKeyOf } from "../../dag/index.ts";
import { idOf, type ListenerReport, type ObjectRef } from "../../model/index.ts";
import { shownCondition } from "../conditions.ts";
import type { Observed } from "../observed.ts";
import type { Reachability, Unreachable } from "../reachability.ts";

interface OwnerOfListeners {
  readonly object: ObjectRef;
  readonly fleet: string;
  readonly listeners: readonly ListenerReport[];
}

/** Why a Gateway or a ListenerSet must wait for its Service. A True at this generation stands, as it does for Ready. */
export function whyListenersUnreachable(
  { object, fleet, listeners }: OwnerOfListeners,
  observed: Observed,
  reachability: Reachability | undefined,
): Unreachable | undefined {
  const shown = shownCondition(observed.status.conditions, "Programmed");
  if (shown.status === "True" && shown.observedGeneration === object.generation) return undefined;
  const names = listeners.filter(({ isServing }) => isServing).map((one) => targetKeyOf(one, fleet));
  return reachability?.whyUnreachable(idOf(object), fleet, names);
}
