import {
  acceptedPortMessage,
  type Fields,
  fieldsOf,
  GATEWAY_GROUP,
  itemsOf,
  POLICY_AFFECTED,
} from "../../api/index.ts";
import { isError, type ListenerReport } from "../../model/index.ts";
import type { ConditionOfSection } from "../affecting-policies.ts";
import { listSome } from "../budget.ts";
import { type DesiredCondition, describeFaults, fromFaults, resolvedRefs } from "../conditions.ts";
import { condition, fromProblem, mergeLimited, withWarnings } from "./conditions.ts";

const TYPES = [
  "Accepted",
  "Programmed",
  "ResolvedRefs",
  "Conflicted",
  "OverlappingTLSConfig",
  POLICY_AFFECTED,
];

/** It names no other listener, which may be another team's, and so it is not written again as those come and go. */
const OVERLAPPING = condition(
  "OverlappingTLSConfig",
  true,
  "OverlappingHostnames",
  "Its hostname overlaps that of another listener on its port. A client that reuses a connection for both may get 421",
);

/** `isLive` is false while the Gateway is not accepted. */
export function listenerStatuses(
  listeners: readonly ListenerReport[],
  isLive: boolean,
  generation: number,
  shown: unknown,
  affected: ConditionOfSection,
): Fields[] {
  return listeners.map((listener) => {
    const before = itemsOf(shown)
      .map(fieldsOf)
      .find(({ name }) => name === listener.name);
    const conditions = [...listenerConditions(listener, isLive), affected(before?.conditions, listener.name)];
    return {
      name: listener.name,
      supportedKinds: listener.kinds.map((kind) => ({ group: GATEWAY_GROUP, kind })),
      attachedRoutes: listener.attachedRoutes,
      conditions: mergeLimited(conditions, generation, before?.conditions, TYPES),
    };
  });
}

/** Returns undefined if every listener serves. */
export function describeNotServing(listeners: readonly ListenerReport[]): string | undefined {
  const namesOf = (serves: boolean): string =>
    listSome(
      listeners.flatMap(({ isServing, name }) => (isServing === serves ? name : [])),
      10,
    );
  const [serving, notServing] = [namesOf(true), namesOf(false)];
  if (!notServing) return undefined;
  return `These listeners do not serve: ${notServing}${serving && `. These do: ${serving}`}`;
}

function listenerConditions(listener: ListenerReport, isLive: boolean): DesiredCondition[] {
  const { notAccepted, problems, isServing, hasOverlappingTls } = listener;
  const conflict = notAccepted.find(
    ({ code }) => code === "GatewayError/HostnameConflict" || code === "GatewayError/ProtocolConflict",
  );
  const programmed = (): DesiredCondition => {
    if (conflict) return fromProblem("Programmed", false, conflict);
    if (!isServing)
      return condition("Programmed", false, "Invalid", describeFaults(problems.filter(isError)));
    return isLive
      ? condition("Programmed", true, "Programmed", "Envoy is configured for it")
      : condition("Programmed", false, "Pending", "The Gateway is not accepted");
  };
  return [
    withWarnings(fromFaults("Accepted", notAccepted, acceptedPortMessage(listener)), problems),
    programmed(),
    resolvedRefs(problems),
    conflict
      ? fromProblem("Conflicted", true, conflict)
      : condition("Conflicted", false, "NoConflicts", "No other listener is in its way"),
    ...(hasOverlappingTls ? [OVERLAPPING] : []),
  ];
}
