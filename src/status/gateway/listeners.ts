import { GATEWAY_GROUP } from "../../api/index.ts";
import { type Fields, fieldsOf, itemsOf } from "../../api/lenient.ts";
import { isError, type ListenerReport } from "../../model/index.ts";
import { listSome } from "../budget.ts";
import { type DesiredCondition, describeFaults, unlessFaulted } from "../conditions.ts";
import { because, condition, mergeLimited, resolvedRefs, withWarnings } from "./conditions.ts";

const TYPES = ["Accepted", "Programmed", "ResolvedRefs", "Conflicted"];

/** `isLive` is false while the Gateway is not accepted. */
export function listenerStatuses(
  listeners: readonly ListenerReport[],
  isLive: boolean,
  generation: number,
  shown: unknown,
): Fields[] {
  return listeners.map((listener) => {
    const before = itemsOf(shown)
      .map(fieldsOf)
      .find(({ name }) => name === listener.name);
    return {
      name: listener.name,
      supportedKinds: listener.kinds.map((kind) => ({ group: GATEWAY_GROUP, kind })),
      attachedRoutes: listener.attachedRoutes,
      conditions: mergeLimited(listenerConditions(listener, isLive), generation, before?.conditions, TYPES),
    };
  });
}

/** Returns undefined if every listener serves. */
export function describeIdle(listeners: readonly ListenerReport[]): string | undefined {
  const idle = listeners.filter(({ isServing }) => !isServing).map(({ name }) => name);
  return idle.length > 0 ? `These listeners do not serve: ${listSome(idle, 10)}` : undefined;
}

function listenerConditions(
  { refusals, problems, isServing }: ListenerReport,
  isLive: boolean,
): DesiredCondition[] {
  const conflict = refusals.find(
    ({ code }) => code === "GatewayError/HostnameConflict" || code === "GatewayError/ProtocolConflict",
  );
  const programmed = (): DesiredCondition => {
    if (conflict) return because("Programmed", false, conflict);
    if (!isServing)
      return condition("Programmed", false, "Invalid", describeFaults(problems.filter(isError)));
    return isLive
      ? condition("Programmed", true, "Programmed", "Envoy is configured for it")
      : condition("Programmed", false, "Pending", "The Gateway is not accepted");
  };
  return [
    withWarnings(unlessFaulted("Accepted", refusals, "The listener has its port and name"), problems),
    programmed(),
    resolvedRefs(problems),
    conflict
      ? because("Conflicted", true, conflict)
      : condition("Conflicted", false, "NoConflicts", "No other listener is in its way"),
  ];
}
